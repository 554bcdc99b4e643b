import { UserError } from "../core/errors.ts";
import { quoted } from "../core/text.ts";
import type { RuleName } from "./rules.ts";

/** What a processor offers a kernel. */
export interface Processor {
  name: string;
  /** `unified`: AGPRs follow the VGPRs in one register file. */
  agprs: "none" | "separate" | "unified";
  maxVgprs: number;
  /** Numbered SGPRs, without VCC and the other reserved ones. */
  maxSgprs: number;
  /** The wave size that `granule` and `fileSize` hold for. */
  waveSize: 32 | 64;
  /** VGPRs are handed out in blocks of this size. */
  granule: number;
  /** VGPRs of one SIMD, which its waves share. */
  fileSize: number;
  maxWaves: number;
}

export const MAX_AGPRS = 256;
export const MAX_ACCUM_OFFSET = 256;

type Family = Omit<Processor, "name">;

const GCN: Family = {
  agprs: "none",
  maxVgprs: 256,
  maxSgprs: 102,
  waveSize: 64,
  granule: 4,
  fileSize: 256,
  maxWaves: 10,
};
const RDNA: Family = { ...GCN, maxSgprs: 106, waveSize: 32, granule: 16, fileSize: 1024, maxWaves: 16 };

const FAMILIES: readonly (readonly [names: string, family: Family])[] = [
  ["900 902 904 906 909 90c 9-generic", GCN],
  ["908", { ...GCN, agprs: "separate" }],
  ["90a 940 941 942 950 9-4-generic", {
    ...GCN,
    agprs: "unified",
    maxVgprs: 512,
    granule: 8,
    fileSize: 512,
    maxWaves: 8,
  }],
  ["1010 1011 1012 1013 10-1-generic", { ...RDNA, granule: 8, maxWaves: 20 }],
  ["1030 1031 1032 1033 1034 1035 1036 10-3-generic 1102 1103 1150 1152 1153 11-generic", RDNA],
  ["1100 1101 1151 1200 1201 12-generic", { ...RDNA, granule: 24, fileSize: 1536 }],
  ["1250 1251", { ...RDNA, maxVgprs: 1024 }],
];

export const PROCESSORS: readonly Processor[] = FAMILIES.flatMap(([names, family]) =>
  names.split(" ").map((name) => ({ name: `gfx${name}`, ...family }))
);

/** The processor of a target such as `gfx942:sramecc+:xnack-`. */
export function processorOf(target: string): Processor {
  const name = target.split(":")[0];
  const processor = PROCESSORS.find((known) => known.name === name);
  if (processor) return processor;
  throw new UserError(
    `Unknown processor in the target ${quoted(target)}. ` +
      "Give the --offload-arch of the compile, from gfx900 to gfx1251, such as gfx942 or gfx11-generic.",
  );
}

/** Whether the hardware sets up scratch by itself. Before gfx940, and on gfx10, the kernel's code does. */
export function hasArchitectedScratch({ name }: Processor): boolean {
  return !name.startsWith("gfx90") && !name.startsWith("gfx10") && name !== "gfx9-generic";
}

/** The directive that turns scratch on. Both set the same bit, and a processor takes only one of them. */
export function scratchSwitchOf(processor: Processor): RuleName {
  return hasArchitectedScratch(processor)
    ? ".amdhsa_enable_private_segment"
    : ".amdhsa_system_sgpr_private_segment_wavefront_offset";
}

export function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}

/** The most LDS that one workgroup can have, in bytes. */
export function mostLdsOf({ name }: Processor): number {
  if (name.startsWith("gfx125")) return 320 * 1024;
  return (name === "gfx950" ? 160 : 64) * 1024;
}
