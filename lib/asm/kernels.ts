import { inputError } from "../core/errors.ts";
import { quoted } from "../core/text.ts";
import type { Needs } from "./allocation.ts";
import { textOf } from "./bytes.ts";
import { callsNothing, codeOf, namesOwnFunction, registersNamed } from "./code.ts";
import { type Evaluate, evaluatorOf, floorOf } from "./expressions.ts";
import { countOf, damageAt, type Descriptor, type Listing, literalAt, valueAt } from "./listing.ts";
import { MAX_AGPRS, type Processor } from "./processors.ts";
import { type RuleName, RULES } from "./rules.ts";
import type { FunctionLines, Site } from "./sites.ts";

/**
 * What a descriptor asks for. Where a person wrote it, the metadata may say less: hipBLASLt's leaves out the AGPRs.
 * A figure is undefined where the descriptor leaves it out, or only restates what the compiler counted.
 */
export interface Requests {
  vgprs?: number;
  sgprs?: number;
  accumOffset?: number;
  scratchBytes?: number;
  /** The register counts that only the assembler can work out. Their figures above are the least that they can be. */
  unknown: Site[];
}

type RequestName = Exclude<keyof Requests, "unknown">;

const REQUEST_NAMES: ReadonlyMap<string, RequestName> = new Map<RuleName, RequestName>([
  [".amdhsa_next_free_vgpr", "vgprs"],
  [".amdhsa_next_free_sgpr", "sgprs"],
  [".amdhsa_accum_offset", "accumOffset"],
  [".amdhsa_private_segment_fixed_size", "scratchBytes"],
]);

const EXPAND = "Write one plain number there, or expand the file with llvm-mc first";

/** Whether the compiler wrote its `.set` symbols for a kernel. Its expressions then agree with its metadata. */
function hasCompilerSymbols({ sites, functions }: Listing, { name }: Descriptor): boolean {
  return sites.has(functions.get(name), "has_indirect_call");
}

