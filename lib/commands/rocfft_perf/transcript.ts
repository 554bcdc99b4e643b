import { UserError } from "../../core/errors.ts";
import type { Measurement } from "../../core/measurement.ts";
import { joinWords } from "../../core/words.ts";
import type { Finished } from "../../run/executor.ts";
import type { Launch, Task } from "../../run/plan.ts";
import { formatProcessLog } from "../../run/store.ts";
import { attempt } from "../../system/file_errors.ts";
import { print, printText, warn, writeAllSync } from "../../system/terminal.ts";
import type { GlobalFlags } from "./group.ts";

function markOf(measurements: readonly Measurement[]): string {
  if (measurements.some(({ status }) => status === "failed")) return "x";
  return measurements[0]!.status === "ok" ? "." : measurements[0]!.cause === "hip" ? "h" : "s";
}

/** What the original shows of a run: a heading for each tag, a mark for each process, and the log file. */
export class Transcript {
  readonly #flags: GlobalFlags;
  readonly #headings: ReadonlyMap<string, string>;
  readonly #rounds: number;
  #log: Deno.FsFile | undefined;
  #heading = "";
  #running = 0;

  /** `sizes` has the number of problems of each tag, in order. */
  constructor(sizes: ReadonlyMap<string, number>, rounds: number, flags: GlobalFlags) {
    this.#flags = flags;
    this.#rounds = rounds;
    this.#headings = new Map(
      [...sizes].map(([tag, size], i) => [tag, `${tag} (group ${i} of ${sizes.size}): ${size} problems`]),
    );
    this.#log = attempt("write", flags.logfile, () => Deno.openSync(flags.logfile, { append: true, create: true }));
  }

  #enter({ case: { group }, round }: Task<unknown>): void {
    const heading = this.#headings.get(group!) + (this.#rounds > 1 ? `, round ${round + 1} of ${this.#rounds}` : "");
    if (heading !== this.#heading) print(`\n${heading}`);
    this.#heading = heading;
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

  started(task: Task<unknown>, { argv }: Launch): void {
    // With several GPUs a heading waits for its first mark, so that marks stand under their own tag.
    if (this.#running++ === 0) this.#enter(task);
    if (this.#flags.verbose) print(`running: ${joinWords(argv)}`);
  }

  finished({ task, measurements, process }: Finished<unknown>): void {
    this.#running = Math.max(0, this.#running - 1);
    this.#enter(task);
    if (process) this.log(formatProcessLog(process));
    if (process && this.#flags.verbose) print(`finished: ${joinWords(process.launch.argv)}`);
    printText(markOf(measurements));
  }
}
