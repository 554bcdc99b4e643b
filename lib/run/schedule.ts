// The schedule is a pure function of the plan and the records so far. Each work is decided from its own records alone,
// so a resumed run, and a Slurm worker that sees only its share, decide as the first run would have.
import { distinct, groupBy } from "../core/collections.ts";
import { type ProcessRecord, resultsOf } from "../core/process_record.ts";
import { hashText, seededRandom, shuffled } from "../core/random.ts";
import type { AutoRounds } from "../core/stopping_rule.ts";
import type { History, RecordsByRound } from "./history.ts";
import { type Due, findOpen } from "./open_cases.ts";
import { casesOf, isUnlisted, type Job, mostRounds, type Plan, type Task, type Work } from "./plan.ts";

/**
 * The jobs of a work in the order of one round. Each block of as many rounds as there are jobs rotates one shuffle, so
 * that every side takes every place equally often.
 */
export function jobsInOrder<Data>(work: Work<Data>, round: number, seed: number): readonly Job<Data>[] {
  const { id, jobs } = work;
  if (jobs.length < 2) return jobs;
  const block = Math.floor(round / jobs.length);
  // The reference goes first at the very start, since it shows which cases the other sides must have.
  const isFixed = block === 0 && isUnlisted(work);
  const order = isFixed ? jobs : shuffled(jobs, seededRandom(`${seed} ${block} ${id}`));
  const turn = round % jobs.length;
  return [...order.slice(turn), ...order.slice(0, turn)];
}

/** Shuffles the cases of a process anew for each round. Any two keep their order on every side, whichever others run. */
function casesInOrder(ids: readonly string[], round: number, seed: number): readonly string[] {
  if (ids.length < 2) return ids;
  const ranked = ids.map((id) => ({ id, rank: hashText(`${seed} ${round} ${id}`) }));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ id }) => id);
}

/** How often a disturbed round is run again. */
export const MOST_REPEATS = 2;

/** The records of the latest time that a round was run. */
function latestTry(records: readonly ProcessRecord[] = []): { repeat: number; records: readonly ProcessRecord[] } {
  const repeat = records.reduce((most, record) => Math.max(most, record.repeat ?? 0), 0);
  return { repeat, records: repeat === 0 ? records : records.filter((record) => record.repeat === repeat) };
}

function isDisturbed(records: readonly ProcessRecord[]): boolean {
  return records.some(({ disturbed }) => disturbed !== undefined);
}

function isLost(records: readonly ProcessRecord[]): boolean {
  return records.some(({ unfinished }) => unfinished);
}

/** As where a filter has left none. Further rounds would find none either. */
function hasNoCases(records: readonly ProcessRecord[] = []): boolean {
  return records.length > 0 && records.every(({ results, failure }) => results.length === 0 && !failure);
}

/** The latest answers of `findOpen` for each work's records. Each is asked for several times, and is slow to find. */
const remembered = new WeakMap<RecordsByRound, Map<number, { rule: AutoRounds; basis: number; due?: Due }>>();

function openIn(
  plan: Plan<unknown>,
  work: Work<unknown>,
  { rule, records, round }: { rule: AutoRounds; records: RecordsByRound; round: number },
): Due | undefined {
  const byRound = remembered.get(records) ?? new Map();
  remembered.set(records, byRound);
  // Records are only ever added, so an answer holds while their number does.
  const basis = records.slice(0, round).reduce((count, ofRound) => count + (ofRound?.length ?? 0), 0);
  const known = byRound.get(round);
  if (known?.rule === rule && known.basis === basis) return known.due;
  const due = findOpen(plan, work, { rule, records, round });
  byRound.set(round, { rule, basis, due });
  return due;
}

