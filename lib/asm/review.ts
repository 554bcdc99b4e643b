import { allocate } from "./allocation.ts";
import { type Evaluate, evaluatorOf, floorOf } from "./expressions.ts";
import { isLeaf, type Kernel, lacksScratch, scratchSwitchIn, withNamedRegisters } from "./kernels.ts";
import { ldsAsked } from "./lds.ts";
import { countOf, valueAt } from "./listing.ts";
import type { Plan, PlannedKernel } from "./plan.ts";
import { type Processor, roundUp } from "./processors.ts";
import type { Resources } from "./resources.ts";
import type { Allocation, RuleName } from "./rules.ts";

/** Register counts as the metadata gives them: VGPRs with the AGPRs, SGPRs with the reserved ones. */
export interface Registers {
  vgprs: number;
  sgprs: number;
}

export interface Occupancy {
  /** Waves for each SIMD, as far as registers decide. LDS and the workgroup size can lower it. */
  waves: number;
  /** How many fewer of both kinds would gain a wave. Null at the processor's most. */
  toGainWave: Registers | null;
}

/** On gfx9, the most SGPRs that allow so many waves. Later processors have enough for every wave. */
const GFX9_SGPRS: Readonly<Record<number, number>> = { 10: 80, 9: 88, 8: 100 };

export function occupancyOf(used: Registers, processor: Processor, waveSize: number): Occupancy {
  const scale = waveSize > processor.waveSize ? 0.5 : 1;
  const granule = processor.granule * scale;
  const fileSize = processor.fileSize * scale;
  const mostSgprs = (waves: number): number => (processor.waveSize === 64 && GFX9_SGPRS[waves]) || Infinity;
  const byVgprs = Math.floor(fileSize / roundUp(Math.max(used.vgprs, 1), granule));
  let waves = Math.min(processor.maxWaves, Math.max(1, byVgprs));
  while (used.sgprs > mostSgprs(waves)) waves--;
  if (waves === processor.maxWaves) return { waves, toGainWave: null };
  const mostVgprs = Math.floor(fileSize / (waves + 1) / granule) * granule;
  return {
    waves,
    toGainWave: { vgprs: Math.max(0, used.vgprs - mostVgprs), sgprs: Math.max(0, used.sgprs - mostSgprs(waves + 1)) },
  };
}

/** What a kernel asks for. A figure is null where its expression cannot be evaluated. */
export interface Usage {
  vgprs: number | null;
  agprs: number;
  sgprs: number;
  scratchBytes: number | null;
  waves: number | null;
  toGainWave: Occupancy["toGainWave"];
}

export interface Shortfall {
  resource: "VGPRs" | "accum_offset" | "numbered SGPRs" | "bytes of scratch" | "bytes of LDS";
  asks: number | null;
  needs: number;
}

export interface KernelReview {
  name: string;
  /** The line of its descriptor. */
  line: number;
  waveSize: number;
  callsNothing: boolean;
  skipped: boolean;
  before: Usage;
  after: Usage;
  /** Where the input asks for less than it needs. */
  shortfalls: Shortfall[];
}

const NO_CALLEES: Required<Resources> = {
  vgpr_count: 0,
  agpr_count: 0,
  sgpr_count: 0,
  private_segment_fixed_size: 0,
  group_segment_fixed_size: 0,
  accum_offset: 0,
  next_free_vgpr: 0,
};

/** The most SGPRs that `.sgpr_count` counts beyond the numbered ones. */
const RESERVED_SGPRS = 6;

/** The least that will do. Registers named in the code count, as an earlier patch may have lowered the metadata. */
function leastFor({ listing, processor }: Plan, kernel: Kernel, callees: Required<Resources>): Allocation {
  const { own, descriptor } = kernel;
  const counted = { ...own, sgprs: own.sgprs - RESERVED_SGPRS, keptScratchBytes: 0 };
  return allocate(withNamedRegisters(listing, descriptor, counted, processor), callees, processor);
}

function reviewKernel(plan: Plan, kernel: PlannedKernel, evaluate: Evaluate): KernelReview {
  const { listing, processor } = plan;
  const { name, descriptor, item, own, allocation } = kernel;
  const asked = (directive: RuleName): number | null => {
    const site = listing.sites.find(descriptor, directive);
    if (!site) return null;
    return evaluate(site) ?? (floorOf(valueAt(listing.source, site)) || null);
  };
  const waveSize = asked(".amdhsa_wavefront_size32") === 0 ? 64 : processor.waveSize;
  const usageOf = ({ vgprs, agprs, sgprs, scratchBytes }: Omit<Usage, keyof Occupancy>): Usage => {
    const occupancy = vgprs === null ? undefined : occupancyOf({ vgprs, sgprs }, processor, waveSize);
    return { vgprs, agprs, sgprs, scratchBytes, waves: null, toGainWave: null, ...occupancy };
  };

  // The descriptor and the metadata both state the scratch size, and it counts only if scratch is turned on.
  const hasSize = listing.sites.has(descriptor, ".amdhsa_private_segment_fixed_size");
  const scratchSwitch = scratchSwitchIn(listing, descriptor);
  const isOn = scratchSwitch !== undefined && evaluate(scratchSwitch) !== 0;
  const fixed = hasSize && isOn ? asked(".amdhsa_private_segment_fixed_size") : 0;
  const scratchBytes = fixed && Math.min(fixed, countOf(listing, item, ".private_segment_fixed_size") ?? fixed);
  const before = usageOf({ ...own, vgprs: asked(".amdhsa_next_free_vgpr"), scratchBytes });

  const callsNothing = isLeaf(listing, kernel);
  const callees = callsNothing ? NO_CALLEES : plan.callees;
  const least = leastFor(plan, kernel, callees);
  const unified = processor.agprs === "unified";
  const offset = asked(".amdhsa_accum_offset");
  const endOfAgprs = unified && least.agprs > 0 ? (offset ?? 0) + least.agprs : 0;
  const isRightlyOff = !isOn && !lacksScratch(listing, kernel);
  const compared: Shortfall[] = [
    { resource: "VGPRs", asks: before.vgprs, needs: Math.max(least.vgprs, endOfAgprs) },
    { resource: "accum_offset", asks: offset, needs: unified ? least.accumOffset : 0 },
    { resource: "numbered SGPRs", asks: asked(".amdhsa_next_free_sgpr"), needs: least.numberedSgprs },
    { resource: "bytes of scratch", asks: scratchBytes, needs: isRightlyOff ? 0 : least.scratchBytes },
    { resource: "bytes of LDS", asks: ldsAsked(listing, kernel, evaluate), needs: callees.group_segment_fixed_size },
  ];
  return {
    name,
    line: descriptor.line,
    waveSize,
    callsNothing,
    skipped: !allocation,
    before,
    after: allocation ? usageOf(allocation) : before,
    shortfalls: compared.filter(({ asks, needs }) => (asks ?? 0) < needs),
  };
}

/** Tells for each kernel what it asks for now, whether that is enough, and what the patch makes of it. */
export function reviewKernels(plan: Plan): KernelReview[] {
  const evaluate = evaluatorOf(plan.listing, plan.processor);
  return plan.kernels.map((kernel) => reviewKernel(plan, kernel, evaluate));
}
