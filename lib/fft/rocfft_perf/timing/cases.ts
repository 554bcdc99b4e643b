import { groupBy } from "../../../core/collections.ts";
import { UserError } from "../../../core/errors.ts";
import { LIMITS } from "../../../core/limits.ts";
import type { Spread } from "../../bricks.ts";
import type { Problem } from "../../problem.ts";
import type { Meta } from "../../results/dat.ts";
import { type SpreadProblem, spreadProblem } from "../../spreading.ts";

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
