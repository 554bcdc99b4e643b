import type { Measurement } from "../core/measurement.ts";
import { printable, shorten } from "../core/text.ts";
import { formatDuration } from "../core/units.ts";
import { note, showStatus } from "../system/terminal.ts";

const REDRAW_MS = 200;
const LOG_LINE_MS = 10_000;

/** The line that tells of a failed process. Its side and round are named only where the run has several. */
export function describeFailure(
  { case: id, name = id, side, round, cause, detail }: Measurement,
  { sides, rounds, log }: { sides: number; rounds: number; log?: string },
): string {
  const where = [sides > 1 && side, rounds > 1 && `round ${round + 1}`].filter(Boolean).join(", ");
  return printable(
    `failed: ${shorten(name, 200)}${where && ` (${where})`}: ${cause}: ${detail}${log ? `; log: ${log}` : ""}`,
  );
}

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
  #queuedFor = 0;
  #status = "";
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
    const elapsed = performance.now() - this.#startedAt;
    const finished = this.#done - this.#doneBefore;
    const each = (this.#lastDoneAt - this.#queuedFor) / finished;
    const left = each * (this.#total - this.#done) - Math.min(each, elapsed - this.#lastDoneAt);
    const line = `${this.#counts()}, ${formatDuration(elapsed)} so far${
      finished > 0 ? `, about ${formatDuration(left)} left` : ""
    }${this.#status}`;
    if (this.#onTerminal) showStatus(line);
    else if (this.#counts() + this.#status !== this.#logged) note(line);
    this.#logged = this.#counts() + this.#status;
  }

  report(status: string, queued: boolean): void {
    this.#status = status && `; ${status}`;
    if (queued && this.#done === this.#doneBefore) this.#queuedFor = performance.now() - this.#startedAt;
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
