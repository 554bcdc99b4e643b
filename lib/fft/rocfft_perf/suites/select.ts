// Chooses the problems of a run: those of the named suites, or lengths that grow by a radix.
import { UserError } from "../../../core/errors.ts";
import { plural } from "../../../core/text.ts";
import { note } from "../../../system/terminal.ts";
import { type Filter, passes } from "../../filter.ts";
import { hasOwnLayout, PRECISIONS, type Problem } from "../../problem.ts";
import { radixProblems } from "../../radix.ts";

/** The bounds of generated lengths, where none is given. */
export const LEAST_LENGTH = 2;
export const GREATEST_LENGTH = 1024;

const USUAL_PRECISIONS = ["single", "double"] as const;

/** Which problems to run. A field that is absent, false or empty narrows nothing. */
export interface SelectionOptions {
  /** What `-S` names. With none, lengths grow by `radix`. */
  suites: readonly string[];
  radix?: number;
  xmin?: number;
  xmax?: number;
  ymin?: number;
  ymax?: number;
  zmin?: number;
  zmax?: number;
  nbatch?: number;
  direction?: Problem["direction"];
  inplace: boolean;
  outplace: boolean;
  real: boolean;
  complex: boolean;
  precisions: readonly Problem["precision"][];
  dimensions: readonly number[];
}

/** What a pair of opposite switches asks for. As in the original, `no` wins when both are given. */
function choiceOf(yes: boolean, no: boolean): boolean | undefined {
  if (no) return false;
  return yes ? true : undefined;
}

function filterOf(options: SelectionOptions): Filter {
  const precisions = PRECISIONS.filter((precision) => options.precisions.includes(precision));
  const dimensions = [...new Set(options.dimensions)];
  return {
    direction: options.direction,
    inplace: choiceOf(options.inplace, options.outplace),
    real: choiceOf(options.real, options.complex),
    precisions: precisions.length > 0 ? precisions : undefined,
    dimensions: dimensions.length > 0 ? dimensions : undefined,
    ranges: [[options.xmin, options.xmax], [options.ymin, options.ymax], [options.zmin, options.zmax]],
  };
}

function generateProblems(options: SelectionOptions, filter: Filter): Iterable<Problem> {
  const { precisions = USUAL_PRECISIONS, dimensions = [1], ranges: givenRanges = [] } = filter;
  const axesInUse = Math.max(...dimensions);
  const unusedAxis = givenRanges.findIndex((range, axis) => axis >= axesInUse && range.some(Boolean));
  if (unusedAxis >= 0) {
    const needed = unusedAxis + 1;
    throw new UserError(
      `${"xyz"[unusedAxis]} is an axis of ${needed}D problems, and there are none. Add -d ${needed}.`,
    );
  }
  const ranges = givenRanges.map(([min = LEAST_LENGTH, max = GREATEST_LENGTH]) => [min, max] as const);
  return radixProblems({ radix: options.radix ?? 2, batch: options.nbatch ?? 1, ranges, dimensions, precisions });
}

function withBatch(problem: Problem, batch: number): Problem {
  const layoutIsFixed = hasOwnLayout(problem) || problem.token !== undefined;
  if (batch === problem.batch || !layoutIsFixed) return { ...problem, batch };
  throw new UserError(`-b cannot change the batch of ${problem.tag}, whose layout depends on it. Leave out -b.`);
}

function nothingSelected(suites: readonly string[]): UserError {
  const advice = suites.length > 0
    ? `None of ${suites.join(", ")} passes the filters: check -f, -d, -D, -I, -O, -R, -C and -x to -Z`
    : "Check that each least length (-x, -y, -z) is at most the greatest (-X, -Y, -Z)";
  return new UserError(`No problem is selected. ${advice}.`);
}

function* narrow(problems: Iterable<Problem>, filter: Filter, options: SelectionOptions): Generator<Problem> {
  const { suites, nbatch } = options;
  let kept = 0;
  let halvesLeftOut = 0;
  for (const problem of problems) {
    if (!passes(problem, filter)) continue;
    // A Python suite may rely on the original, which drops half precision unless it is asked for.
    const isFromPython = problem.record !== undefined;
    if (isFromPython && problem.precision === "half" && filter.precisions === undefined) {
      halvesLeftOut++;
      continue;
    }
    kept++;
    yield nbatch === undefined ? problem : withBatch(problem, nbatch);
  }
  if (halvesLeftOut > 0) {
    note(`Leaving out ${plural(halvesLeftOut, "problem")} in half precision. Ask for it with -f half.`);
  }
  if (kept === 0) throw nothingSelected(suites);
}

/** The chosen problems, in the original's order. Reading them to the end throws if there was none. */
export async function selectProblems(options: SelectionOptions): Promise<Generator<Problem>> {
  const filter = filterOf(options);
  if (options.suites.length === 0) return narrow(generateProblems(options, filter), filter, options);
  if (options.radix !== undefined) {
    throw new UserError("--radix makes lengths, and a suite has its own. Give one of them.");
  }
  const { loadSuites } = await import("./load.ts");
  return narrow(await loadSuites(options.suites), filter, options);
}
