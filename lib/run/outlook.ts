import { sum } from "../core/numbers.ts";
import type { History } from "./history.ts";
import { mostRounds, type Plan, type Work } from "./plan.ts";
import { nextTasks } from "./schedule.ts";

/** What is left of a run that chooses its own rounds. */
export interface Outlook {
  openCases: number;
  /** If no open case settles. Absent until every work has had a round. */
  longestMs: number | undefined;
}

/** Works out the outlook when asked, and again only for the work that has moved on since. */
export class Forecast {
  readonly #plan: Plan<unknown>;
  readonly #history: History;
  readonly #known = new Map<string, Outlook>();

  constructor(plan: Plan<unknown>, history: History) {
    this.#plan = plan;
    this.#history = history;
  }

  forget(work: string): void {
    this.#known.delete(work);
  }

  #workOut(work: Work<unknown>): Outlook {
    const records = this.#history.of(work.id);
    // This runs beside a timed process, so it must not go through all the rounds again.
    const [task] = nextTasks(this.#plan, work, records, Math.max(0, records.length - 1));
    if (!task) return { openCases: 0, longestMs: 0 };
    const { round, cases, before } = task;
    const openCases = cases?.length ?? before?.results.length ?? 1;
    const lastRound = records[round - 1];
    if (!lastRound) return { openCases, longestMs: undefined };
    const roundMs = sum(lastRound.map(({ wallMs }) => wallMs));
    return { openCases, longestMs: roundMs * (mostRounds(this.#plan.rounds) - round) };
  }

  get outlook(): Outlook {
    const { work: all, rounds, devices } = this.#plan;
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
    return { openCases, longestMs: Math.min(sum(times) / busyDevices, Math.max(0, allowedMs - this.#history.clockMs)) };
  }
}
