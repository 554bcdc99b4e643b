import { groupBy } from "../../../core/collections.ts";
import { UserError } from "../../../core/errors.ts";
import { LIMITS } from "../../../core/limits.ts";
import { product } from "../../../core/numbers.ts";
import type { Job, Work } from "../../../run/plan.ts";
import { type Spread, type SpreadProblem, spreadProblem } from "../../bricks.ts";
import type { Problem } from "../../problem.ts";
import type { Meta } from "../../results/dat.ts";
import type { BenchJob, ListJob, ProblemJob } from "./protocol.ts";

/** One problem on one number of devices. */
export interface FftCase {
  id: string;
  /** The token that the bench should print. */
  name: string;
  /** The tag. */
  group: string;
  problem: Omit<SpreadProblem, "name">;
}

export interface PlannedTag {
  meta: Meta;
  cases: readonly FftCase[];
  /** The number of distinct problems. One of a scaling suite has several cases. */
  problems: number;
}

/** What a list of problems comes to. */
export interface Planned {
  /** In order of first appearance. */
  tags: ReadonlyMap<string, PlannedTag>;
  cases: readonly FftCase[];
}

/** A problem that is listed twice runs once. */
function planTag(tag: string, listed: readonly Problem[], spread: Spread): PlannedTag {
  const cases = new Map<string, FftCase>();
  let problems = 0;
  for (const listedProblem of listed) {
    const before = cases.size;
    for (const { name, ...problem } of spreadProblem(listedProblem, spread)) {
      if (!cases.has(name)) cases.set(name, { id: `${tag}/${name}`, name, group: tag, problem });
    }
    if (cases.size > before) problems++;
  }
  return { meta: { title: tag, ...listed[0]?.meta }, cases: [...cases.values()], problems };
}

export function planCases(problems: readonly Problem[], spread: Spread): Planned {
  const tags = new Map<string, PlannedTag>();
  for (const [tag, listed] of groupBy(problems, (problem) => problem.tag)) tags.set(tag, planTag(tag, listed, spread));
  const cases = [...tags.values()].flatMap((tag) => tag.cases);
  if (cases.length > LIMITS.cases) {
    throw new UserError(`The run has more cases than the limit of ${LIMITS.cases}. Choose fewer problems.`);
  }
  return { tags, cases };
}

/** Each tag's `# key: value` lines, as the journal keeps them. */
export function metaByTag({ tags }: Planned): Record<string, Meta> {
  return Object.fromEntries([...tags].map(([tag, { meta }]) => [tag, meta]));
}

/** With this many small problems, starting a GPU's runtime no longer takes most of a process's time. */
const USUAL_LIST_LENGTH = 64;

/** A list ends once its trials have this many points in all. That is a few seconds' work, so a kill loses little. */
const MOST_POINTS = { gpu: 2e10, cpu: 5e8 };

/** What one trial adds to a bench's output at most: a time and a rate. */
const BYTES_PER_TRIAL = 32;

/** How many problems a process gets by default: so many that each of `workers` GPUs gets equally many lists. */
export function usualListLength(cases: number, workers: number): number {
  const listsPerWorker = Math.max(1, Math.ceil(cases / (workers * USUAL_LIST_LENGTH)));
  return Math.ceil(cases / (workers * listsPerWorker));
}

/** A list ends with the problem that takes it to either limit. */
function cutIntoLists(cases: readonly FftCase[], most: { length: number; points: number }): FftCase[][] {
  const lists: FftCase[][] = [];
  let list: FftCase[] = [];
  let points = 0;
  for (const item of cases) {
    const { transform } = item.problem;
    if (list.length === 0) lists.push(list);
    list.push(item);
    points += transform.batch * product(transform.length);
    if (list.length < most.length && points < most.points) continue;
    list = [];
    points = 0;
  }
  return lists;
}

/** Goes by the name. Missing a GPU library does no harm: its lists are only shorter than they could be. */
function namesGpuLibrary({ data: { bench, libraries } }: Job<ListJob>): boolean {
  return [...bench, ...libraries].some((word) => /(cu|hip)fft/.test(word));
}

/** The work in which each process times a list of up to `length` problems. */
export function workInLists(
  cases: readonly FftCase[],
  jobs: readonly Job<ListJob>[],
  length: number,
): Work<BenchJob>[] {
  const trials = Math.max(...jobs.map(({ sides, data }) => sides.length * data.trials));
  // The runner keeps only so much of a process's output.
  const printable = Math.floor(LIMITS.outputBytes / 2 / (BYTES_PER_TRIAL * trials));
  const points = MOST_POINTS[jobs.every(namesGpuLibrary) ? "gpu" : "cpu"] / trials;
  return cutIntoLists(cases, { length: Math.min(length, printable), points }).map((list, index) => ({
    id: `list ${index + 1}`,
    cases: list.map(({ id, name, group }) => ({ id, name, group })),
    jobs,
  }));
}

/** The work in which each process times one problem. */
export function workOneByOne(
  cases: readonly FftCase[],
  jobs: readonly Job<Omit<ProblemJob, "transform">>[],
  launcher?: readonly string[],
): Work<BenchJob>[] {
  return cases.map(({ id, name, group, problem }) => ({
    id,
    name,
    group,
    jobs: jobs.map(({ sides, data }) => ({ sides, data: { ...data, launcher, ...problem } })),
  }));
}
