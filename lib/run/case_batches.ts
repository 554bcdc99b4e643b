// The cases of a work, a few at a time, so that the schedule never holds all the rounds of 10,000 cases at once.
import { caseIdsOf, resultsFor } from "../core/packed_results.ts";
import type { ProcessRecord } from "../core/process_record.ts";
import type { CaseResult } from "../core/result_set.ts";
import { CaseGatherer } from "../results/journal/cases.ts";

const CASES_A_BATCH = 100;

/** For each side, its cases by their ids. */
export type CaseBatch = Map<string, CaseResult>[];

function gather(records: readonly ProcessRecord[], sides: readonly string[], ids?: ReadonlySet<string>): CaseBatch {
  const gatherer = new CaseGatherer();
  for (const record of records) gatherer.add(record, ids && resultsFor(record, ids));
  return sides.map((side) => new Map(gatherer.cases(side).map((result) => [result.id, result])));
}

/** The batches of one work's records. There is always one. */
export function* caseBatches(records: readonly ProcessRecord[], sides: readonly string[]): Generator<CaseBatch> {
  const all = new Set<string>();
  for (const record of records) for (const id of caseIdsOf(record)) all.add(id);
  if (all.size <= CASES_A_BATCH) return yield gather(records, sides);
  // A process that failed before it named a case has the work's id, and counts against the cases of every batch.
  const work = records[0]?.work ?? "";
  all.delete(work);
  const ids = [...all];
  for (let at = 0; at < ids.length; at += CASES_A_BATCH) {
    yield gather(records, sides, new Set([work, ...ids.slice(at, at + CASES_A_BATCH)]));
  }
}