/** What a round has to run, or `undefined` if the work ends before it. The rounds before it must be complete. */
function dueIn(plan: Plan<unknown>, work: Work<unknown>, records: RecordsByRound, round: number): Due | undefined {
  const { rounds: rule } = plan;
  if (round >= mostRounds(rule)) return undefined;
  if (round === 0) return {};
  if (rule.kind === "fixed") return hasNoCases(records[0]) ? undefined : {};
  const before = records[round - 1] ?? [];
  const isOutOfTime = before.some(({ clockMs = 0 }) => clockMs >= (rule.maxTimeMs ?? Infinity));
  if (before.length === 0 || isLost(before) || isOutOfTime) return undefined;
  return openIn(plan, work, { rule, records, round });
}

/** The listed cases that lack a result on one of the job's sides. */
function casesLeft(job: Job<unknown>, wanted: readonly string[], done: readonly ProcessRecord[]): readonly string[] {
  if (done.length === 0) return wanted;
  const [only] = wanted;
  if (wanted.length === 1) {
    const hasResult = (side: string): boolean =>
      done.some(({ results }) => results.some((result) => result.case === only && result.side === side));
    return job.sides.every(hasResult) ? [] : wanted;
  }
  const results = done.flatMap((record) => record.results);
  const bySide = job.sides.map((side) => new Set(results.filter((r) => r.side === side).map((r) => r.case)));
  return wanted.filter((id) => bySide.some((ids) => !ids.has(id)));
}

/** One time that a round is run. `done` has the records of that time so far. */
interface Attempt {
  round: number;
  repeat: number;
  due: Due;
  done: readonly ProcessRecord[];
}

/** For a divisible job: the wanted cases that have due sides without a result, and those sides. */
function sidesLeft(job: Job<unknown>, wanted: readonly string[], { due, done }: Attempt): Map<string, string[]> {
  const results = groupBy(resultsOf(done), (result) => result.case);
  return new Map(wanted.flatMap((id) => {
    const answered = new Set(results.get(id)?.map(({ side }) => side));
    const left = (due.sidesByCase?.get(id) ?? job.sides).filter((side) => !answered.has(side));
    return left.length > 0 ? [[id, left]] : [];
  }));
}

/** The processes that an attempt still needs, in order. */
function tasksLeft<Data>(plan: Plan<Data>, work: Work<Data>, records: RecordsByRound, attempt: Attempt): Task<Data>[] {
  const { round, repeat, done, due: { cases, sides, comparisons } } = attempt;
  const isDue = (job: Job<Data>): boolean => !sides || job.sides.some((side) => sides.has(side));
  const hasRun = (side: string): boolean => done.some((record) => record.sides.includes(side));
  const wanted = isUnlisted(work) ? undefined : cases ?? casesOf(work).map(({ id }) => id);
  const leftOf = (job: Job<Data>, ids: readonly string[]): readonly string[] =>
    job.isDivisible ? [...sidesLeft(job, ids, attempt).keys()] : casesLeft(job, ids, done);
  const isDone = (job: Job<Data>): boolean => wanted ? leftOf(job, wanted).length === 0 : job.sides.every(hasRun);
  const due = work.jobs.filter(isDue);
  // A resumed run asks this of every round that it has finished.
  if (due.every(isDone)) return [];
  // Only the sides that still run take turns, or two that are left of 500 would keep one order for many rounds.
  return jobsInOrder({ ...work, jobs: due }, round, plan.seed).filter((job) => !isDone(job)).map((job) => {
    const before = records[round - 1]?.findLast((record) => record.sides[0] === job.sides[0]);
    const left = wanted ? casesInOrder(leftOf(job, wanted), round, plan.seed) : cases;
    const task = { work, job, round, repeat, before, comparisons, cases: left };
    return job.isDivisible && left ? { ...task, sidesByCase: sidesLeft(job, left, attempt) } : task;
  });
}

/** Unlisted work needs one process of each side, whichever cases are open. */
function hasRunEverySide(work: Work<unknown>, done: readonly ProcessRecord[]): boolean {
  if (!isUnlisted(work)) return false;
  const ran = new Set(done.flatMap(({ sides }) => sides));
  return work.jobs.every(({ sides }) => sides.every((side) => ran.has(side)));
}

