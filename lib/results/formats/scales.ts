import { inputError, type Place } from "../../core/errors.ts";
import { quoted } from "../../core/text.ts";
import type { ReadOptions } from "./reader.ts";

/** How a printed number becomes a figure. */
export interface Scale {
  /** `ms` for every time. */
  unit: string;
  /** What the printed number is multiplied by. */
  factor: number;
  higherIsBetter: boolean;
}

function time(msPerUnit: number): Scale {
  return { unit: "ms", factor: msPerUnit, higherIsBetter: false };
}

export function rate(unit: string): Scale {
  return { unit, factor: 1, higherIsBetter: true };
}

export const NANOSECONDS: Scale = time(1e-6);
export const MICROSECONDS: Scale = time(1e-3);
export const MILLISECONDS: Scale = time(1);
export const SECONDS: Scale = time(1e3);

const TIMES: readonly [RegExp, Scale][] = [
  [/^(ps|picoseconds?)$/i, time(1e-9)],
  [/^(ns|nsecs?|nanoseconds?)$/i, NANOSECONDS],
  [/^([uµμ]s|[uµμ]secs?|microseconds?)$/i, MICROSECONDS],
  [/^(ms|msecs?|milliseconds?)$/i, MILLISECONDS],
  [/^(s|secs?|seconds?)$/i, SECONDS],
  [/^minutes?$/i, time(6e4)],
];
const RATE = /(\/ ?|[ _]per[ _])(s|sec|second|[mun]s|min|minute)$|^([kmgtp]i?)?(fl?ops?|ops|bps|hz)$|^(fps|qps|iops)$/i;
const COST = /^(([kmgt]i?)?(b|bytes?)|cycles|instructions|[mk]?j|joules)$/i;

/** The scale of a unit whose direction is beyond doubt: a time, a rate, or a cost such as bytes. */
export function knownScale(text: string): Scale | undefined {
  const unit = text.trim();
  if (RATE.test(unit)) return rate(unit);
  // A time for each piece of work, as in ns/op or ms/frame, is still a time.
  const [amount = ""] = unit.split("/");
  const scale = TIMES.find(([pattern]) => pattern.test(amount))?.[1];
  if (scale) return scale;
  return COST.test(amount) ? { unit, factor: 1, higherIsBetter: false } : undefined;
}

/** The scale of the figure `what`, from the unit that the text shows, or else from the flags. It never guesses. */
export function scaleOf(shown: string, options: ReadOptions, place: Place, what: string): Scale {
  const known = knownScale(shown) ?? knownScale(options.unit ?? "");
  if (known) return known;
  if (options.unit) return { unit: options.unit, factor: 1, higherIsBetter: options.higherIsBetter ?? false };
  if (shown === "") {
    throw inputError(place, `${quoted(what)} has no unit`, "Name it with --unit, such as --unit ms or --unit GB/s");
  }
  if (options.higherIsBetter !== undefined) return { unit: shown, factor: 1, higherIsBetter: options.higherIsBetter };
  throw inputError(
    place,
    `the unit ${quoted(shown)} of ${quoted(what)} does not say whether more is better`,
    "Add --higher-is-better or --no-higher-is-better, or name the unit with --unit",
  );
}
