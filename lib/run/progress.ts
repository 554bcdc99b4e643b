import { groupBy } from "../core/collections.ts";
import type { Notifier } from "../core/notifier.ts";
import { sum } from "../core/numbers.ts";
import type { ProcessRecord } from "../core/process_record.ts";
import { plural, printable, shorten } from "../core/text.ts";
import { formatDuration } from "../core/units.ts";
import type { History } from "./history.ts";
import { mostRounds, type Plan, type Work } from "./plan.ts";
import { UNREAD_FIGURES } from "./protocol.ts";
import { nextTasks } from "./schedule.ts";

/** What is left of a run that chooses its own rounds. */
export interface Outlook {
  openCases: number;
  /** If no open case settles. Absent until every work has had a round. */
  longestMs: number | undefined;
}

/** Works out the outlook when asked, and again only for the work that has moved on since. */
export class Forecast {
  readonly #known = new Map<string, Outlook>();

  constructor(private readonly plan: Plan<unknown>, private readonly history: History) {}

  forget(work: string): void {
    this.#known.delete(work);
  }

  #workOut(work: Work<unknown>): Outlook {
    const records = this.history.of(work.id);
    // This runs beside a timed process, so it must not go through all the rounds again.
    const [task] = nextTasks(this.plan, work, records, Math.max(0, records.length - 1));
    if (!task) return { openCases: 0, longestMs: 0 };
    const { round, cases, before } = task;
    const openCases = cases?.length ?? before?.results.length ?? 1;
    const lastRound = records[round - 1];
    if (!lastRound) return { openCases, longestMs: undefined };
    const roundMs = sum(lastRound.map(({ wallMs }) => wallMs));
    return { openCases, longestMs: roundMs * (mostRounds(this.plan.rounds) - round) };
  }

  get outlook(): Outlook {
    const { work: all, rounds, devices } = this.plan;
    const parts = all.map((work) => {
      const part = this.#known.get(work.id) ?? this.#workOut(work);
      this.#known.set(work.id, part);
      return part;
    });
    const openCases = sum(parts.map((part) => part.openCases));
    const times = parts.flatMap(({ longestMs }) => longestMs ?? []);
    if (times.length < parts.length) return { openCases, longestMs: undefined };
    const busyDevices = Math.max(1, Math.min(devices.length, parts.filter((part) => part.openCases > 0).length));
    const allowedMs = (rounds.kind === "fixed" ? undefined : rounds.maxTimeMs) ?? Infinity;
    return { openCases, longestMs: Math.min(sum(times) / busyDevices, Math.max(0, allowedMs - this.history.clockMs)) };
  }
}

const REDRAW_MS = 200;
const LOG_LINE_MS = 10_000;
/** How many failures with the very same message are told one by one. */
const MOST_ALIKE = 5;

/** Tells of failures as they come. The same failure in a later round is only counted. */
export class FailureNotes {
  readonly #told = new Set<string>();
  readonly #timesTold = new Map<string, number>();

  /** A failure's side and round are named only where the run has several. */
  constructor(private readonly sizes: { sides: number; hasRounds: boolean }, private readonly notifier: Notifier) {}

  #isNew(kind: string): boolean {
    if (this.#told.has(kind)) return false;
    this.#told.add(kind);
    return true;
  }

