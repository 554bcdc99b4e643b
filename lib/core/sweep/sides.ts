import type { Combination } from "./parameters.ts";

/** Why a side was never timed. */
export type EarlyFailure = {
  cause: "build" | "test";
  detail: string;
  log?: string;
};

/** One side of a sweep, timed or not. */
export interface SweepSide {
  /** The label of its set. */
  name: string;
  /** One for each parameter. Where several variants or commands are swept, one more names which. */
  values: Combination;
  /** It is there only to be compared with, and its program was not swept. */
  isOutsider?: boolean;
  failure?: EarlyFailure;
  /** The name of the side that was timed in its place, since the two are the same program. */
  sameAs?: string;
}
