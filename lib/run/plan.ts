import type { CaseRule } from "../core/case_rule.ts";
import type { Json, JsonRecord } from "../core/json.ts";
import type { ProcessRecord } from "../core/process_record.ts";
import type { Rounds } from "../core/stopping_rule.ts";
import type { Combination } from "../core/sweep/parameters.ts";

/** What one process of a work does, in every round. */
export interface Job<Data> {
  /** One side, or several where one process times them all, as a dyna bench does. */
  sides: readonly string[];
  /** Its process can run each listed case on any of the sides, and so gets only those that the case still needs. */
  isDivisible?: boolean;
  /** Those of `--param`, which its program may print among the keys of its cases. */
  values?: Combination;
  /** What the protocol needs to start and read it. Plain JSON, so that it can travel to a worker. */
  data: Data;
}

export interface PlannedCase {
  /** Unique in the plan, and the same from run to run: it decides which earlier results are replaced. */
  id: string;
  /** Stands in for the program's own name for the case, should it fail before giving one. */
  name?: string;
  group?: string;
}

/** Jobs that take turns on one GPU, round after round. Left at that, it is a single case with the work's id. */
export interface Work<Data> extends PlannedCase {
  /** Several cases that each process runs, or `unlisted` where only the program can tell what its cases are. */
  cases?: readonly PlannedCase[] | "unlisted";
  jobs: readonly Job<Data>[];
}

/** All the work of a run, as plain JSON. */
export interface Plan<Data> {
  tool: string;
  /** The first is the reference. */
  sides: readonly string[];
  work: readonly Work<Data>[];
  rounds: Rounds;
  caseRules?: readonly CaseRule[];
  seed: number;
  /** For each process; 0 means no limit. */
  timeoutMs: number;
  /** Untimed processes of each job, before its first timed one. Default: 0. */
  warmup?: number;
  /** The GPUs to use at once. With none, jobs run one at a time and no GPU is chosen for them. */
  devices: readonly string[];
  /** Start no process while another program uses its GPU. */
  waitIdle?: boolean;
  /**
   * The settings that the jobs were made from, whole, for `--resume` to check. Each is named after its flag, as
   * `perProcess` is after `--per-process`. Journals store these names, so a new name needs a migration.
   */
  settings: JsonRecord;
  /** What else `--resume` must find unchanged, and no flag names, such as `commits` or `environment`. */
  inputs?: JsonRecord;
  /** Of the results that name none of their own. Default: `ms`. */
  unit?: string;
  higherIsBetter?: boolean;
  /** These three are only kept in the journal's header: see there. */
  specs?: string;
  commits?: Readonly<Record<string, string>>;
  extra?: Json;
}

/** One process to run. */
export interface Task<Data> {
  work: Work<Data>;
  job: Job<Data>;
  round: number;
  /** How often this round has been run before, and found disturbed. */
  repeat: number;
  /** The ids of the cases that are wanted, in the order to run them. Absent where unlisted work is to run them all. */
  cases?: readonly string[];
  /** For a divisible job: the sides that each of those cases needs. */
  sidesByCase?: ReadonlyMap<string, readonly string[]>;
  /** The job's process in the round before. */
  before?: ProcessRecord;
  /** To be stored with the process: see {@link ProcessRecord.comparisons}. */
  comparisons?: number;
}

/** The cases that the plan knows of. Unlisted work has one, which stands for its process as a whole. */
export function casesOf(work: Work<unknown>): readonly PlannedCase[] {
  return typeof work.cases === "object" ? work.cases : [work];
}

export function isUnlisted(work: Work<unknown>): boolean {
  return work.cases === "unlisted";
}

/** The most rounds that any case can get. */
export function mostRounds(rounds: Rounds): number {
  return rounds.kind === "fixed" ? rounds.count : rounds.maxRounds;
}
