import { dirname, join, relative } from "node:path";
import { UserError } from "../core/errors.ts";
import type { Measurement } from "../core/measurement.ts";
import { hashText } from "../core/random.ts";
import { safeFileName } from "../core/text.ts";
import { joinWords } from "../core/words.ts";
import { formatEndLine, formatMeasurementLine, slotKey } from "../results/journal.ts";
import { makeFolder, writeAtomic } from "../system/files.ts";
import { warn } from "../system/terminal.ts";
import type { Finished } from "./executor.ts";
import type { JournalWriter } from "./journal_file.ts";
import { journalPath, type Output } from "./output.ts";

// Companion files may take up one part in this many of the run's time.
const UPDATE_SHARE = 50;

/** A process's command, ending and output, as a log shows them. */
export function formatProcessLog({ launch, result }: NonNullable<Finished<unknown>["process"]>): string {
  const settings = Object.entries(launch.env ?? {}).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${value}`
  );
  const ending = result.timedOut ? "killed at the time limit" : result.signal ?? `exit status ${result.code}`;
  const section = (name: "stdout" | "stderr"): string =>
    result[name] && `--- ${name}\n${result[name].replace(/\n$/, "")}\n`;
  return `$ ${joinWords([...settings, ...launch.argv])}\n${ending}, after ${(result.wallMs / 1000).toFixed(3)} s\n` +
    section("stdout") + section("stderr");
}

/** One output during a run: its journal at once, its logs, and its companion files soon after. */
export class Store {
  readonly output: Output;
  readonly #writer: JournalWriter;
  #pending: Measurement[];
  #nextUpdateAt = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(output: Output, writer: JournalWriter, resumed: readonly Measurement[]) {
    this.output = output;
    this.#writer = writer;
    this.#pending = [...resumed];
    this.#update();
  }

  /** The path of a measurement's log, from the current folder. */
  logOf({ log }: Measurement): string | undefined {
    return log && join(dirname(journalPath(this.output)), log);
  }

  /** Keeps the output of a process that did not succeed, and gives the measurement that points to it. */
  withLog(measurement: Measurement, { process }: Pick<Finished<unknown>, "process">): Measurement {
    if (measurement.status === "ok" || !process) return measurement;
    const { run, name = measurement.case, round } = measurement;
    const folder = join(`${this.output.prefix}logs`, run);
    const path = join(folder, `${safeFileName(name)}-${hashText(slotKey(measurement)).toString(16)}-round${round}.log`);
    try {
      makeFolder(folder);
      writeAtomic(path, formatProcessLog(process), { durable: false });
      return { ...measurement, log: relative(dirname(journalPath(this.output)), path) };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      warn(error.message);
      return measurement;
    }
  }

  add(measurement: Measurement): void {
    this.#pending.push(measurement);
    this.#writer.append(formatMeasurementLine(measurement));
    if (this.#timer !== undefined || !this.output.companion) return;
    const wait = this.#nextUpdateAt - performance.now();
    if (wait <= 0) this.#tryUpdate();
    else this.#timer = setTimeout(() => this.#tryUpdate(), wait);
  }

  #update(): void {
    const started = performance.now();
    this.output.companion?.update(this.#pending);
    this.#pending = [];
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

  /** Brings the companion files up to date. `endedRun` names the run if all its work is done. */
  close(endedRun: string | undefined): void {
    clearTimeout(this.#timer);
    try {
      this.#update();
      if (endedRun) this.#writer.append(formatEndLine(endedRun));
    } finally {
      this.#writer.close();
    }
  }
}
