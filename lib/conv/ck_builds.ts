import type { DataType, Direction } from "./problem.ts";

/**
 * The build of Composable Kernel to write for: ckProfiler as it is now or as in October 2024, its `*_tile` operations,
 * or the separate ckTileProfiler of 2025.
 */
export type CkVersion = "current" | "2024" | "tile" | "tile-2025";
export const CK_VERSIONS = ["current", "2024", "tile", "tile-2025"] as const satisfies readonly CkVersion[];

/** The layouts of input, filter and output that CK has: `mixed` is channels first around a channels-last filter. */
export type LayoutKind = "last" | "first" | "mixed";

/** What one of CK's operations takes in one layout. */
export interface Offer {
  /** The layout argument. */
  code: number;
  types: readonly DataType[];
  only2d?: boolean;
}

export interface CkBuild {
  /** Its name in messages. */
  title: string;
  program: string;
  /** Ends the names of its operations. */
  suffix: string;
  offers: Readonly<Record<Direction, Partial<Record<LayoutKind, Offer>>>>;
  /** The split-K argument that tries the most. An operation without one has no such argument. */
  splitK: Partial<Record<Direction, string>>;
  hasLongIndex: boolean;
}

const HALVES: readonly DataType[] = ["fp16", "bf16"];
const FLOATS: readonly DataType[] = ["fp32", ...HALVES];
const LAST = {
  fwd: { code: 1, types: [...FLOATS, "int8"] },
  bwd: { code: 1, types: FLOATS },
  wrw: { code: 2, types: FLOATS },
} as const;

export const CK_BUILDS: Readonly<Record<CkVersion, CkBuild>> = {
  current: {
    title: "ckProfiler",
    program: "ckProfiler",
    suffix: "",
    offers: {
      fwd: { last: LAST.fwd, first: { code: 3, types: FLOATS }, mixed: { code: 2, types: FLOATS, only2d: true } },
      // The branch for 3D in layout 3 tests for layout 2 by mistake.
      bwd: { last: LAST.bwd, first: { code: 3, types: FLOATS, only2d: true }, mixed: { code: 2, types: FLOATS } },
      wrw: { last: LAST.wrw, first: { code: 4, types: FLOATS }, mixed: { code: 3, types: HALVES } },
    },
    splitK: { bwd: "-1", wrw: "all" },
    hasLongIndex: true,
  },
  2024: {
    title: "the ckProfiler of 2024",
    program: "ckProfiler",
    suffix: "",
    offers: {
      fwd: { last: LAST.fwd, mixed: { code: 2, types: ["fp32", "fp16"], only2d: true } },
      bwd: { last: LAST.bwd },
      wrw: { last: LAST.wrw, mixed: { code: 3, types: HALVES } },
    },
    splitK: { wrw: "-1" },
    hasLongIndex: true,
  },
  tile: {
    title: "CK Tile",
    program: "ckProfiler",
    suffix: "_tile",
    offers: {
      fwd: { last: { code: 1, types: FLOATS } },
      bwd: { last: { code: 1, types: HALVES } },
      wrw: { last: { code: 2, types: HALVES } },
    },
    splitK: { bwd: "0", wrw: "all" },
    hasLongIndex: false,
  },
  "tile-2025": {
    title: "ckTileProfiler",
    program: "ckTileProfiler",
    suffix: "",
    offers: { fwd: {}, bwd: {}, wrw: { last: LAST.wrw } },
    splitK: { wrw: "all" },
    hasLongIndex: false,
  },
};

/** The type argument. In bwd_weight, 2 means bf16 with fp32 weights. */
export function ckTypeCode(type: DataType, operation: Direction): number {
  return type === "bf16" && operation === "wrw" ? 5 : ["fp32", "fp16", "bf16", "int8"].indexOf(type);
}
