import type { StricterGate } from "../compare/gate.ts";
import type { Comparison } from "../compare/types.ts";
import type { ResultSet } from "../core/result_set.ts";
import type { Measure } from "../stats/summary.ts";

/** What a report is about. */
export interface Results {
  comparisons: readonly Comparison[];
  /** All the sets in order, where some are in no comparison. Those are shown without a verdict. */
  sets?: readonly ResultSet[];
  /** The centre of the sets that are in no comparison. */
  measure?: Measure;
  /** What else counts as a failed test, beside slower and now failing cases. */
  failOn?: readonly StricterGate[];
  /** A sentence that tells this user how to get more rounds, where the sets hold no command for it. */
  moreRounds?: string;
}

export interface FormatOptions {
  /** Replaces the built-in font where a format embeds one. */
  font?: { file: string; bytes: Uint8Array };
  warn?(message: string): void;
}
