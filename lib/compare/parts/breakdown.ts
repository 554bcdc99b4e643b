// Breaks the change of a total down into those of its parts, so that the figures add up.
import { distinct, groupBy, zip } from "../../core/collections.ts";
import { labelKernels } from "../../core/kernel_names/labels.ts";
import { lastingName } from "../../core/kernel_names/lasting.ts";
import { sum } from "../../core/numbers.ts";
import { launchesOf, msOf, timesForEach } from "../../core/parts.ts";
import type { Part } from "../../core/process_record.ts";
import type { CaseResult, Observation } from "../../core/result_set.ts";
import { listSome, numberedNames, plural } from "../../core/text.ts";
import { median } from "../../stats/summary.ts";
import { summariseSide } from "../evidence.ts";
import { SAME_WITHIN, TRIM } from "../limits.ts";
import {
  type Breakdown,
  type CaseComparison,
  isChange,
  type MeasuredSide,
  type PartChange,
  type PartComparison,
  type Settings,
} from "../types.ts";
import { pairParts, type PartPair } from "./matching.ts";

const LABEL_LETTERS = 76;
const NO_OPERATOR = "(no operator)";
/** On an H200, short kernels that an edit did not touch moved by up to 0.13 µs, in every process. */
const NEIGHBOURS_MS = 0.0002;

/** Compares two lists of the same cases. */
export type Judge = (reference: CaseResult[], candidate: CaseResult[]) => readonly CaseComparison[];

/** Gives a function for the time of some parts in a side's typical process. Over all parts it sums to the side's figure. */
function typicalTimer({ result, observations, centre }: MeasuredSide): (own: readonly Observation[]) => number {
  const msIn = ({ parts = [] }: Observation): number => msOf(parts);
  const aside = Math.min(Math.ceil(TRIM * observations.length), (observations.length - 1) >> 1);
  const middle = observations.toSorted((a, b) => msIn(a) - msIn(b)).slice(aside, observations.length - aside);
  const isTypical = result.observations.map((one) => middle.includes(one));
  const scale = centre / sum(middle.map(msIn));
  return (own) => scale * sum(own.filter((_, i) => isTypical[i]).map(msIn));
}

function launchesIn(side: readonly Observation[]): number[] {
  return side.map(({ parts = [] }) => launchesOf(parts));
}

function changeOf(sides: PartPair["sides"]): PartChange | undefined {
  const [before = [], after = []] = sides.map(launchesIn);
  // Counts that vary between processes have changed only if they do not overlap.
  if (Math.min(...after) > Math.max(...before)) return sum(before) === 0 ? "new" : "more";
  if (Math.max(...after) < Math.min(...before)) return sum(after) === 0 ? "gone" : "fewer";
  return undefined;
}

function describeRegisters(sides: PartPair["sides"]): string | undefined {
  const [before, after] = sides.map((side) =>
    distinct(side.flatMap(({ parts = [] }) => parts.map(({ registers }) => registers))).sort().join(" or ")
  );
  return before && after && before !== after ? `${before} to ${after} registers` : undefined;
}

function sizeKey({ name, size }: PartPair): string {
  return size === undefined ? "" : ` ${/^Mem(cpy|set)\b/.test(name) ? "bytes" : "threads"}≤${size}`;
}

function byOperator(reference: MeasuredSide, candidate: MeasuredSide): Breakdown["operators"] {
  const nameOf = ({ operator = NO_OPERATOR }: Part): string => operator.replace(/^\S+/, lastingName);
  const [before, after] = [reference, candidate].map((side) => {
    const { observations } = side.result;
    const grouped = observations.map(({ parts = [] }) => groupBy(parts, nameOf));
    const timer = typicalTimer(side);
    const names = distinct(grouped.flatMap((ofProcess) => [...ofProcess.keys()]));
    return new Map(names.map((name) => {
      return [name, timer(zip(observations, grouped).map(([one, own]) => ({ ...one, parts: own.get(name) })))];
    }));
  });
  if (!before || !after || [before, after].some((times) => times.size === 1 && times.has(NO_OPERATOR))) return [];
  return distinct([...before.keys(), ...after.keys()]).map((name) => {
    const ms = [before.get(name) ?? 0, after.get(name) ?? 0] as const;
    return { name, ms, addedMs: ms[1] - ms[0] };
  }).sort(largestFirst);
}

function largestFirst(a: { addedMs: number }, b: { addedMs: number }): number {
  return Math.abs(b.addedMs) - Math.abs(a.addedMs);
}

/** Fewer launches that each do more are not slower, unless they take longer together too. The same goes the other way. */
function isRegrouped({ verdict, change, ms: [before, after] }: PartComparison): boolean {
  if (verdict === "slower") return change === "fewer" && after <= before * (1 + SAME_WITHIN);
  return verdict === "faster" && change === "more" && before <= after * (1 + SAME_WITHIN);
}

