import type { CaseResult, Failure } from "../../core/result_set.ts";
import { printable } from "../../core/text.ts";
import { caseOf, caseWithout, failed, numberOf, skipped } from "./cases.ts";
import { type Input, unknownValue } from "./reader.ts";
import { MICROSECONDS, rate, type Scale } from "./scales.ts";

/** The out-of-place or the in-place half of a row of nccl-tests or rccl-tests. */
export interface Half {
  size: string;
  type: string;
  redop?: string;
  root?: string;
  place: "out-of-place" | "in-place";
  /** The figures by their names. Each has a list of samples. */
  figures: ReadonlyMap<string, readonly unknown[]>;
  failure?: Failure;
}

/** The failure that a count of wrong elements stands for. `N/A` and null mean that nothing was checked. */
export function failureOfWrongCount(count: unknown): Failure | undefined {
  if (count === undefined || count === null || count === "N/A" || numberOf(count) === 0) return undefined;
  return failed("wrong_result", `wrong elements: ${printable(String(count))}`);
}

/** A collective without an operation or a root shows `none` and -1, or in old versions nothing. */
function nameOf({ size, type, redop = "none", root = "-1", place }: Half): string {
  const parts = [`${size} B`, type, redop === "none" ? "" : redop, root === "-1" ? "" : `root=${root}`, place];
  return parts.filter(Boolean).join(" ");
}

function scaleOfFigure(name: string): Scale | undefined {
  if (/^(alg|bus)_?bw$/.test(name)) return rate("GB/s");
  return /^((cpu_?)?time|i_(min|max|p99)|times_us)$/.test(name) ? MICROSECONDS : undefined;
}

export function caseOfHalf(half: Half, input: Input): CaseResult {
  const choices = [...half.figures.keys()].filter(scaleOfFigure);
  const field = input.options.value ?? choices[0] ?? "time";
  const scale = scaleOfFigure(field);
  const values = half.figures.get(field);
  if (!scale || (!values && input.options.value !== undefined)) throw unknownValue(input, choices);
  const name = nameOf(half);
  if (half.failure) return caseWithout(name, half.failure, scale);
  if (scale.higherIsBetter && numberOf(values?.[0]) === 0) {
    return caseWithout(name, skipped("its bandwidth is too small to be printed"), scale);
  }
  return caseOf(name, values ?? [], scale);
}

/** The name shows the collective only where the output has several. Old versions do not say which it is. */
export function ofCollective(item: CaseResult, collective: string | undefined, all: readonly string[]): CaseResult {
  if (collective === undefined) return item;
  if (all.length === 1) return { ...item, settings: { collective } };
  return { ...item, name: `${collective} ${item.name}`, stem: item.name, keys: { collective } };
}
