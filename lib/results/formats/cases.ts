import type { CaseName } from "../../core/case_keys.ts";
import { groupBy, zip } from "../../core/collections.ts";
import { inUnitOf, stepOfAll } from "../../core/figures.ts";
import { parseNumber } from "../../core/numbers.ts";
import type { CaseResult, Failure } from "../../core/result_set.ts";
import { numberedNames, quoted } from "../../core/text.ts";
import { isCounted, unitOf } from "../../core/unit_table.ts";
import { stepOf } from "./printed_figure.ts";
import type { Scale } from "./scales.ts";

const NOT_FINITE = /^[+-]?(nan(\(\w*\))?|inf|infinity)$/i;

/** Whether a cell is a number, counting NaN and infinity. */
export function isNumeric(cell: string): boolean {
  return parseNumber(cell) !== undefined || NOT_FINITE.test(cell);
}

/** A cell or a JSON value as a number. NaN where it is none. */
export function numberOf(value: unknown): number {
  if (typeof value === "number") return value;
  return typeof value === "string" ? parseNumber(value.trim()) ?? NaN : NaN;
}

export function failed(cause: string, detail?: string): Failure {
  return { status: "failed", cause, detail };
}

export function skipped(detail?: string): Failure {
  return { status: "skipped", cause: "skipped", detail };
}

function nameOf(given: string | CaseName): CaseName {
  return typeof given === "string" ? { name: given } : given;
}

/** A case that gave no figure. */
export function caseWithout(name: string | CaseName, failure: Failure, { unit, higherIsBetter }: Scale): CaseResult {
  return { ...nameOf(name), observations: [], failures: [failure], unit, higherIsBetter };
}

function describe(value: unknown): string {
  if (value === undefined || value === "") return "empty";
  if (typeof value === "number") return String(value);
  return typeof value === "string" ? quoted(value) : "no number";
}

/** A step below this share of its figure is within the least noise that every test assumes, and is not kept. */
const NEGLIGIBLE_STEP = 1e-3;

/** The step of values that were printed as text. Whole counts and bytes are exact, and have none. */
export function stepOfValues(values: readonly unknown[], { unit, factor }: Scale): number | undefined {
  const step = stepOfAll(values.map((value) => ({ step: typeof value === "string" ? stepOf(value) : undefined })));
  if (step === undefined || step < NEGLIGIBLE_STEP * numberOf(values[0])) return undefined;
  const isExact = isCounted(unit) && unitOf(unit)?.size === 1 && step <= 1;
  return isExact ? undefined : Number((step * factor).toPrecision(6));
}

/**
 * A case as one process measured it. It fails unless every value is a positive number, or zero of a count or a size.
 * Give a value as the text that was printed, so that it counts no finer than its last digit. A number counts as exact.
 */
export function caseOf(name: string | CaseName, values: readonly unknown[], scale: Scale): CaseResult {
  const { unit, factor, higherIsBetter } = scale;
  const samples = values.map((value) => numberOf(value) * factor);
  const bad = samples.findIndex((sample) => !(sample > 0 && sample < Infinity) && !(sample === 0 && isCounted(unit)));
  if (bad >= 0 || samples.length === 0) {
    return caseWithout(name, failed("no_time", `its figure is ${describe(values[bad])}`), scale);
  }
  const step = stepOfValues(values, scale);
  return { ...nameOf(name), observations: [{ samples }], failures: [], unit, higherIsBetter, step };
}

/** Joins the cases of one process that share a name, as further samples. One failure fails the case. */
export function poolRepeats(cases: readonly CaseResult[]): CaseResult[] {
  return [...groupBy(cases, ({ name }) => name).values()].map((given) => {
    const having = (status: string): CaseResult | undefined =>
      given.find(({ failures }) => failures[0]?.status === status);
    const [first] = given;
    const alone = having("failed") ?? having("skipped") ?? (given.length === 1 ? first : undefined);
    if (alone) return alone;
    const repeats = given.map((item) => inUnitOf(first, item));
    const samples = repeats.flatMap(({ observations }) => observations.flatMap((item) => item.samples));
    return { ...first, observations: [{ samples }], step: stepOfAll(repeats) };
  });
}

/** Keeps different cases that share a name apart: `name`, `name (2)` and so on. */
export function numberRepeats(cases: readonly CaseResult[]): CaseResult[] {
  const names = numberedNames(cases.map(({ name }) => name));
  return zip(cases, names).map(([item, name]) => {
    if (name === item.name) return item;
    const numbered = (text?: string): string | undefined => text?.concat(name.slice(item.name.length));
    return { ...item, name, stem: numbered(item.stem), label: numbered(item.label) };
  });
}
