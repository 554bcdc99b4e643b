import { groupBy, zip } from "../../core/collections.ts";
import { parseNumber } from "../../core/numbers.ts";
import type { CaseResult, Failure } from "../../core/result_set.ts";
import { numberedNames, quoted } from "../../core/text.ts";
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

/** A case that gave no figure. */
export function caseWithout(name: string, failure: Failure, { unit, higherIsBetter }: Scale): CaseResult {
  return { name, observations: [], failures: [failure], unit, higherIsBetter };
}

function describe(value: unknown): string {
  if (value === undefined || value === "") return "empty";
  if (typeof value === "number") return String(value);
  return typeof value === "string" ? quoted(value) : "no number";
}

/** A case as one process measured it. It fails unless every value is a positive number. */
export function caseOf(name: string, values: readonly unknown[], scale: Scale): CaseResult {
  const samples = values.map((value) => numberOf(value) * scale.factor);
  const bad = samples.findIndex((sample) => !(sample > 0 && sample < Infinity));
  if (bad >= 0 || samples.length === 0) {
    return caseWithout(name, failed("no_time", `its figure is ${describe(values[bad])}`), scale);
  }
  return { name, observations: [{ samples }], failures: [], unit: scale.unit, higherIsBetter: scale.higherIsBetter };
}

/** Joins the cases of one process that share a name, as further samples. One failure fails the case. */
export function poolRepeats(cases: readonly CaseResult[]): CaseResult[] {
  return [...groupBy(cases, ({ name }) => name).values()].flatMap((repeats) => {
    const having = (status: string): CaseResult | undefined =>
      repeats.find(({ failures }) => failures[0]?.status === status);
    const without = having("failed") ?? having("skipped");
    if (without) return [without];
    const samples = repeats.flatMap(({ observations }) => observations.flatMap((item) => item.samples));
    return repeats.slice(0, 1).map((first) => ({ ...first, observations: [{ samples }] }));
  });
}

/** Keeps different cases that share a name apart: `name`, `name (2)` and so on. */
export function numberRepeats(cases: readonly CaseResult[]): CaseResult[] {
  const names = numberedNames(cases.map(({ name }) => name));
  return zip(cases, names).map(([item, name]) => {
    if (name === item.name) return item;
    const number = name.slice(item.name.length);
    return item.label === undefined ? { ...item, name } : { ...item, name, label: item.label + number };
  });
}
