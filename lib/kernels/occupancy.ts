// How much of a multiprocessor a kernel can fill. bench/why.ts holds this to CUDA's calculator and to LLVM.
import { mostLdsOf, type Processor, PROCESSORS, roundUp } from "../asm/processors.ts";
import { occupancyOf as wavesByRegisters } from "../asm/review.ts";
import type { Facts } from "./facts.ts";

/** A block's size where neither the kernel nor the user gives one. */
const USUAL_THREADS = 256;
const MOST_THREADS = 1024;
const WARP = 32;
const KIB = 1024;

export type Limit = "registers" | "scalar registers" | "shared memory" | "barriers" | "block size";

export interface Occupancy {
  /** Warps on an SM, or waves on a SIMD. 0 if such a block cannot be launched. */
  warps: number;
  mostWarps: number;
  /** The size of block that it holds for. */
  threads: number;
  /** Absent when the multiprocessor is full. */
  limitedBy?: Limit;
}

/** What one SM holds. Each has 65,536 registers, in four parts. `barriers` is given where they can be the limit. */
interface Multiprocessor {
  warps: number;
  blocks: number;
  sharedKib: number;
  barriers?: number;
}

const MULTIPROCESSORS: readonly (readonly [versions: readonly number[], Multiprocessor])[] = [
  [[50], { warps: 64, blocks: 32, sharedKib: 64 }],
  [[52, 61, 70, 72], { warps: 64, blocks: 32, sharedKib: 96 }],
  [[75], { warps: 32, blocks: 16, sharedKib: 64 }],
  [[80], { warps: 64, blocks: 32, sharedKib: 164 }],
  [[86, 88], { warps: 48, blocks: 16, sharedKib: 100 }],
  [[87], { warps: 48, blocks: 16, sharedKib: 164 }],
  [[89], { warps: 48, blocks: 24, sharedKib: 100 }],
  [[90, 100, 103], { warps: 64, blocks: 32, sharedKib: 228, barriers: 64 }],
  [[101, 110], { warps: 48, blocks: 24, sharedKib: 228, barriers: 24 }],
  [[120, 121], { warps: 48, blocks: 24, sharedKib: 100, barriers: 24 }],
];

/** Of equal limits, the first is named. */
function tightest(limits: readonly (readonly [Limit, number])[], mostWarps: number, threads: number): Occupancy {
  const [limitedBy, warps] = limits.reduce((least, limit) => limit[1] < least[1] ? limit : least);
  return warps >= mostWarps ? { warps: mostWarps, mostWarps, threads } : { warps, mostWarps, threads, limitedBy };
}

function onNvidia({ registers, sharedBytes, barriers, target }: Facts, threads: number): Occupancy | undefined {
  const version = Number(target.slice("sm_".length));
  const sm = MULTIPROCESSORS.find(([versions]) => versions.includes(version))?.[1];
  if (!sm) return undefined;
  const warps = Math.ceil(threads / WARP);
  const whole = (blocks: number): number => Math.floor(blocks) * warps;
  const shared = version >= 80 ? roundUp(sharedBytes + KIB, 128) : roundUp(sharedBytes, 256);
  const limits: [Limit, number][] = [
    ["block size", whole(Math.min(sm.blocks, sm.warps / warps))],
    ["registers", whole(4 * Math.floor(16 * KIB / roundUp(registers * WARP, 256)) / warps)],
    ["shared memory", whole(sm.sharedKib * KIB / shared)],
    ["barriers", whole((sm.barriers ?? Infinity) / (barriers ?? 0))],
  ];
  return tightest(limits, sm.warps, threads);
}

function onAmd(facts: Facts, processor: Processor, threads: number): Occupancy {
  const { registers, allocatedRegisters = 0, scalarRegisters = 0, sharedBytes, waveSize = 64 } = facts;
  // From gfx10 on, a compute unit has two SIMDs, and a work-group processor two compute units. gfx1250 has neither.
  const isPaired = processor.waveSize === 32 && !processor.name.startsWith("gfx125");
  const units = isPaired && facts.usesWgp ? 2 : 1;
  const simds = isPaired ? 2 * units : 4;
  const waves = Math.ceil(threads / waveSize);
  const perSimd = (blocks: number): number => Math.ceil(Math.floor(blocks) * waves / simds);
  const byRegisters = (vgprs: number, sgprs: number): number =>
    wavesByRegisters({ vgprs, sgprs }, processor, waveSize).waves;
  // A block of several waves takes one of a compute unit's 16 barriers.
  const barriers = waves === 1 ? Infinity : 16 * units;
  // The compiler pads the registers of a kernel that something else limits, so those that it asks for come last.
  const limits: [Limit, number][] = [
    ["block size", perSimd(Math.min(barriers, processor.maxWaves * simds / waves))],
    ["registers", byRegisters(registers, 0)],
    ["shared memory", perSimd(units * mostLdsOf(processor) / sharedBytes)],
    ["scalar registers", byRegisters(0, scalarRegisters)],
    ["registers", byRegisters(allocatedRegisters, 0)],
  ];
  return tightest(limits, processor.maxWaves, threads);
}

/** As LLVM takes a kernel with only an upper bound: at that size, unless blocks of one wave fill more. */
function onAmdUpTo(facts: Facts, processor: Processor, most: number): Occupancy {
  const step = Math.max(WARP, facts.waveSize ?? 64);
  let best = onAmd(facts, processor, most);
  if (onAmd(facts, processor, step).warps <= best.warps) return best;
  for (let size = most - step; size > 0; size -= step) {
    const other = onAmd(facts, processor, size);
    if (other.warps > best.warps) best = other;
  }
  return best;
}

/**
 * Gives nothing for a processor that we do not know. `wanted` is the size of block, which yields to the kernel's own
 * bounds.
 */
export function occupancyOf(facts: Facts, wanted?: number): Occupancy | undefined {
  const { target, requiredThreads, mostThreads } = facts;
  const most = Math.min(mostThreads ?? MOST_THREADS, MOST_THREADS);
  const threads = requiredThreads ?? (wanted && Math.min(wanted, most));
  if (target.startsWith("sm_")) return onNvidia(facts, threads ?? mostThreads ?? USUAL_THREADS);
  const processor = PROCESSORS.find(({ name }) => name === target);
  if (!processor) return undefined;
  return threads ? onAmd(facts, processor, threads) : onAmdUpTo(facts, processor, most);
}