/**
 * The processes that one round of a work still needs, in order. The rounds before it must be complete. Ask again once
 * they have run: a crash may leave cases for a new process, and a disturbed round is run again on all sides.
 */
export function tasksInRound<Data>(
  plan: Plan<Data>,
  work: Work<Data>,
  records: RecordsByRound,
  round: number,
): Task<Data>[] {
  const { repeat, records: done } = latestTry(records[round]);
  // A resumed run passes here for every round that it has finished, and what was due in each is slow to find.
  if (hasRunEverySide(work, done) && !isDisturbed(done)) return [];
  const due = dueIn(plan, work, records, round);
  if (!due) return [];
  const left = tasksLeft(plan, work, records, { round, repeat, due, done });
  if (left.length > 0 || !isDisturbed(done) || isLost(done)) return left;
  // A disturbance that outlasted the repeats of the round before will not pass soon.
  const lasts = isDisturbed(latestTry(records[round - 1]).records);
  if (lasts || repeat >= MOST_REPEATS) return [];
  return tasksLeft(plan, work, records, { round, repeat: repeat + 1, due, done: [] });
}

/**
 * The process that takes the place of a failed one, unless another has done so. Retries can settle a work in fewer
 * rounds than before, and a failure in a round beyond its new end would otherwise stand for ever.
 */
export function tasksToRetry<Data>(
  plan: Plan<Data>,
  work: Work<Data>,
  records: RecordsByRound,
  { round, repeat = 0, sides, comparisons, results }: ProcessRecord,
): Task<Data>[] {
  const latest = latestTry(records[round]);
  if (latest.repeat > repeat) return [];
  const due = { sides: new Set(sides), cases: distinct(results.map((result) => result.case)), comparisons };
  return tasksLeft(plan, work, records, { round, repeat, due, done: latest.repeat === repeat ? latest.records : [] });
}

/** Whether a work ends before a round, given that the round needs no more tasks. */
export function endsBefore(plan: Plan<unknown>, records: RecordsByRound, round: number): boolean {
  return round >= mostRounds(plan.rounds) || records[round] === undefined;
}

/** The next processes of a work: those of its earliest incomplete round from `first` on. None means that it is done. */
export function nextTasks<Data>(plan: Plan<Data>, work: Work<Data>, records: RecordsByRound, first = 0): Task<Data>[] {
  for (let round = first;; round++) {
    const tasks = tasksInRound(plan, work, records, round);
    if (tasks.length > 0 || endsBefore(plan, records, round)) return tasks;
  }
}

/** Every process that a work is sure to need: with fixed rounds those of all rounds, and otherwise the next. */
export function knownTasks<Data>(plan: Plan<Data>, work: Work<Data>, records: RecordsByRound): Task<Data>[] {
  if (plan.rounds.kind !== "fixed") return nextTasks(plan, work, records);
  return Array.from({ length: plan.rounds.count }, (_, round) => tasksInRound(plan, work, records, round)).flat();
}

/** The retries that a work still needs, but for those among the `known` tasks. */
export function retriesLeft<Data>(
  plan: Plan<Data>,
  work: Work<Data>,
  history: History,
  known: readonly Task<Data>[] = [],
): Task<Data>[] {
  const failures = history.toRetry.get(work.id) ?? [];
  const tasks = failures.flatMap((failed) => tasksToRetry(plan, work, history.of(work.id), failed));
  return tasks.filter(({ job, round }) => !known.some((task) => task.job === job && task.round === round));
}

export function hasTasks<Data>(plan: Plan<Data>, work: Work<Data>, history: History): boolean {
  return nextTasks(plan, work, history.of(work.id)).length > 0 || retriesLeft(plan, work, history).length > 0;
}
