import { LIMITS } from "../../../core/limits.ts";
import { product } from "../../../core/numbers.ts";
import type { Job, Work } from "../../../run/plan.ts";
import type { FftCase } from "./cases.ts";
import type { BenchJob, ListJob, ProblemJob } from "./protocol.ts";

/** With this many small problems, starting a GPU's runtime no longer takes most of a process's time. */
const USUAL_LIST_LENGTH = 64;

/** A list ends once it has this many points, so that a kill loses little. That is about a second's work for a GPU. */
const MOST_POINTS = 2 ** 30;

/** What one trial adds to a bench's output at most: a time and a rate. */
const BYTES_PER_TRIAL = 32;

/** How many problems a process gets by default: so many that each of `workers` GPUs gets equally many lists. */
export function usualListLength(cases: number, workers: number): number {
  const listsPerWorker = Math.max(1, Math.ceil(cases / (workers * USUAL_LIST_LENGTH)));
  return Math.ceil(cases / (workers * listsPerWorker));
}

/** Cuts the cases into lists of at most `length`. */
function cutIntoLists(cases: readonly FftCase[], length: number): FftCase[][] {
  const lists: FftCase[][] = [];
  let list: FftCase[] = [];
  let points = 0;
  for (const item of cases) {
    const { transform } = item.problem;
    if (list.length === 0) lists.push(list);
    list.push(item);
    points += transform.batch * product(transform.length);
    if (list.length < length && points < MOST_POINTS) continue;
    list = [];
    points = 0;
  }
  return lists;
}

/** The runner keeps only so much of a process's output. */
function longestList(jobs: readonly Job<ListJob>[]): number {
  const trials = Math.max(...jobs.map(({ sides, data }) => sides.length * data.trials));
  return Math.max(1, Math.floor(LIMITS.outputBytes / 2 / (BYTES_PER_TRIAL * trials)));
}

/** The work in which each process times a list of up to `length` problems. */
export function workInLists(
  cases: readonly FftCase[],
  jobs: readonly Job<ListJob>[],
  length: number,
): Work<BenchJob>[] {
  return cutIntoLists(cases, Math.min(length, longestList(jobs))).map((list, index) => ({
    id: `list ${index + 1}`,
    cases: list.map(({ id, name, group }) => ({ id, name, group })),
    jobs,
  }));
}

/** The work in which each process times one problem. */
export function workOneByOne(
  cases: readonly FftCase[],
  jobs: readonly Job<Omit<ProblemJob, "transform">>[],
): Work<BenchJob>[] {
  return cases.map(({ id, name, group, problem }) => ({
    id,
    name,
    group,
    jobs: jobs.map(({ sides, data }) => ({ sides, data: { ...data, ...problem } })),
  }));
}