  #tell(
    record: ProcessRecord,
    what: string,
    why: { side: string; cause?: string; detail?: string },
    log?: string,
  ): void {
    const { sides, hasRounds } = this.sizes;
    const reason = `${why.cause}: ${why.detail}`;
    const times = (this.#timesTold.get(reason) ?? 0) + 1;
    this.#timesTold.set(reason, times);
    if (times === MOST_ALIKE + 1) {
      this.notifier.note(printable(`More cases fail in the same way (${reason}). They are only counted.`));
    }
    if (times > MOST_ALIKE) return;
    const where = [sides > 1 && why.side, hasRounds && `round ${record.round + 1}`].filter(Boolean).join(", ");
    const line = `failed: ${what}${where && ` (${where})`}: ${reason}${log ? `; log: ${log}` : ""}`;
    this.notifier.note(printable(line));
  }

  /** `log` is the path of the process's log. */
  tell(record: ProcessRecord, log: string | undefined): void {
    // The executor that lost a batch of processes tells of them in one line.
    if (record.unfinished) return;
    // This ends the run, with an error that says it all.
    if (record.round === 0 && record.results[0]?.cause === UNREAD_FIGURES) return;
    const { failure, work, sides: [side = ""] } = record;
    if (failure && this.#isNew(`${failure.cause}\n${side}\n${work}`)) {
      this.#tell(record, "the process, after it gave its results", { ...failure, side }, log);
    }
    const fresh = record.results.filter((result) =>
      result.status === "failed" && this.#isNew(`${result.cause}\n${side}\n${result.case}`)
    );
    for (const alike of groupBy(fresh, ({ cause, detail }) => `${cause}\n${detail}`).values()) {
      const [first = "", ...others] = new Set(alike.map((result) => result.name ?? result.case));
      const more = others.length > 0 ? ` and ${plural(others.length, "more case")}` : "";
      if (alike[0]) this.#tell(record, shorten(first, 200) + more, alike[0], log);
    }
  }
}

/** Counts and time left: one line that is redrawn on a terminal, and a plain line now and then in a log. */
export class Progress {
  /** The number of processes in all, or a forecast where the run chooses its own rounds. */
  readonly #extent: number | Forecast;
  readonly #doneBefore: number;
  readonly #startedAt = performance.now();
  readonly #timer: ReturnType<typeof setInterval>;
  #done: number;
  #failed = 0;
  #lastDoneAt = 0;
  #queuedFor = 0;
  #status = "";
  #logged = "";

  constructor(extent: number | Forecast, done: number, private readonly notifier: Notifier) {
    this.#extent = extent;
    this.#done = done;
    this.#doneBefore = done;
    this.#timer = setInterval(() => this.#show(), notifier.showStatus ? REDRAW_MS : LOG_LINE_MS);
  }

  #counts(): string {
    // Repeated rounds and restarts come on top of what was planned.
    const total = typeof this.#extent === "number" ? `/${Math.max(this.#extent, this.#done)}` : "";
    const noun = this.#done === 1 && !total ? "process" : "processes";
    const failed = this.#failed > 0 ? `, ${this.#failed} failed` : "";
    return `${this.#done}${total} ${noun} done${failed}`;
  }

  #whatIsLeft(elapsedMs: number): string {
    if (typeof this.#extent !== "number") {
      const { openCases, longestMs } = this.#extent.outlook;
      if (longestMs === undefined) return ", in the first round";
      return `, ${plural(openCases, "case")} open, at most ${formatDuration(longestMs)} more`;
    }
    const finished = this.#done - this.#doneBefore;
    if (finished === 0) return "";
    const eachMs = (this.#lastDoneAt - this.#queuedFor) / finished;
    const leftMs = eachMs * (this.#extent - this.#done) - Math.min(eachMs, elapsedMs - this.#lastDoneAt);
    return `, about ${formatDuration(Math.max(0, leftMs))} left`;
  }

  #show(): void {
    const elapsedMs = performance.now() - this.#startedAt;
    const line = `${this.#counts()}, ${formatDuration(elapsedMs)} so far${this.#whatIsLeft(elapsedMs)}${this.#status}`;
    if (this.notifier.showStatus) this.notifier.showStatus(line);
    else if (this.#counts() + this.#status !== this.#logged) this.notifier.note(line);
    this.#logged = this.#counts() + this.#status;
  }

  report(status: string, queued: boolean): void {
    this.#status = status && `; ${status}`;
    if (queued && this.#done === this.#doneBefore) this.#queuedFor = performance.now() - this.#startedAt;
  }

  advance(work: string, failed: boolean): void {
    this.#done++;
    this.#lastDoneAt = performance.now() - this.#startedAt;
    if (failed) this.#failed++;
    if (typeof this.#extent !== "number") this.#extent.forget(work);
  }

  /** Stops showing, and gives the closing line. */
  finish(): string {
    clearInterval(this.#timer);
    this.notifier.showStatus?.("");
    return `${this.#counts()} in ${formatDuration(performance.now() - this.#startedAt)}`;
  }
}
