// A program names its own cases, and two sides, or two versions of wavekit, may name one case differently. The first
// process that has a case gives it its id and its unit, so that the schedule and the judges need only compare ids.
import { type CaseName, formatKeys } from "../core/case_keys.ts";
import { isNamedAlike, matchCases } from "../core/case_matching.ts";
import { groupBy } from "../core/collections.ts";
import { factorInto } from "../core/figures.ts";
import type { Result } from "../core/process_record.ts";
import { matchEchoes } from "../core/sweep/echoes.ts";
import type { RecordsByRound } from "./history.ts";
import type { Task } from "./plan.ts";

type Named = Result & CaseName;

function isNamed(result: Result): result is Named {
  return result.name !== undefined;
}

/** One result for each case of the first round and of the latest two. One with a figure, if there is any. */
function knownCases(records: RecordsByRound, round: number): Map<string, Named> {
  const known = new Map<string, Named>();
  for (const { work, results } of [0, round - 1, round].flatMap((index) => records[index] ?? [])) {
    for (const result of results) {
      if (!isNamed(result) || known.get(result.case)?.status === "ok") continue;
      if (result.case !== work || result.status === "ok") known.set(result.case, result);
    }
  }
  return known;
}

function inUnitOf(model: Result, result: Result): Result {
  if (model.status !== "ok" || model.unit === result.unit) return result;
  const factor = factorInto(result, model);
  if (factor === undefined) return result;
  const samples = result.samples.map((value) => value * factor);
  return { ...result, samples, unit: model.unit, step: result.step && result.step * factor, printedUnit: undefined };
}

/** The known case of each result that differs from it only in repeating its own side's `--param` values. */
function echoedCases(
  results: readonly Named[],
  known: Iterable<Named>,
  { work, job }: Task<unknown>,
): Map<Named, Named> {
  const ours = { cases: results, values: job.values ?? {} };
  if (Object.keys(ours.values).length === 0) return new Map();
  return new Map([...groupBy([...known], ({ side }) => side)].flatMap(([side, cases]) => {
    const values = work.jobs.find(({ sides }) => sides.includes(side))?.values ?? {};
    return [...matchEchoes(ours, { cases, values })];
  }));
}

/** The results of one process of unlisted work, with the ids and units that their cases already have. */
export function asKnownCases(results: readonly Result[], records: RecordsByRound, task: Task<unknown>): Result[] {
  const known = knownCases(records, task.round);
  function modelById(result: Result): Named | undefined {
    const model = known.get(result.case);
    return model && (!isNamed(result) || isNamedAlike(model, result)) ? model : undefined;
  }
  const strangers = results.filter((result) => !modelById(result)).filter(isNamed);
  const taken = new Set(strangers.length > 0 ? results.map(modelById) : []);
  const free = strangers.length > 0 ? [...known.values()].filter((model) => !taken.has(model)) : [];
  const partners: Map<Result, Named> = matchCases(strangers, free);
  if (partners.size < strangers.length) {
    for (const model of partners.values()) taken.add(model);
    for (const [result, model] of echoedCases(results.filter(isNamed), known.values(), task)) {
      if (!partners.has(result) && !taken.has(model)) partners.set(result, model);
    }
  }
  return results.map((result) => {
    const model = modelById(result) ?? partners.get(result);
    if (model) return inUnitOf(model, model.case === result.case ? result : { ...result, case: model.case });
    // Another problem has this name, and only keys that the name leaves out tell them apart.
    const isTaken = known.has(result.case);
    return isTaken ? { ...result, case: `${result.case} ${formatKeys(Object.entries(result.keys ?? {}))}` } : result;
  });
}
