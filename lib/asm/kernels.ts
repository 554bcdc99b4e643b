import { inputError } from "../core/errors.ts";
import { quoted } from "../core/text.ts";
import type { Needs } from "./allocation.ts";
import { callsNothing, codeOf } from "./code.ts";
import { countOf, damageAt, type Descriptor, type Listing, literalAt, valueAt } from "./listing.ts";
import { type RuleName, RULES } from "./rules.ts";
import type { Group } from "./sites.ts";

/** A descriptor with its metadata item. */
export interface Kernel {
  name: string;
  descriptor: Descriptor;
  item: Group;
  own: Needs;
}

/** What code object version 4 adds to the scratch size for callees that the compiler cannot see. */
export const GUESSED_STACK = 16384;

const REQUIRED = RULES.filter((rule) => rule.required);

/** Whether the compiler saw every callee, so that a large scratch size holds no guess. Patching does not alter this. */
function calleesAreKnown(listing: Listing, descriptor: Descriptor): boolean {
  // A compiler that writes `.set` symbols gives the comment as an expression if a callee is unknown.
  if (listing.functions.has(descriptor.name) && descriptor.hasVgprComment) return true;
  return callsNothing(codeOf(listing, descriptor));
}

// The comment comes first because patching leaves it alone, so that a second run does not add the callees again.
function frameOf(listing: Listing, descriptor: Descriptor, item: Group): number {
  const size = descriptor.scratchComment ?? countOf(listing, item, ".private_segment_fixed_size");
  if (size === undefined) {
    throw damageAt(listing, item.line, `the metadata of ${quoted(item.name)} has no .private_segment_fixed_size`);
  }
  const guessed = listing.codeObjectVersion === 4 && size >= GUESSED_STACK && !calleesAreKnown(listing, descriptor);
  return guessed ? size - GUESSED_STACK : size;
}

/** Whether the guess was taken off a kernel that may hold none: without `.set` symbols, known callees look unknown. */
export function mayLackGuess(listing: Listing, { name, descriptor, item, own }: Kernel): boolean {
  if (listing.codeObjectVersion !== 4 || listing.functions.has(name)) return false;
  return own.frameBytes !== (descriptor.scratchComment ?? countOf(listing, item, ".private_segment_fixed_size"));
}

function needsOf(listing: Listing, descriptor: Descriptor, item: Group): Needs {
  const literal = (name: RuleName): number | undefined => {
    const site = listing.sites.find(descriptor, name);
    return site && literalAt(listing.source, site);
  };
  const vgprs = countOf(listing, item, ".vgpr_count")!;
  const agprs = countOf(listing, item, ".agpr_count") ?? 0;
  // An earlier patch may have left spare registers above the AGPRs. They must not push the offset up.
  const offset = literal(".amdhsa_next_free_vgpr") === vgprs ? literal(".amdhsa_accum_offset") : undefined;
  return {
    vgprs,
    plainVgprs: Math.min(vgprs - agprs, offset ?? Infinity),
    agprs,
    sgprs: countOf(listing, item, ".sgpr_count")!,
    frameBytes: frameOf(listing, descriptor, item),
  };
}

/** Pairs each descriptor with its metadata, and refuses a file in which a patch could not take effect. */
export function kernelsOf(listing: Listing): Kernel[] {
  const { file, source, descriptors } = listing;
  if (descriptors.length === 0) {
    const cause = source.length === 0
      ? "the file is empty"
      : source.includes(0)
      ? "the file is binary, or in an encoding other than UTF-8 and UTF-16"
      : "the file has no .amdhsa_kernel";
    throw inputError({ file }, `no kernel to patch: ${cause}`, "Give the dispatcher's assembly, compiled with -S");
  }
  const items = new Map(listing.items.map((item) => [item.name, item]));
  return descriptors.map((descriptor) => {
    const { name, line } = descriptor;
    const item = name ? items.get(name) : undefined;
    if (!item) throw damageAt(listing, line, `the kernel ${quoted(name)} has no item in .amdgpu_metadata`);
    for (const rule of REQUIRED) {
      const group = rule.place === "metadata" ? item : descriptor;
      if (listing.sites.find(group, rule.name as RuleName)) continue;
      throw damageAt(listing, group.line, `the ${rule.place} of ${quoted(name)} has no ${rule.name}`);
    }
    return { name, descriptor, item, own: needsOf(listing, descriptor, item) };
  });
}

/** Whether a kernel surely calls nothing: its code shows no call, and its metadata does not say otherwise. */
export function isLeaf(listing: Listing, { descriptor, item }: Kernel): boolean {
  const dynamicStack = listing.sites.find(item, ".uses_dynamic_stack");
  if (dynamicStack && valueAt(listing.source, dynamicStack) !== "false") return false;
  return callsNothing(codeOf(listing, descriptor));
}
