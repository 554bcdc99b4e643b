import type { Json } from "../core/json.ts";
import type { Outcome } from "../core/measurement.ts";
import type { ProcessResult } from "../core/process_result.ts";
import { seededRandom, shuffled } from "../core/random.ts";

/** What one process of a case does, in every round. */
export interface Job<Data> {
  /** One side, or several where one process times them all, as a dyna bench does. */
  sides: readonly string[];
  /** What the protocol needs to start and read it. Plain JSON, so that it can travel to a worker. */
  data: Data;
}

export interface Case<Data> {
  /** Unique in the plan, and the same from run to run: it decides which earlier results are replaced. */
  id: string;
  /** Stands in for the program's own name for the case, should it fail before giving one. */
  name?: string;
  group?: string;
  jobs: readonly Job<Data>[];
}

/** All the work of a run, as plain JSON. */
export interface Plan<Data> {
  tool: string;
  cases: readonly Case<Data>[];
  rounds: number;
  seed: number;
  /** For each process; 0 means no limit. */
  timeoutMs: number;
  /** The GPUs to use at once. With none, jobs run one at a time and no GPU is chosen for them. */
  devices: readonly string[];
  /** Whatever else `--resume` must find unchanged, by the name that users know it by. */
  settings: Readonly<Record<string, Json | undefined>>;
  /** Default: `ms`. */
  unit?: string;
  higherIsBetter?: boolean;
  /** Kept in the journal's header for the tool's own readers. */
  extra?: Json;
}

export interface Launch {
  argv: readonly string[];
  env?: Readonly<Record<string, string | undefined>>;
  cwd?: string;
}

/** How to talk to one kind of program. It holds no state, so that a worker can use it on the jobs' data alone. */
export interface Protocol<Data> {
  launch(data: Data, device: string | undefined): Launch;
  /** One outcome for each of the job's sides, or one for them all. */
  read(data: Data, result: ProcessResult, launch: Launch): readonly Outcome[];
}

/** One process to run. */
export interface Task<Data> {
  case: Case<Data>;
  job: Job<Data>;
  round: number;
}

/**
 * The jobs of a case in the order of one round. Each block of as many rounds as there are jobs rotates one shuffle, so
 * that every side takes every place equally often.
 */
export function jobsInOrder<Data>({ id, jobs }: Case<Data>, round: number, seed: number): readonly Job<Data>[] {
  if (jobs.length < 2) return jobs;
  const order = shuffled(jobs, seededRandom(`${seed} ${Math.floor(round / jobs.length)} ${id}`));
  const turn = round % jobs.length;
  return [...order.slice(turn), ...order.slice(0, turn)];
}
