import type { Measurement } from "../core/measurement.ts";
import type { ProcessResult } from "../core/process_result.ts";
import type { Launch, Plan, Protocol, Task } from "./plan.ts";

/** A finished process. */
export interface Finished<Data> {
  task: Task<Data>;
  /** One for each of the job's sides. */
  measurements: readonly Measurement[];
  /** Absent where the process ran on another machine. */
  process?: { launch: Launch; result: ProcessResult };
}

/** What an executor is given. */
export interface Work<Data> {
  plan: Plan<Data>;
  protocol: Protocol<Data>;
  /** The id of the run. */
  run: string;
  /** Aborts on Ctrl-C. */
  signal: AbortSignal;
  isDone(task: Task<Data>): boolean;
  /** The device that a case's earlier processes ran on. */
  deviceOf(caseId: string): string | undefined;
  started(task: Task<Data>, launch: Launch): void;
  /** Stores a result. Throws if the run cannot go on, as on a full disk. */
  record(finished: Finished<Data>): void;
}

/** Runs every task that is not done, here or elsewhere. After an abort it stops its work and throws the reason. */
export type Executor = <Data>(work: Work<Data>) => Promise<void>;
