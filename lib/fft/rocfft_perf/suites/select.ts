// Chooses the problems of a run: those of the named suites, or lengths that grow by a radix.
import { type Argument, inGroup, type Values } from "../../../cli/command.ts";
import { UserError } from "../../../core/errors.ts";
import { plural } from "../../../core/text.ts";
import { note } from "../../../system/terminal.ts";
import { hasFixedBatch, PRECISIONS, type Problem } from "../../problem.ts";
import { type Filter, passes, radixProblems } from "../../selection.ts";
import { SUITE_ARGUMENT } from "../flags.ts";
import { loadSuites } from "./load.ts";

/** The bounds of generated lengths, where none is given. */
const LEAST_LENGTH = 2;
const GREATEST_LENGTH = 1024;

const USUAL_PRECISIONS = ["single", "double"] as const;

function lengthFlag(short: string, name: string) {
  const [bound, fallback] = name.endsWith("min") ? ["least", LEAST_LENGTH] : ["greatest", GREATEST_LENGTH];
  const help = `the ${bound} length of ${name[0]} [${fallback}; any in a suite]`;
  return { flags: [`-${short}`, `--${name}`], type: "integer", min: 1, metavar: "N", help } as const satisfies Argument;
}

/** The flags that choose problems. */
export const SELECTION_ARGUMENTS = inGroup("choosing problems", {
  suites: SUITE_ARGUMENT,
  radix: { flags: ["-r", "--radix"], type: "integer", min: 2, metavar: "N", help: "the factor between lengths [2]" },
  xmin: lengthFlag("x", "xmin"),
  xmax: lengthFlag("X", "xmax"),
  ymin: lengthFlag("y", "ymin"),
  ymax: lengthFlag("Y", "ymax"),
  zmin: lengthFlag("z", "zmin"),
  zmax: lengthFlag("Z", "zmax"),
  nbatch: {
    flags: ["-b", "--nbatch"],
    type: "integer",
    min: 1,
    metavar: "N",
    help: "the batch size [1; or a suite's own]",
  },
  direction: {
    flags: ["-D", "--direction"],
    type: "integer",
    choices: [-1, 1],
    help: "only forward (-1) or backward (1)",
  },
  inplace: { flags: ["-I", "--inplace"], type: "switch", help: "only in-place transforms" },
  outplace: { flags: ["-O", "--outplace"], type: "switch", help: "only out-of-place transforms" },
  real: { flags: ["-R", "--real"], type: "switch", help: "only real transforms" },
  complex: { flags: ["-C", "--complex"], type: "switch", help: "only complex transforms" },
  precisions: {
    flags: ["-f", "--precision"],
    type: "text",
    choices: PRECISIONS,
    many: "repeat",
    help: "only these [single, double]",
  },
  dimensions: {
    flags: ["-d", "--dimension"],
    type: "integer",
    choices: [1, 2, 3],
    many: "repeat",
    help: "only these [1; any in a suite]",
  },
});

type SelectionOptions = Values<typeof SELECTION_ARGUMENTS>;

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
  if (batch === problem.batch || !hasFixedBatch(problem)) return { ...problem, batch };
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
  return narrow(await loadSuites(options.suites), filter, options);
}