/** The mean time of a side's shortest launches, of which as many are taken from a process as `other` has. */
function meanOfShortest(side: readonly Observation[], other: readonly Observation[]): number {
  const wanted = median(launchesIn(other)) * side.length;
  const all = side.flatMap(({ parts = [] }) => parts.filter(({ launches }) => launches > 0));
  let [left, ms] = [wanted, 0];
  for (const part of all.sort((a, b) => a.ms / a.launches - b.ms / b.launches)) {
    const taken = Math.min(left, part.launches);
    ms += part.ms * taken / part.launches;
    left -= taken;
  }
  return ms / wanted;
}

/** Further launches of a longer kind raise the mean, though none is slower. The same goes the other way. */
function isRemixed(
  { verdict, change, reference, candidate }: PartComparison,
  [before, after]: PartPair["sides"],
): boolean {
  const isWithin = (ms: number, centre = NaN): boolean => ms <= centre * (1 + SAME_WITHIN);
  if (verdict === "slower") return change === "more" && isWithin(meanOfShortest(after, before), reference?.centre);
  return verdict === "faster" && change === "fewer" && isWithin(meanOfShortest(before, after), candidate?.centre);
}

/** What runs before a kernel moves its time a little. The total still counts that. */
function isSlight({ verdict, reference, candidate }: PartComparison): boolean {
  return isChange(verdict) && Math.abs((candidate?.centre ?? NaN) - (reference?.centre ?? NaN)) < NEIGHBOURS_MS;
}

/** Each part's verdict is on the time of one launch. */
export function breakDown(
  total: { reference: MeasuredSide; candidate: MeasuredSide },
  settings: Settings,
  judge: Judge,
): Breakdown {
  const { reference, candidate } = total;
  const pairs = pairParts([reference.result.observations, candidate.result.observations]);
  const labels = labelKernels(pairs.map(({ name }) => name), LABEL_LETTERS);
  const names = numberedNames(pairs.map((pair) => pair.name + sizeKey(pair)));
  const comparisons = candidate.result.comparisons && candidate.result.comparisons * pairs.length;
  const results = zip(pairs, names).map(([{ sides }, name]) =>
    sides.map((side): CaseResult | undefined => {
      const observations = timesForEach(side);
      const calls = median(launchesIn(side));
      return observations.length > 0 ? { name, observations, failures: [], calls, comparisons, unit: "ms" } : undefined;
    })
  );
  const onBoth = results.flatMap(([before, after]) => before && after ? { before, after } : []);
  const judged = judge(onBoth.map(({ before }) => before), onBoth.map(({ after }) => after));
  const byName = new Map(judged.map((item) => [item.name, item]));
  const timeBefore = typicalTimer(reference);
  const timeAfter = typicalTimer(candidate);

  const parts = zip(pairs, names).map(([pair, name], i): PartComparison => {
    const [before, after] = (results[i] ?? []).map((result) => result && summariseSide(result, settings));
    const alone = { name, verdict: "unmatched", nowFails: false, reference: before, candidate: after } as const;
    const item: Omit<CaseComparison, "label"> = byName.get(name) ?? { ...alone, unit: "ms", higherIsBetter: false };
    const ms = [timeBefore(pair.sides[0]), timeAfter(pair.sides[1])] as const;
    const code = candidate.result.codeOfParts?.get(pair.name);
    const isTold = code && (code.differs || isChange(item.verdict));
    const note = [item.note, isTold ? code.text : describeRegisters(pair.sides)].filter(Boolean).join("; ") ||
      undefined;
    const label = (labels.get(pair.name) ?? name) + sizeKey(pair);
    const part = { ...item, label, note, ms, addedMs: ms[1] - ms[0], change: changeOf(pair.sides) };
    if (isRegrouped(part) || isRemixed(part, pair.sides)) return { ...part, verdict: "unmatched" };
    return isSlight(part) ? { ...part, verdict: "inconclusive" } : part;
  });
  return { parts: parts.sort(largestFirst), operators: byOperator(reference, candidate) };
}

/** A warning if a side's processes did not all launch the same, as with autotuning. */
export function describeUnsteady({ observations }: CaseResult, side: string): string | undefined {
  const pairs = observations[0]?.parts ? pairParts([observations, observations]) : [];
  const names = distinct(
    pairs.filter(({ sides }) => distinct(launchesIn(sides[0])).length > 1).map(({ name }) => name),
  );
  if (names.length === 0) return undefined;
  const labels = [...labelKernels(names, LABEL_LETTERS).values()];
  return `The launches of ${plural(names.length, "kernel")} differ between the processes of ${side} ` +
    `(${listSome(labels, 2)}), as with autotuning. Profile only the steady part, as with --profile-range.`;
}
