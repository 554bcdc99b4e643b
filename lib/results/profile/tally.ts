// Adds up the launches of a profile, whichever program recorded it.
import { distinct } from "../../core/collections.ts";
import { inputError } from "../../core/errors.ts";
import { demangle } from "../../core/kernel_names/demangle.ts";
import { product, sum } from "../../core/numbers.ts";
import { GPU_TIME, launchesOf, msOf, totalOf } from "../../core/parts.ts";
import type { Part } from "../../core/process_record.ts";
import type { CaseResult } from "../../core/result_set.ts";
import { quoted, shorten } from "../../core/text.ts";
import { TRACED } from "./names.ts";

/** Sizes are told apart in this many steps for each doubling, so that a program of countless grids has few parts. */
const STEPS_A_DOUBLING = 4;
/** No kernel runs in no time, so such a record has lost its end. Below this share of the launches that does no harm. */
const MOST_TIMELESS = 0.01;

/** The threads of a launch, from the extents of its grid and its block. */
export function threadsOf(extents: readonly unknown[]): number | undefined {
  return extents.length > 0 ? product(extents.map(Number)) : undefined;
}

export class PartTally {
  readonly #source: string;
  readonly #byName = new Map<string, Map<string, Part>>();
  #timeless = 0;

  /** `source` names the profile in messages. */
  constructor(source: string) {
    this.#source = source;
  }

  /** The name may be mangled. */
  add({ name, launches, ms, size = NaN, operator, registers }: Part, line?: number): void {
    if (!(ms >= 0 && ms < Infinity && launches >= 0)) {
      const cause = `${quoted(shorten(name, 60))} has no time, so the total would be too small`;
      throw inputError({ file: this.#source, line }, cause, "Profile the program again");
    }
    if (ms === 0 && !/^Mem(cpy|set)\b/.test(name)) this.#timeless += launches;
    const key = `${Math.round(Math.log2(size) * STEPS_A_DOUBLING)} ${registers} ${operator}`;
    const alike = this.#byName.get(name) ?? new Map<string, Part>();
    if (alike.size === 0) this.#byName.set(name, alike);
    const part = alike.get(key) ?? { name, launches: 0, ms: 0, operator, registers };
    part.launches += launches;
    part.ms += ms;
    if (size > (part.size ?? 0)) part.size = size;
    alike.set(key, part);
  }

  parts(): Part[] {
    const parts = [...this.#byName].flatMap(([symbol, alike]) => {
      const name = demangle(symbol.replace(/ \[clone \.kd\]$/, ""));
      return [...alike.values()].map((part) => ({ ...part, name, ms: Number(part.ms.toPrecision(12)) }));
    });
    if (this.#timeless <= MOST_TIMELESS * launchesOf(parts)) return parts;
    const cause = `${this.#timeless} of its launches took no time, so the total would be too small`;
    throw inputError({ file: this.#source }, cause, "Profile the program again");
  }

  /** The case `GPU time`, unless nothing ran. */
  cases(timing: string = TRACED): CaseResult[] {
    const parts = this.parts();
    if (msOf(parts) === 0) return [];
    return [{
      name: GPU_TIME,
      observations: [totalOf(parts)],
      failures: [],
      unit: "ms",
      higherIsBetter: false,
      timing,
    }];
  }
}

/** A table that has lost rows would give too small a total. `warnings` are those of reading its rows. */
export function requireWhole(warnings: readonly string[], source: string): void {
  if (!warnings.some((text) => /is cut short or broken|was left out/.test(text))) return;
  const line = Number(/:(\d+): the row does not fit/.exec(warnings.join("\n"))?.[1]) || undefined;
  const cause = "the profile is cut short or has a broken row, so its total would be too small";
  throw inputError({ file: source, line }, cause, "Export it again");
}

/** A summary that was cut between two rows shows it only in its percentages, each of which is rounded to a tenth. */
export function requireAllRows(rows: readonly { time: number; percent: number }[], source: string): void {
  const percent = sum(rows.map((row) => row.percent));
  const time = sum(rows.map((row) => row.time));
  const areShares = distinct(rows.map((row) => row.percent)).length > 1 &&
    rows.every((row) => Math.abs(row.time / time * percent - row.percent) <= 0.1);
  if (!areShares || percent >= 99.5 - 0.05 * rows.length) return;
  const cause = `its rows make up only ${percent.toFixed(1)}% of the time, so its total would be too small`;
  throw inputError({ file: source }, cause, "Give the whole table, and choose kernels with --filter");
}
