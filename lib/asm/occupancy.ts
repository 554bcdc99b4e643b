import { type Processor, roundUp } from "./processors.ts";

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
