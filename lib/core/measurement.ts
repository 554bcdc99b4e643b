import type { Json } from "./json.ts";

/** `skipped` means that the program declined the case, for instance because it does not fit the device. */
export type Status = "ok" | "skipped" | "failed";

/** What one process says about one side of its case. */
export interface Outcome {
  status: Status;
  /** Empty unless the status is `ok`. */
  samples: readonly number[];
  /** Where it differs from the run's. Times are always in `ms`. */
  unit?: string;
  /** Where it differs from the run's. */
  higherIsBetter?: boolean;
  /** The way of timing, where the program has several. */
  timing?: string;
  /** One word, such as `timeout` or `crash`, when the status is not `ok`. */
  cause?: string;
  /** A phrase for people that explains the cause. */
  detail?: string;
  /** What the program calls the case, such as an FFT token. */
  name?: string;
  /** A shorter name for tables, where the name is long. */
  label?: string;
  solver?: string;
  /** Further facts that only one script reads. */
  extra?: { readonly [key: string]: Json | undefined };
}

/** One result, together with the facts of the process that gave it. */
export interface Measurement extends Outcome {
  /** The id of the run, which ties together the sides that were interleaved. */
  run: string;
  /** The id of the case. */
  case: string;
  side: string;
  /** Counts from 0. */
  round: number;
  /** The tag or other heading that the case stands under. */
  group?: string;
  host: string;
  /** The GPU's index on its host. */
  device?: string;
  /** The GPU's UUID or PCI address, which unlike `device` no mask can change. */
  gpu?: string;
  /** ISO 8601. */
  startedAt: string;
  wallMs: number;
  /** The kept output of a process that did not succeed, relative to the journal's folder. */
  log?: string;
  /** The process never got to finish, as in a lost Slurm shard, so `--resume` runs it again. */
  unfinished?: boolean;
}

export function failure(cause: string, detail: string): Outcome {
  return { status: "failed", samples: [], cause, detail };
}
