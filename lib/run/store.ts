import { dirname, join } from "node:path";
import { UserError } from "../core/errors.ts";
import type { Notifier } from "../core/notifier.ts";
import type { ProcessRecord } from "../core/process_record.ts";
import { hashText } from "../core/random.ts";
import { safeFileName } from "../core/text.ts";
import { joinWords } from "../core/words.ts";
import { formatEndLine, formatProcessLine, type RunHeader } from "../results/journal/lines.ts";
import type { ProcessOutput } from "./executor.ts";
import type { JournalWriter } from "./journal_file.ts";
import { type Begun, bringLog, type Claimed, journalPath, logFolder, type Output, saveLog } from "./output.ts";

// Derived files may take up one part in this many of the run's time.
const UPDATE_SHARE = 50;
const LINES_A_WRITE = 50;

/** A process's command, ending and output, as a log shows them. */
export function formatProcessLog({ launch, result, kept }: ProcessOutput): string {
  const variables = Object.entries(launch.env ?? {});
  const settings = variables.flatMap(([name, value]) => value === undefined ? [] : `${name}=${value}`);
  const ending = result.timedOut ? "killed at the time limit" : result.signal ?? `exit status ${result.code}`;
  const texts = Object.entries({ stdout: result.stdout, stderr: result.stderr, ...kept });
  const sections = texts.map(([title, text]) => text && `--- ${title}\n${text.replace(/\n$/, "")}\n`);
  return `$ ${joinWords([...settings, ...launch.argv])}\n${ending}, after ${(result.wallMs / 1000).toFixed(3)} s\n` +
    sections.join("");
}

/** One output during a run: its journal at once, its logs, and its derived files soon after. */
export class Store {
  readonly output: Output;
  readonly notifier: Notifier;
  readonly header: RunHeader;
  /** This run's, also from before it was resumed. */
  readonly processes: ProcessRecord[];
  readonly #writer: JournalWriter;
  /** By the path that each came from. Many processes share the log of a lost Slurm job. */
  readonly #broughtLogs = new Map<string, string | undefined>();
  readonly #lines: string[] = [];
  /** How many of the processes the derived files show. */
  #derivedFrom = 0;
  #nextUpdateAt = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor({ output, notifier }: Claimed, run: Begun) {
    this.output = output;
    this.notifier = notifier;
    this.header = run.header;
    this.processes = run.resumed;
    this.#writer = run.writer;
    this.#update();
  }

  /** Keeps the output of a process that did not wholly succeed, and gives its path from the journal's folder. */
  #writeLog(record: ProcessRecord, process: ProcessOutput): string | undefined {
    const { run, round, repeat = 0, results } = record;
    const subject = results.find(({ status }) => status !== "ok") ?? (record.failure && results[0]);
    if (!subject) return undefined;
    const folder = logFolder(this.output, run);
    const hash = hashText(`${round} ${repeat}\n${subject.side}\n${subject.case}`).toString(16);
    const path = join(folder, `${safeFileName(subject.name ?? subject.case)}-${hash}-round${round}.log`);
    return saveLog(this, path, () => formatProcessLog(process));
  }

  #bringLog({ run, log, unfinished }: ProcessRecord): string | undefined {
    if (log === undefined) return undefined;
    if (!unfinished || !this.#broughtLogs.has(log)) this.#broughtLogs.set(log, bringLog(log, this, run));
    return this.#broughtLogs.get(log);
  }

  /**
   * Stores a process, and gives the path of its log if it has one. One from another machine comes without `process`,
   * and with the whole path of its log.
   */
  add(given: ProcessRecord, process: ProcessOutput | undefined): string | undefined {
    const log = process ? this.#writeLog(given, process) : this.#bringLog(given);
    const record = log === given.log ? given : { ...given, log };
    this.processes.push(record);
    this.#lines.push(formatProcessLine(record));
    if (process || this.#lines.length >= LINES_A_WRITE) this.flush();
    return log && join(dirname(journalPath(this.output)), log);
  }

  /** Writes the lines of processes from other machines, which wait for each other because their shards keep a copy. */
  flush(): void {
    if (this.#lines.length === 0) return;
    this.#writer.append(this.#lines.splice(0).join("\n"));
    this.#updateSoon();
  }

  #updateSoon(): void {
    if (this.#timer !== undefined || !this.output.derived) return;
    const waitMs = this.#nextUpdateAt - performance.now();
    if (waitMs <= 0) this.#tryUpdate();
    else this.#timer = setTimeout(() => this.#tryUpdate(), waitMs);
  }

  #update(): void {
    const started = performance.now();
    this.output.derived?.update(this.processes, this.processes.slice(this.#derivedFrom));
    this.#derivedFrom = this.processes.length;
    this.#nextUpdateAt = performance.now() + (performance.now() - started) * UPDATE_SHARE;
  }

  #tryUpdate(): void {
    this.#timer = undefined;
    try {
      this.#update();
    } catch (error) {
      // The journal has the results. The closing update tries again, and reports a failure.
      if (!(error instanceof UserError)) throw error;
      this.#nextUpdateAt = performance.now() + 1000;
    }
  }

  /** Brings the derived files up to date. `isDone` says that all the run's work is done. */
  close(isDone: boolean): void {
    try {
      this.flush();
      this.#writer.checkInPlace();
      if (this.#derivedFrom < this.processes.length) this.#update();
      if (isDone) this.#writer.append(formatEndLine(this.header.id));
    } finally {
      clearTimeout(this.#timer);
      this.#writer.close();
    }
  }
}
