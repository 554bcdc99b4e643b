import { UserError } from "../core/errors.ts";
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
  /** Adds to the line of progress. `queued` says that nothing runs yet, so that the wait is not taken for work. */
  report(status: string, queued: boolean): void;
}

/** Ends a run early because the user asked for that, as with `--detach`. The message says where things stand. */
export class LeftAsAsked extends UserError {
  constructor(message: string) {
    super(message, { exitCode: 0 });
  }
}

/** Runs every task that is not done, here or elsewhere. After an abort it stops its work and throws the reason. */
export type Executor = <Data>(work: Work<Data>) => Promise<void>;
