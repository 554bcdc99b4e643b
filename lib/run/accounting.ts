import { type Cause, failure, type ProcessRecord, type Result } from "../core/process_record.ts";
import { usableSamples } from "../core/samples.ts";
import { listSome, quoted } from "../core/text.ts";
import type { RecordsByRound } from "./history.ts";
import { asKnownCases } from "./known_cases.ts";
import { casesOf, isUnlisted, type Task } from "./plan.ts";
import type { Answer } from "./protocol.ts";

type Account = Pick<ProcessRecord, "results" | "failure">;

/** What else is known of a task's work. */
export interface Context {
  reference: string | undefined;
  records: RecordsByRound;
}

/** Whatever a protocol says, no zero or negative figure is stored as a result. */
function vetted(result: Result): Result {
  if (result.status !== "ok" || usableSamples(result.samples, result.unit)) return result;
  const shown = result.samples.slice(0, 3).join(", ") || "nothing";
  return { ...result, ...failure("bad_time", `reported ${shown}, which is no measurement`) };
}

function withPlannedNames({ work }: Task<unknown>, results: readonly Result[]): Result[] {
  const planned = new Map(casesOf(work).map((item) => [item.id, item]));
  return results.map((result) => {
    const item = planned.get(result.case);
    return item ? { ...result, name: result.name ?? item.name, group: result.group ?? item.group } : result;
  });
}

/** The fields of a record that say which task it is of. */
export function placeInPlan(
  { work, job, round, repeat, comparisons }: Task<unknown>,
): Pick<ProcessRecord, "work" | "unlisted" | "sides" | "round" | "repeat" | "comparisons"> {
  const unlisted = isUnlisted(work) || undefined;
  return { work: work.id, unlisted, sides: job.sides, round, repeat: repeat || undefined, comparisons };
}

/** The results of a task that failed as a whole. */
export function failedResults(task: Task<unknown>, { cause, detail }: Cause): Result[] {
  const { work, job, cases = [], sidesByCase } = task;
  const ids = isUnlisted(work) ? [work.id] : cases;
  const results = job.sides.flatMap((side) => ids.map((id) => ({ case: id, side, ...failure(cause, detail) })));
  const wanted = results.filter((result) => sidesByCase?.get(result.case)?.includes(result.side) ?? true);
  return withPlannedNames(task, wanted);
}

/** The cases that a process of unlisted work must have: those of the reference, and those that its own side had. */
function expectedCases({ work, job, round, cases }: Task<unknown>, { reference, records }: Context): Result[] {
  // A lost case is recorded as failed, so each round passes it on to the next.
  const recent = [...records[round - 1] ?? [], ...records[round] ?? []].flatMap(({ results }) => results);
  const asked = cases && new Set(cases);
  const expected = new Map<string, Result>();
  for (const result of recent) {
    const isBinding = result.side === reference || job.sides.includes(result.side);
    const isCase = result.status === "ok" || (result.status === "failed" && result.case !== work.id);
    if (!isBinding || !isCase || asked?.has(result.case) === false) continue;
    if (expected.get(result.case)?.status !== "ok") expected.set(result.case, result);
  }
  return [...expected.values()];
}

function idsOf(results: readonly Result[]): Set<string> {
  return new Set(results.map((result) => result.case));
}

/** Names the cases that the reference never had, since one of them may be a lost one under a new name. */
function explainMissing(given: readonly Result[], expected: readonly Result[], context: Context): Cause {
  const ofReference = context.records[0]?.filter(({ sides }) => sides[0] === context.reference) ?? [];
  const known = idsOf([...expected, ...ofReference.flatMap(({ results }) => results)]);
  const names = given.filter((result) => !known.has(result.case)).map((result) => quoted(result.case));
  const hint = names.length > 0 ? `; it has ${listSome(names)}, which may be its new name` : "";
  return { cause: "missing", detail: `the output lacks this case${hint}` };
}

/** A program that has stopped printing its cases must not be judged by its wall time instead. Its failure is kept. */
function withoutWholeProcess({ results, failure }: Account, work: string): Account {
  const whole = results.find((result) => result.case === work);
  const ofWhole = whole?.status === "failed" ? { cause: whole.cause ?? "", detail: whole.detail ?? "" } : undefined;
  return { results: results.filter((result) => result !== whole), failure: failure ?? ofWhole };
}

/** A failed result on each of the job's sides, for a case that `model` shows it should have had. */
function lostResults({ job }: Task<unknown>, model: Result, { cause, detail }: Cause): Result[] {
  const { case: id, name, stem, keys, group, unit, higherIsBetter } = model;
  const facts = { name, stem, keys, group, unit, higherIsBetter };
  return job.sides.map((side) => ({ case: id, side, ...facts, ...failure(cause, detail) }));
}

/**
 * Whether this side has lost a case to the same cause before, and lacks that case again. A program that crashes at a
 * case goes on doing so after the schedule has given the case up, and that says nothing against its other cases.
 */
function isKnownFailure({ work, job }: Task<unknown>, answer: Account, { records }: Context): boolean {
  const given = idsOf(answer.results);
  const explains = ({ side, cause, case: id }: Result): boolean =>
    job.sides.includes(side) && cause === answer.failure?.cause && id !== work.id && !given.has(id);
  return records.some((ofRound) => ofRound?.some(({ results }) => results.some(explains)));
}

function accountForUnlisted(task: Task<unknown>, read: Account, context: Context): Account {
  const expected = expectedCases(task, context);
  const hasNamedCases = expected.length > 0 && !idsOf(expected).has(task.work.id);
  const answer = hasNamedCases ? withoutWholeProcess(read, task.work.id) : read;

  const given = idsOf(answer.results);
  const absent = expected.filter((result) => !given.has(result.case));
  const why = answer.failure ?? explainMissing(answer.results, expected, context);
  const results = [...answer.results, ...absent.flatMap((model) => lostResults(task, model, why))];
  if (!answer.failure) return { results };
  if (results.length === 0) return { results: failedResults(task, answer.failure) };

  // A lost case shows the failure, unless it is one that fails anyway. Otherwise all the process's cases are in doubt.
  const isShown = absent.some(({ status }) => status === "ok") || isKnownFailure(task, answer, context);
  return isShown ? { results } : { results, failure: answer.failure };
}

/** Completes what a protocol read from a process, so that no failure is left as a silent gap. */
export function accountFor(task: Task<unknown>, answer: Answer, context: Context): Account {
  const results = withPlannedNames(task, answer.results).map(vetted);
  if (isUnlisted(task.work)) {
    const known = asKnownCases(results, context.records, task);
    return accountForUnlisted(task, { results: known, failure: answer.failure }, context);
  }
  // Cases without a result get a new process, so each process must finish at least one on all its sides.
  // A divisible job's next process takes up the other sides, so there any result will do.
  const isAnswered = (id: string): boolean =>
    task.job.sides.every((side) => results.some((result) => result.case === id && result.side === side));
  const hasAdvanced = task.job.isDivisible ? results.length > 0 : task.cases?.some(isAnswered);
  if (hasAdvanced) return { results, failure: answer.failure };
  return { results: failedResults(task, answer.failure ?? { cause: "no_result", detail: "it gave no result" }) };
}
