import { groupBy } from "../../core/collections.ts";
import { UserError } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Spread } from "../../fft/bricks.ts";
import type { Problem } from "../../fft/problem.ts";
import { type Variant, variantsOf } from "../../fft/spreading.ts";
import type { Job, Work } from "../../run/plan.ts";
import type { PlannedTag } from "./dat_files.ts";
import type { BenchJob } from "./protocol.ts";

/** What a list of problems comes to. */
export interface Planned {
  cases: Work<BenchJob>[];
  tags: Map<string, PlannedTag>;
  /** The number of distinct problems of each tag. One of a scaling suite has several cases. */
  sizes: Map<string, number>;
}

/** The cases by tag, in order of first appearance. A problem that is listed twice runs once. */
export function planCases(
  problems: readonly Problem[],
  spread: Spread,
  jobsOf: (variant: Variant) => Job<BenchJob>[],
): Planned {
  const { cases, tags, sizes }: Planned = { cases: [], tags: new Map(), sizes: new Map() };
  for (const [group, listed] of groupBy(problems, ({ tag }) => tag)) {
    const tokens = new Map<string, string>();
    tags.set(group, { meta: { title: group, ...listed[0]!.meta }, tokens });
    for (const problem of listed) {
      const before = cases.length;
      for (const variant of variantsOf(problem, spread)) {
        const { name } = variant;
        const id = `${group}/${name}`;
        if (!tokens.has(id)) cases.push({ id, name, group, jobs: jobsOf(variant) });
        tokens.set(id, name);
      }
      if (cases.length > before) sizes.set(group, (sizes.get(group) ?? 0) + 1);
      if (cases.length > LIMITS.cases) {
        throw new UserError(`The run has more cases than the limit of ${LIMITS.cases}. Choose fewer problems.`);
      }
    }
  }
  return { cases, tags, sizes };
}

/** Each tag's `# key: value` lines, as the journal keeps them. */
export function metaByTag({ tags }: Planned): Record<string, PlannedTag["meta"]> {
  return Object.fromEntries([...tags].map(([tag, { meta }]) => [tag, meta]));
}
