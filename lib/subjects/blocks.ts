import { convBlocks } from "../conv/report/layers.ts";
import { fftBlocks } from "../fft/report/blocks.ts";
import type { SubjectBlocks } from "../report/pairs/types.ts";

/** What the tools add to the reports of their sets, for a script that takes sets of any kind. */
export const SUBJECT_BLOCKS: readonly SubjectBlocks[] = [fftBlocks, convBlocks];
