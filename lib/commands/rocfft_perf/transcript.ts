import { distinct } from "../../core/collections.ts";
import { UserError } from "../../core/errors.ts";
import type { Measurement, Outcome } from "../../core/measurement.ts";
import { sum } from "../../core/numbers.ts";
import { plural } from "../../core/text.ts";
import { joinWords } from "../../core/words.ts";
import type { FinishedProcess } from "../../run/executor.ts";
import type { Task } from "../../run/plan.ts";
import type { Launch } from "../../run/protocol.ts";
import type { RunOptions } from "../../run/runner.ts";
import { formatProcessLog } from "../../run/store.ts";
import { attempt } from "../../system/file_errors.ts";
import { note, print, printText, terminalWidth, warn, writeAllSync } from "../../system/terminal.ts";
import type { GlobalOptions } from "../../workloads/fft/options.ts";

function markOf(measurements: readonly Outcome[]): string {
  if (measurements.some(({ status }) => status === "failed")) return "x";
  return measurements[0]!.status === "ok" ? "." : measurements[0]!.cause === "hip" ? "h" : "s";
}

/** What the original shows of a run: a heading for each tag, a mark for each process, and the log file. */
export class Transcript {
  readonly #flags: GlobalOptions;
  readonly #headings: ReadonlyMap<string, string>;
  readonly #rounds: number | "auto";
  readonly #problems: number;
  #log: Pick<Deno.FsFile, "writeSync"> | undefined;
  #heading = "";
  #running = 0;
  #marks = 0;
  readonly #onTerminal = Deno.stdout.isTerminal();

  /** `sizes` has the number of problems of each tag, in order. */
  constructor(sizes: ReadonlyMap<string, number>, rounds: number | "auto", flags: GlobalOptions) {
    this.#flags = flags;
    this.#rounds = rounds;
    this.#problems = sum(sizes.values());
    this.#headings = new Map(
      [...sizes].map(([tag, size], i) => [tag, `${tag} (group ${i} of ${sizes.size}): ${size} problems`]),
    );
    const open = (): Deno.FsFile => Deno.openSync(flags.logfile, { append: true, create: true });
    this.#log = flags.logfile === "-" ? Deno.stdout : attempt("write", flags.logfile, open);
  }

  #enter(tag: string | undefined, round: number): void {
    const total = this.#rounds === "auto" ? "" : ` of ${this.#rounds}`;
    const heading = this.#headings.get(tag ?? "") + (this.#rounds === 1 ? "" : `, round ${round + 1}${total}`);
    if (heading === this.#heading) return;
    print(`\n${heading}`);
    this.#heading = heading;
    this.#marks = 0;
  }

  #mark(mark: string): void {
    // Drawing the status line cancels a terminal's own wrap, and marks in the last column would overwrite each other.
    if (this.#onTerminal && this.#marks >= terminalWidth() - 1) {
      print();
      this.#marks = 0;
    }
    this.#marks++;
    printText(mark);
  }

  /** Appends to the log file. Its failure ends the logging, not the run. */
  log(text: string): void {
    const file = this.#log;
    if (!file) return;
    try {
      attempt(
        "write",
        this.#flags.logfile,
        () => writeAllSync(file, new TextEncoder().encode(`${new Date().toISOString()} ${text}\n`)),
      );
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.#log = undefined;
      warn(error.message);
    }
  }

  #started(task: Task<unknown>, { argv }: Launch): void {
    // With several GPUs a heading waits for its first mark, so that marks stand under their own tag.
    if (this.#running++ === 0) this.#enter(task.work.group, task.round);
    if (this.#flags.verbose) print(`running: ${joinWords(argv)}`);
  }

  #finished({ record, process }: FinishedProcess): void {
    this.#running = Math.max(0, this.#running - 1);
    this.#enter(record.results[0]?.group, record.round);
    if (process) this.log(formatProcessLog(process));
    if (process && this.#flags.verbose) print(`finished: ${joinWords(process.launch.argv)}`);
    this.#mark(markOf(record.results));
  }

  /** What the runner calls. `listed` counts the problems before repeats were dropped. */
  listeners(listed: number): Pick<RunOptions<unknown>, "onReady" | "onStart" | "onFinish"> {
    return {
      onReady: () => {
        const repeats = listed - this.#problems;
        if (repeats > 0) note(`Leaving out ${plural(repeats, "repeat")}: a problem runs once under each tag.`);
        print(`Timing ${this.#problems} problems in ${this.#headings.size} groups`);
      },
      onStart: (task, launch) => this.#started(task, launch),
      onFinish: (finished) => this.#finished(finished),
    };
  }

  listFailures(measurements: readonly Measurement[]): void {
    const failed = distinct(measurements.filter(({ status }) => status === "failed").map(({ name }) => name));
    if (failed.length === 0) return;
    const list = `failed tokens:\n${failed.join("\n")}`;
    this.log(list);
    print(list);
  }
}

/** 1 if any process failed, else 0. */
export function statusOf(measurements: readonly Measurement[]): number {
  if (measurements.length > 0 && measurements.every(({ status }) => status === "skipped")) {
    warn(`every problem was skipped: ${measurements[0]!.detail}`);
  }
  return measurements.some(({ status }) => status === "failed") ? 1 : 0;
}
