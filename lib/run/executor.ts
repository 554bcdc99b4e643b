import { UserError } from "../core/errors.ts";
import type { Notifier } from "../core/notifier.ts";
import type { ProcessRecord } from "../core/process_record.ts";
import type { ProcessResult } from "../core/process_result.ts";
import type { RunHeader } from "../results/journal/lines.ts";
import type { Builds } from "./builds.ts";
import type { History } from "./history.ts";
import type { Plan, Task } from "./plan.ts";
import type { Answer, Launch, Protocol } from "./protocol.ts";

/** What a process was given and what it printed. */
export interface ProcessOutput {
  launch: Launch;
  result: ProcessResult;
  kept?: Answer["kept"];
}

export interface FinishedProcess {
  record: ProcessRecord;
  /** Absent where the process ran on another machine. */
  process?: ProcessOutput;
}

/** What an executor is given. */
export interface ActiveRun<Data> {
  id: string;
  /** The stored run that it goes on with, if any. */
  resumed?: RunHeader;
  plan: Plan<Data>;
  protocol: Protocol<Data>;
  /** The records that count as done. {@link record} adds to it. */
  history: History;
  /** The programs and libraries that the run began with. */
  builds: Builds;
  notifier: Notifier;
  /** Aborts on Ctrl-C. */
  signal: AbortSignal;
  started(task: Task<Data>, launch: Launch): void;
  /** Stores a process. Throws if the run cannot go on, as on a full disk. */
  record(finished: FinishedProcess): void;
  /** As {@link record}, for processes that ran on other machines. Those that tell nothing new are passed over. */
  recordArrived(records: readonly ProcessRecord[]): void;
  /** Adds to the line of progress. `queued` says that nothing runs yet, so that the wait is not taken for work. */
  report(status: string, queued: boolean): void;
}

/** Ends a run early because the user asked for that, as with `--detach`. The message says where things stand. */
export class LeftAsAsked extends UserError {
  constructor(message: string) {
    super(message, { exitCode: 0 });
  }
}

/** Runs what the schedule asks for, here or elsewhere. After an abort it stops its work and throws the reason. */
export type Executor = <Data>(run: ActiveRun<Data>) => Promise<void>;
