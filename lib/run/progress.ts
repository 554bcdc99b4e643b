import { formatDuration } from "../core/units.ts";
import { note, showStatus } from "../system/terminal.ts";

const REDRAW_MS = 200, LOG_LINE_MS = 10_000;

/** Counts and time left: one line that is redrawn on a terminal, and a plain line now and then in a log. */
export class Progress {
  readonly #total: number;
  readonly #doneBefore: number;
  readonly #startedAt = performance.now();
  readonly #onTerminal = Deno.stderr.isTerminal();
  readonly #timer: ReturnType<typeof setInterval>;
  #done: number;
  #failed = 0;
  #lastDoneAt = 0;
  #logged = "";

  constructor(total: number, done: number) {
    this.#total = total;
    this.#done = this.#doneBefore = done;
    this.#timer = setInterval(() => this.#show(), this.#onTerminal ? REDRAW_MS : LOG_LINE_MS);
  }

  #counts(): string {
    return `${this.#done}/${this.#total} processes done${this.#failed > 0 ? `, ${this.#failed} failed` : ""}`;
  }

  #show(): void {
    const elapsed = performance.now() - this.#startedAt, finished = this.#done - this.#doneBefore;
    const each = this.#lastDoneAt / finished;
    const left = each * (this.#total - this.#done) - Math.min(each, elapsed - this.#lastDoneAt);
    const line = `${this.#counts()}, ${formatDuration(elapsed)} so far${
      finished > 0 ? `, about ${formatDuration(left)} left` : ""
    }`;
    if (this.#onTerminal) showStatus(line);
    else if (this.#counts() !== this.#logged) note(line);
    this.#logged = this.#counts();
  }

  advance(failed: boolean): void {
    this.#done++;
    this.#lastDoneAt = performance.now() - this.#startedAt;
    if (failed) this.#failed++;
  }

  /** Stops showing, and gives the closing line. */
  finish(): string {
    clearInterval(this.#timer);
    showStatus("");
    return `${this.#counts()} in ${formatDuration(performance.now() - this.#startedAt)}`;
  }
}
