import { distinct, groupBy } from "../../../core/collections.ts";
import { UserError } from "../../../core/errors.ts";
import { sum } from "../../../core/numbers.ts";
import type { Outcome, Result } from "../../../core/process_record.ts";
import { plural } from "../../../core/text.ts";
import { joinWords } from "../../../core/words.ts";
import type { RoundsSettings } from "../../../experiment/run_settings.ts";
import type { FinishedProcess } from "../../../run/executor.ts";
import { casesOf, type Task } from "../../../run/plan.ts";
import type { Launch } from "../../../run/protocol.ts";
import type { RunOptions } from "../../../run/runner.ts";
import { formatProcessLog } from "../../../run/store.ts";
import { attempt } from "../../../system/file_errors.ts";
import { writeAllSync } from "../../../system/files.ts";
import { note, print, printText, terminalWidth, warn } from "../../../system/terminal.ts";
import type { LogSettings } from "../flags.ts";
import type { Planned } from "./cases.ts";

export interface TranscriptOptions extends LogSettings {
  rounds: RoundsSettings;
  /** Give each round one heading, and the tags none. */
  byRound?: boolean;
}

export type Listeners = Pick<RunOptions<unknown>, "onReady" | "onStart" | "onFinish">;

/** The mark for the outcomes of one problem in one process. */
function markOf(outcomes: readonly Outcome[]): string {
  if (outcomes.some(({ status }) => status === "failed")) return "x";
  if (outcomes.every(({ status }) => status === "ok")) return ".";
  return outcomes.some(({ cause }) => cause === "hip") ? "h" : "s";
}

/** What the original shows of a run: a heading for each tag, a mark for each problem timed, and the log file. */
export class Transcript {
  readonly #tagHeadings = new Map<string, string>();
  /** Each case's place in the plan, by its id. */
  readonly #places: ReadonlyMap<string, number>;
  readonly #problems: number;
  readonly #onTerminal = Deno.stdout.isTerminal();
  #log: Pick<Deno.FsFile, "writeSync"> | undefined;
  #heading = "";
  #running = 0;
  #marks = 0;

  constructor({ tags, cases }: Planned, readonly options: TranscriptOptions) {
    const { logfile } = options;
    this.#places = new Map(cases.map(({ id }, place) => [id, place]));
    this.#problems = sum([...tags.values()].map(({ problems }) => problems));
    for (const [index, [tag, { problems }]] of [...tags].entries()) {
      this.#tagHeadings.set(tag, `${tag} (group ${index} of ${tags.size}): ${problems} problems`);
    }
    const open = (): Deno.FsFile => Deno.openSync(logfile, { append: true, create: true });
    this.#log = logfile === "-" ? Deno.stdout : attempt("write", logfile, open);
  }

  #headingOf(tag: string, round: number): string {
    const { rounds, byRound } = this.options;
    const ofRound = rounds.kind === "auto" ? `round ${round + 1}` : `round ${round + 1} of ${rounds.count}`;
    if (byRound) return ofRound;
    const ofTag = this.#tagHeadings.get(tag) ?? tag;
    return rounds.kind === "fixed" && rounds.count === 1 ? ofTag : `${ofTag}, ${ofRound}`;
  }

  #enter(tag: string | undefined, round: number): void {
    const heading = this.#headingOf(tag ?? "", round);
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
    const bytes = new TextEncoder().encode(`${new Date().toISOString()} ${text}\n`);
    try {
      attempt("write", this.options.logfile, () => writeAllSync(file, bytes));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.#log = undefined;
      warn(error.message);
    }
  }

  #started({ work, round, cases }: Task<unknown>, { argv }: Launch): void {
    // With several GPUs a heading waits for its first mark, so that marks stand under their own tag.
    const first = casesOf(work).find(({ id }) => cases?.includes(id));
    if (this.#running++ === 0) this.#enter(first?.group, round);
    if (this.options.verbose) print(`running: ${joinWords(argv)}`);
  }

  #finished({ record: { results, round }, process }: FinishedProcess): void {
    this.#running = Math.max(0, this.#running - 1);
    const placeOf = (id: string): number => this.#places.get(id) ?? 0;
    const inOrder = results.toSorted((a, b) => placeOf(a.case) - placeOf(b.case));
    this.#enter(inOrder[0]?.group, round);
    if (process) this.log(formatProcessLog(process));
    if (process && this.options.verbose) print(`finished: ${joinWords(process.launch.argv)}`);
    for (const ofCase of groupBy(inOrder, (result) => result.case).values()) {
      this.#enter(ofCase[0]?.group, round);
      this.#mark(markOf(ofCase));
    }
  }

  /** What the runner calls. `listed` counts the problems before repeats were dropped. */
  listeners(listed: number): Listeners {
    return {
      onReady: () => {
        const repeats = listed - this.#problems;
        if (repeats > 0) note(`Leaving out ${plural(repeats, "repeat")}: a problem runs once under each tag.`);
        print(`Timing ${this.#problems} problems in ${this.#tagHeadings.size} groups`);
      },
      onStart: (task, launch) => this.#started(task, launch),
      onFinish: (finished) => this.#finished(finished),
    };
  }

  listFailures(results: readonly Result[]): void {
    const failed = distinct(results.filter(({ status }) => status === "failed").map(({ name }) => name));
    if (failed.length === 0) return;
    const list = `failed tokens:\n${failed.join("\n")}`;
    this.log(list);
    print(list);
  }
}

/** 1 if any process failed, else 0. */
export function statusOfTiming(results: readonly Result[]): number {
  const [first] = results;
  if (first && results.every(({ status }) => status === "skipped")) {
    warn(`every problem was skipped: ${first.detail}`);
  }
  return results.some(({ status }) => status === "failed") ? 1 : 0;
}
