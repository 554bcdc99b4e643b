import type { FixedRounds } from "../core/stopping_rule.ts";

export const RUN_DEFAULTS = { maxRounds: 100, shards: 4, slurmGrace: 90 } as const;

export const SLURM_CHOOSES_GPUS =
  "With --slurm, Slurm chooses each job's GPU. Choose none, and say with --shards how many to use.";

/** A number of rounds, or the limits within which each case gets as many as its verdict needs. */
export type RoundsSettings = FixedRounds | { kind: "auto"; maxRounds: number; maxTimeMs?: number };

export type Where =
  /** `gpus` is `all`, or numbers such as `0,1`. Without it, one process runs at a time. */
  | { kind: "local"; gpus?: string }
  | { kind: "slurm"; shards: number; sbatch: readonly string[]; detach: boolean; graceMs: number };

/** How to run a plan. `runSettingsOf` makes it from the flags that every measuring script has. */
export interface RunSettings {
  /** What to do about the output's last run. `retry` resumes it, and runs its failed processes again too. */
  action: "start" | "resume" | "retry" | "cancel";
  /** It starts in place of resuming a run that has given its verdict, and must have the same arguments. */
  isRepeat?: boolean;
  where: Where;
  rounds: RoundsSettings;
  /** For each process; 0 means no limit. */
  timeoutMs: number;
  seed: number;
  waitIdle: boolean;
}
