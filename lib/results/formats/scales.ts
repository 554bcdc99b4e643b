import { inputError, type Place } from "../../core/errors.ts";
import { quoted } from "../../core/text.ts";
import { isNamedLikeRate, looksLikeRate, unitOf } from "../../core/unit_table.ts";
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

/** The scale of a unit that the table of units knows. Times become ms, and the others keep their unit. */
export function knownScale(text: string): Scale | undefined {
  const known = unitOf(text);
  if (!known) return undefined;
  return known.kind === "time"
    ? time(known.size)
    : { unit: text.trim(), factor: 1, higherIsBetter: known.kind === "rate" };
}

/** A known unit's scale. Only for a count, which may be of something good, does the flag set the direction. */
function scaleWithFlag(unit: string, { higherIsBetter }: ReadOptions): Scale | undefined {
  const scale = knownScale(unit);
  return scale && higherIsBetter && unitOf(unit)?.kind === "count" ? { ...scale, higherIsBetter } : scale;
}

/** Whether higher is better in the figure `what`, if a rule for cases says so. */
export function ruledDirection({ directions = [] }: ReadOptions, what: string): boolean | undefined {
  return directions.find(({ match }) => new RegExp(match).test(what))?.higherIsBetter;
}

/** The scale of the figure `what`, from the unit that the text shows, or else from the flags. It never guesses. */
export function scaleOf(shown: string, options: ReadOptions, place: Place, what: string): Scale {
  const own = scaleWithFlag(shown, options);
  if (own) return own;
  const named = scaleWithFlag(options.unit ?? "", options);
  // One --unit serves a whole file, and must not turn a rate that the table lacks into a time.
  const keepsShown = !options.unit || (looksLikeRate(shown) && !named?.higherIsBetter);
  if (named && !keepsShown) return named;
  const unit = keepsShown ? shown : options.unit;
  if (!unit) {
    throw inputError(place, `${quoted(what)} has no unit`, "Name it with --unit, such as --unit ms or --unit GB/s");
  }
  const ruled = ruledDirection(options, what);
  const higherIsBetter = ruled ?? options.higherIsBetter ?? (keepsShown || looksLikeRate(unit) ? undefined : false);
  if (higherIsBetter !== undefined) return { unit, factor: 1, higherIsBetter };
  throw inputError(
    place,
    `the unit ${quoted(unit)} of ${quoted(what)} does not say whether more is better`,
    `Add --higher-is-better or --no-higher-is-better${options.unit ? "" : ", or name the unit with --unit"}`,
  );
}

/** Refuses a time as `--unit` for a column that is named like a rate, which would turn every verdict round. */
export function checkUnitFlag(heading: string, shown: string, { unit = "" }: ReadOptions, place: Place): void {
  if (unitOf(unit)?.kind !== "time" || unitOf(shown) || !isNamedLikeRate(heading)) return;
  const cause = `${quoted(heading)} is named like a rate, but --unit ${quoted(unit)} is a time`;
  throw inputError(place, cause, "Give the rate's unit, such as --unit items/s, or rename the column");
}
