// What differs between two builds of a kernel. It states facts, and does not guess which of them cost time.
import { withCommas } from "../core/numbers.ts";
import type { Facts } from "./facts.ts";
import { type Occupancy, occupancyOf } from "./occupancy.ts";

export interface Change {
  /** Absent where a side has no code, as a log has none, or has it in another form. */
  sameCode?: boolean;
  /** The reference's, and the new one's. */
  occupancies: readonly [Occupancy | undefined, Occupancy | undefined];
  startsToSpill: boolean;
  losesOccupancy: boolean;
  /** Whether the code or any figure differs. */
  differs: boolean;
  /** One line, such as "96 to 64 registers, 256 bytes spilled", or "the same machine code". */
  text: string;
}

export function percentOf({ warps, mostWarps }: Occupancy): string {
  return `${Math.round(100 * warps / mostWarps)}%`;
}

function fromTo(before: number | undefined, after: number | undefined, what: string): string[] {
  if (before === undefined || after === undefined || before === after) return [];
  return [`${withCommas(before)} to ${withCommas(after)} ${what}`];
}

function spilled(before: number | undefined, after: number | undefined, what: string): string[] {
  return before === 0 && after ? [`${withCommas(after)} ${what} spilled`] : fromTo(before, after, `${what} spilled`);
}

/** Whether it spills, where that is known. */
export function spills({ spillStoreBytes, spilledRegisters }: Facts): boolean | undefined {
  const amount = spillStoreBytes ?? spilledRegisters;
  return amount === undefined ? undefined : amount > 0;
}

/** An older cubin shows spills only as stack, so there a stack that grows counts, unless it was known to spill. */
function startsToSpill(reference: Facts, now: Facts): boolean {
  if (spills(reference)) return false;
  if (reference.spilledScalarRegisters === 0 && now.spilledScalarRegisters) return true;
  if (spills(reference) === false && spills(now) !== undefined) return spills(now) === true;
  return spills(now) !== false && now.stackBytes > reference.stackBytes;
}

function describeOccupancy([before, after]: Change["occupancies"]): string[] {
  if (!before || !after || before.warps * after.mostWarps === after.warps * before.mostWarps) return [];
  const limit = after.limitedBy ? ` (limited by ${after.limitedBy})` : "";
  return [`${percentOf(before)} to ${percentOf(after)} occupancy${limit}`];
}

function describeFigures(reference: Facts, now: Facts): string[] {
  const spillParts = [
    ...spilled(reference.spillStoreBytes, now.spillStoreBytes, "bytes"),
    ...spilled(reference.spilledRegisters, now.spilledRegisters, "registers"),
    ...spilled(reference.spilledScalarRegisters, now.spilledScalarRegisters, "scalar registers"),
  ];
  const threadsOf = ({ requiredThreads, mostThreads }: Facts): number | undefined => requiredThreads ?? mostThreads;
  return [
    ...fromTo(reference.registers, now.registers, "registers"),
    ...spillParts,
    // Spills are part of the stack, and say more.
    ...spillParts.length > 0 ? [] : fromTo(reference.stackBytes, now.stackBytes, "bytes of stack"),
    ...fromTo(reference.sharedBytes, now.sharedBytes, "bytes of shared memory"),
    ...fromTo(threadsOf(reference), threadsOf(now), "threads"),
  ];
}

/** `threads` is the size of block, where the user knows it. Else a kernel that gives none is taken at the other's. */
export function changeOf(reference: Facts, now: Facts, threads?: number): Change {
  const at = (own: Facts, other: Facts): Occupancy | undefined => {
    const borrowed = own.mostThreads === undefined ? other.requiredThreads ?? other.mostThreads : undefined;
    const occupancy = occupancyOf(own, threads ?? borrowed);
    // A kernel was not launched with a size that it cannot run at.
    return occupancy?.warps === 0 ? occupancyOf(own, threads) : occupancy;
  };
  const occupancies = [at(reference, now), at(now, reference)] as const;
  const [before, after] = occupancies;
  const isComparable = reference.code !== undefined && reference.code.slice(0, 3) === now.code?.slice(0, 3);
  const sameCode = isComparable ? reference.code === now.code : undefined;
  const parts = [...describeFigures(reference, now), ...describeOccupancy(occupancies)];
  const unchanged = `${sameCode === false ? "other machine code, with " : ""}the same registers and memory`;
  return {
    sameCode,
    occupancies,
    startsToSpill: startsToSpill(reference, now),
    losesOccupancy: Boolean(before && after && after.warps * before.mostWarps < before.warps * after.mostWarps),
    differs: parts.length > 0 || sameCode === false,
    text: [...sameCode ? ["the same machine code"] : [], ...parts].join(", ") || unchanged,
  };
}
