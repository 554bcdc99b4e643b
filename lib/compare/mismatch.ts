// Figures of one case that do not mean the same on both sides.
import { type CaseResult, scaleOf } from "../core/result_set.ts";
import { specDifferences } from "./machines.ts";
import type { Mismatch, Sets } from "./types.ts";

function describeScales(reference: CaseResult, candidate: CaseResult, [before, after]: Sets): string | undefined {
  const first = scaleOf(reference, before);
  const second = scaleOf(candidate, after);
  if (first.unit !== second.unit) return `${first.unit} in ${before.label}, but ${second.unit} in ${after.label}`;
  if (first.higherIsBetter === second.higherIsBetter) return undefined;
  const [higher, lower] = first.higherIsBetter ? [before, after] : [after, before];
  return `higher is better in ${higher.label}, but lower in ${lower.label}`;
}

function describeTimings(reference: CaseResult, candidate: CaseResult, [before, after]: Sets): string | undefined {
  const first = reference.timing ?? before.timing;
  const second = candidate.timing ?? after.timing;
  if (first === undefined || second === undefined || first === second) return undefined;
  return `timed as ${first} in ${before.label}, but as ${second} in ${after.label}`;
}

function describeThreadedTimes({ name }: CaseResult, sets: Sets): string | undefined {
  if (!/\/threads:(?!1\b)/.test(name)) return undefined;
  if (!specDifferences(...sets).some((fact) => fact.name === "threaded times")) return undefined;
  return "only one side has Google Benchmark 1.9.0 or later, which stopped dividing a time by its threads";
}

/** Says how the sides' figures differ in meaning, if both have one and they do. */
export function findMismatch(
  reference: CaseResult,
  candidate: CaseResult,
  sets: Sets,
): { kind: Mismatch; note: string } | undefined {
  if (reference.observations.length === 0 || candidate.observations.length === 0) return undefined;
  const ofScales = describeScales(reference, candidate, sets);
  if (ofScales) return { kind: "unit", note: ofScales };
  const ofTimings = describeTimings(reference, candidate, sets) ?? describeThreadedTimes(reference, sets);
  return ofTimings ? { kind: "timing", note: ofTimings } : undefined;
}
