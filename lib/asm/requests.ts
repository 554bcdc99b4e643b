// What a descriptor asks for. Where a person wrote it, the metadata may say less: hipBLASLt's leaves out the AGPRs.
import { inputError } from "../core/errors.ts";
import { quoted } from "../core/text.ts";
import { textOf } from "./bytes.ts";
import { type Evaluate, floorOf } from "./expressions.ts";
import { type Descriptor, type Listing, literalAt, valueAt } from "./listing.ts";
import type { RuleName } from "./rules.ts";
import type { Site } from "./sites.ts";

/** A figure is undefined where the descriptor leaves it out, or only restates what the compiler counted. */
export interface Requests {
  vgprs: number | undefined;
  sgprs: number | undefined;
  accumOffset: number | undefined;
  scratchBytes: number | undefined;
  /** The register counts that only the assembler can work out. Their figures above are the least that they can be. */
  unknown: Site[];
}

type Figure = Exclude<keyof Requests, "unknown">;

const FIGURES: ReadonlyMap<string, Figure> = new Map<RuleName, Figure>([
  [".amdhsa_next_free_vgpr", "vgprs"],
  [".amdhsa_next_free_sgpr", "sgprs"],
  [".amdhsa_accum_offset", "accumOffset"],
  [".amdhsa_private_segment_fixed_size", "scratchBytes"],
]);

const EXPAND = "Write one plain number there, or expand the file with llvm-mc first";

/** Whether the compiler wrote its `.set` symbols for a kernel. Its expressions then agree with its metadata. */
export function hasCompilerSymbols({ sites, functions }: Listing, { name }: Descriptor): boolean {
  return sites.has(functions.get(name), "has_indirect_call");
}

export function requestsOf(listing: Listing, descriptor: Descriptor, evaluate: Evaluate): Requests {
  const { file, source, sites } = listing;
  const requests: Requests = {
    vgprs: undefined,
    sgprs: undefined,
    accumOffset: undefined,
    scratchBytes: undefined,
    unknown: [],
  };
  const trustsExpressions = descriptor.vgprComment === "expression" || hasCompilerSymbols(listing, descriptor);
  for (const site of sites.of(descriptor)) {
    const { rule, line } = site;
    const figure = FIGURES.get(rule.name);
    if (!figure) continue;
    if (requests[figure] !== undefined) {
      throw inputError({ file, line }, `the descriptor of ${quoted(descriptor.name)} has ${rule.name} twice`, EXPAND);
    }
    requests[figure] = literalAt(source, site);
    if (requests[figure] !== undefined || trustsExpressions) continue;
    requests[figure] = evaluate(site);
    if (requests[figure] !== undefined) continue;
    const expression = valueAt(source, site);
    if (figure === "accumOffset" || figure === "scratchBytes") {
      throw inputError({ file, line }, `${rule.name} is ${quoted(expression)}, which cannot be evaluated`, EXPAND);
    }
    requests[figure] = floorOf(expression);
    requests.unknown.push(site);
  }
  if (requests.accumOffset !== undefined && requests.unknown.some(({ rule }) => rule.value === "vgprs")) {
    // The assembler refuses an offset beyond the VGPRs, rounded up to 4.
    requests.vgprs = Math.max(requests.vgprs ?? 0, requests.accumOffset - 3);
  }
  return requests;
}

/** How far after a descriptor the compiler's comments on it can end. Its `.set` lines lie between. */
const COMMENTS_BYTES = 2 ** 14;

/** Whether the compiler's comments say that it asked for spare registers, as it does to hold the waves down. */
export function isPadding(
  { source }: Listing,
  descriptor: Descriptor,
  kind: "VGPRs" | "SGPRs",
  asked: number,
): boolean {
  if (descriptor.vgprComment !== "number") return false;
  const start = descriptor.closing.start;
  const comments = textOf(source, { start, end: start + COMMENTS_BYTES });
  const padded = new RegExp(`^; Num${kind}ForWavesPerEU: (.*)`, "m").exec(comments)?.[1];
  return asked <= Number(padded);
}