function requestsOf(listing: Listing, descriptor: Descriptor, evaluate: Evaluate): Requests {
  const { file, source, sites } = listing;
  const requests: Requests = { unknown: [] };
  const trustsExpressions = descriptor.vgprComment === "expression" || hasCompilerSymbols(listing, descriptor);
  for (const site of sites.of(descriptor)) {
    const { rule, line } = site;
    const figure = REQUEST_NAMES.get(rule.name);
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
function isPadding(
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

/** A descriptor with its metadata item. */
interface Declaration {
  name: string;
  descriptor: Descriptor;
  item: FunctionLines;
  requests: Requests;
  /** Whether it bears a compiler's marks. */
  compiled: boolean;
}

export interface Kernel extends Declaration {
  own: Needs;
}

/** What code object version 4 adds to the scratch size for callees that the compiler cannot see. */
const GUESSED_STACK = 16384;

const REQUIRED = RULES.filter((rule) => rule.required);

/** Whether the compiler saw every callee, so that a large scratch size holds no guess. Patching does not alter this. */
function calleesAreKnown(listing: Listing, descriptor: Descriptor): boolean {
  // A compiler that writes `.set` symbols gives the comment as an expression if a callee is unknown.
  if (listing.functions.has(descriptor.name) && descriptor.vgprComment === "number") return true;
  return callsNothing(codeOf(listing, descriptor));
}

/** The scratch size before any patch. */
function statedScratchOf(listing: Listing, { descriptor, item, requests }: Declaration): number {
  const inDescriptor = requests.scratchBytes ?? 0;
  const inMetadata = countOf(listing, item, ".private_segment_fixed_size");
  if (descriptor.scratchComment === undefined) return Math.max(inDescriptor, inMetadata ?? 0);
  // A patch leaves the comment alone, and gives the other two one size. If they differ, a person raised the descriptor.
  const isRaised = inDescriptor > (inMetadata ?? inDescriptor);
  return Math.max(descriptor.scratchComment, isRaised ? inDescriptor : 0);
}

/** Whether a scratch size is surely the kernel's frame plus the guess. In any doubt, all of it is kept. */
function holdsGuess(listing: Listing, { name, descriptor, compiled }: Declaration, stated: number): boolean {
  if (!compiled || listing.codeObjectVersion !== 4 || stated < GUESSED_STACK) return false;
  // Without `.set` symbols, nothing tells a frame above the guess from one large frame.
  if (!listing.functions.has(name) && stated > GUESSED_STACK) return false;
  // The compiler takes the larger of the guess and a known callee's stack, so the guess may hide a real one.
  return !calleesAreKnown(listing, descriptor) && !namesOwnFunction(listing, descriptor);
}

/** The line that turns scratch on or off, in either spelling. */
export function scratchSwitchIn({ sites }: Listing, descriptor: Descriptor): Site | undefined {
  return sites.find(descriptor, ".amdhsa_enable_private_segment") ??
    sites.find(descriptor, ".amdhsa_system_sgpr_private_segment_wavefront_offset");
}

/** Whether scratch is turned off in a kernel that may use it. A compiler that saw every callee knows best. */
export function lacksScratch(listing: Listing, { descriptor, compiled, own }: Kernel): boolean {
  const site = scratchSwitchIn(listing, descriptor);
  if (site && literalAt(listing.source, site) === 1) return false;
  return !(site && compiled && own.frameBytes === 0 && calleesAreKnown(listing, descriptor));
}

/** The larger of what the metadata counts and what the descriptor asks for. */
function needsOf(listing: Listing, declaration: Declaration): Needs {
  const { descriptor, item, requests } = declaration;
  const largerOf = (counted: number, asked: number, kind: "VGPRs" | "SGPRs"): number =>
    asked > counted && !isPadding(listing, descriptor, kind, asked) ? asked : counted;
  const vgprs = largerOf(countOf(listing, item, ".vgpr_count") ?? 0, requests.vgprs ?? 0, "VGPRs");
  const sgprs = largerOf(countOf(listing, item, ".sgpr_count") ?? 0, requests.sgprs ?? 0, "SGPRs");

  const offset = requests.accumOffset;
  const askedVgprs = Math.min(vgprs, requests.vgprs ?? 0);
  const agprRoom = Math.min(MAX_AGPRS, Math.max(0, askedVgprs - (offset ?? askedVgprs)));
  const agprs = countOf(listing, item, ".agpr_count") ?? agprRoom;
  // Spare registers above the AGPRs, as an earlier patch may leave, must not push the offset up.
  const plainVgprs = offset !== undefined && requests.vgprs === vgprs ? offset : Math.max(offset ?? 0, vgprs - agprs);

  const stated = statedScratchOf(listing, declaration);
  const frameBytes = holdsGuess(listing, declaration, stated) ? stated - GUESSED_STACK : stated;
  const keptScratchBytes = requests.scratchBytes === stated ? 0 : requests.scratchBytes ?? 0;
  return { vgprs, plainVgprs, agprs, agprRoom, sgprs, frameBytes, keptScratchBytes };
}

/** Pairs each descriptor with its metadata, and refuses a file in which a patch could not take effect. */
export function kernelsOf(listing: Listing, processor: Processor): Kernel[] {
  const { file, source, descriptors } = listing;
  if (descriptors.length === 0) {
    const cause = source.length === 0
      ? "the file is empty"
      : source.includes(0)
      ? "the file is binary, or UTF-16 without a BOM"
      : "the file has no .amdhsa_kernel";
    throw inputError({ file }, `no kernel to patch: ${cause}`, "Give the dispatcher's assembly, compiled with -S");
  }
  const items = new Map(listing.items.map((item) => [item.name, item]));
  const evaluate = evaluatorOf(listing, processor);
  return descriptors.map((descriptor) => {
    const { name, line } = descriptor;
    const item = name ? items.get(name) : undefined;
    if (!item) throw damageAt(listing, line, `the kernel ${quoted(name)} has no item in .amdgpu_metadata`);
    for (const rule of REQUIRED) {
      const group = rule.place === "metadata" ? item : descriptor;
      if (listing.sites.has(group, rule.name as RuleName)) continue;
      throw damageAt(listing, group.line, `the ${rule.place} of ${quoted(name)} has no ${rule.name}`);
    }
    const compiled = listing.signed || descriptor.vgprComment !== undefined || hasCompilerSymbols(listing, descriptor);
    // The assembler has a default for this one, but a compiler never leaves it out.
    if (compiled && !listing.sites.has(descriptor, ".amdhsa_private_segment_fixed_size")) {
      throw damageAt(listing, line, `the descriptor of ${quoted(name)} has no .amdhsa_private_segment_fixed_size`);
    }
    const requests = requestsOf(listing, descriptor, evaluate);
    const own = needsOf(listing, { name, descriptor, item, requests, compiled });
    return { name, descriptor, item, requests, compiled, own };
  });
}

/** Whether a kernel surely calls nothing: its code shows no call, and its metadata does not say otherwise. */
export function isLeaf(listing: Listing, { descriptor, item }: Kernel): boolean {
  const dynamicStack = listing.sites.find(item, ".uses_dynamic_stack");
  if (dynamicStack && valueAt(listing.source, dynamicStack) !== "false") return false;
  return callsNothing(codeOf(listing, descriptor));
}

/** Whether a kernel's counts are a person's, or an earlier patch's where the compiler left an expression. */
export function mayUnderstate({ compiled, descriptor, requests }: Kernel): boolean {
  return !compiled || (descriptor.vgprComment === "expression" && requests.vgprs !== undefined);
}

/** `needs`, with room for every register that the kernel's instructions name. */
export function withNamedRegisters(
  listing: Listing,
  descriptor: Descriptor,
  needs: Needs,
  processor: Processor,
): Needs {
  const named = registersNamed(codeOf(listing, descriptor) ?? "");
  return {
    ...needs,
    vgprs: Math.max(needs.vgprs, named.v),
    plainVgprs: Math.max(needs.plainVgprs, named.v),
    agprs: Math.max(needs.agprs, processor.agprs === "none" ? 0 : named.a),
    sgprs: Math.max(needs.sgprs, named.s),
  };
}
