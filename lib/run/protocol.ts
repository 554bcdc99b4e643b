import type { Confined } from "../core/confinement.ts";
import { UserError } from "../core/errors.ts";
import type { Cause, Outcome, ProcessRecord, Result } from "../core/process_record.ts";
import type { ProcessResult } from "../core/process_result.ts";
import type { Task } from "./plan.ts";

/** Where a task runs. */
export interface Seat {
  device: string | undefined;
  /** A folder for files that only this process needs. It exists if the launch has `files`, and is removed after it. */
  scratch: string;
  /** The folder that {@link Protocol.setUp} has filled, by the time that the process starts. */
  tools: string;
}

export interface Launch extends Pick<Confined, "launcher" | "records"> {
  argv: readonly string[];
  env?: Readonly<Record<string, string | undefined>>;
  /** Variables of the timed command alone. Neither `prepare` nor a warm parent has them. */
  timedEnv?: Readonly<Record<string, string>>;
  cwd?: string;
  /** Files to write first, by their name in the scratch folder. A name that ends in a slash is a folder. */
  files?: Readonly<Record<string, string>>;
  /** An untimed command to run first, in the same folder and environment. */
  prepare?: readonly string[];
  /** How much of each stream to keep, where the usual limit is too low. */
  maxOutputBytes?: number;
  /** Text on stdout that shows that a new case has begun, and so starts the time limit afresh. */
  renewsLimit?: string;
  /**
   * Lets `argv`, which is Python and a script, be forked from a parent that has imported these modules. `MODULE:NAME`
   * calls a function too. Processes share a parent if their `env` differs only in `WAVEKIT_ROUND`.
   */
  preload?: readonly string[];
}

/** What a protocol makes of one process. */
export interface Answer extends Pick<ProcessRecord, "format" | "warnings"> {
  /** Listed cases that have none are given to a new process. Unlisted ones that should be there count as failed. */
  results: readonly Result[];
  /** Why the process as a whole failed, where the results do not say so already. */
  failure?: Cause;
  /** Further text for the log, by its title, such as a file of results that could not be read. */
  kept?: Readonly<Record<string, string>>;
}

/** How to talk to one kind of program. It holds no state, so that a worker can use it on the jobs' data alone. */
export interface Protocol<Data> {
  /** Fills a folder with what the processes need, once for each run and machine. The folder goes with the run. */
  setUp?(tools: string): Promise<void>;
  /** It changes nothing, since the runner also calls it to learn which programs a job uses. */
  launch(task: Task<Data>, seat: Seat): Launch;
  read(task: Task<Data>, result: ProcessResult, ran: Seat & { launch: Launch }): Answer | Promise<Answer>;
}

/** Gives a worker on another machine the protocol for its jobs. */
export type ProtocolLoader<Data> = (jobs: readonly Data[]) => Promise<Protocol<Data>>;

/** The answer for work that is a single case, from one outcome for each of the job's sides, or one for them all. */
export function singleCase({ work, job }: Task<unknown>, outcomes: readonly Outcome[]): Answer {
  const results = job.sides.flatMap((side, i) => {
    const outcome = outcomes[i] ?? outcomes[0];
    return outcome ? { case: work.id, side, ...outcome } : [];
  });
  return { results };
}

/** The cause of a process that printed figures which nothing was asked to read. */
export const UNREAD_FIGURES = "unread_figures";

/** Ends a run at such a process. It needs other flags, so it cannot be resumed. */
export class UnreadError extends UserError {}
