import type { Argument, Arguments, Values } from "../../cli/command.ts";
import { UserError } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import { type Filter, passes } from "../../fft/filter.ts";
import { hasOwnLayout, PRECISIONS, type Problem } from "../../fft/problem.ts";
import { radixProblems } from "../../fft/radix.ts";
import { note } from "../../system/terminal.ts";

function lengthFlag(short: string, name: string, fallback: number) {
  const help = `the ${name.endsWith("min") ? "least" : "greatest"} length of ${name[0]} [${fallback}; any in a suite]`;
  return { flags: [`-${short}`, `--${name}`], type: "integer", min: 1, metavar: "N", help } as const satisfies Argument;
}

const LEAST = 2;
const GREATEST = 1024;

export const SUITE_ARGUMENT = {
  flags: ["-S", "--suite"],
  type: "text",
  many: "repeat",
  metavar: "SUITE",
  help: "a name from `rocfft_perf suites`, or FILE:NAME for YAML, TypeScript, Python or a list of tokens",
} as const satisfies Argument;

/** The flags that choose problems. */
export const SELECTION_ARGUMENTS = {
  suites: SUITE_ARGUMENT,
  radix: { flags: ["-r", "--radix"], type: "integer", min: 2, metavar: "N", help: "the factor between lengths [2]" },
  xmin: lengthFlag("x", "xmin", LEAST),
  xmax: lengthFlag("X", "xmax", GREATEST),
  ymin: lengthFlag("y", "ymin", LEAST),
  ymax: lengthFlag("Y", "ymax", GREATEST),
  zmin: lengthFlag("z", "zmin", LEAST),
  zmax: lengthFlag("Z", "zmax", GREATEST),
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
} as const satisfies Arguments;

export type SelectionFlags = Values<typeof SELECTION_ARGUMENTS>;

const USUAL_PRECISIONS = ["single", "double"] as const;

function filterOf(flags: SelectionFlags): Filter {
  return {
    direction: flags.direction,
    inplace: flags.outplace ? false : flags.inplace || undefined,
    real: flags.complex ? false : flags.real || undefined,
    precisions: flags.precisions.length > 0 ? PRECISIONS.filter((item) => flags.precisions.includes(item)) : undefined,
    dimensions: flags.dimensions.length > 0 ? [...new Set(flags.dimensions)] : undefined,
    ranges: [[flags.xmin, flags.xmax], [flags.ymin, flags.ymax], [flags.zmin, flags.zmax]],
  };
}

function generate(flags: SelectionFlags, filter: Filter): Iterable<Problem> {
  const { precisions = USUAL_PRECISIONS, dimensions = [1], ranges: given = [] } = filter;
  const idle = given.findIndex((range, axis) => axis >= Math.max(...dimensions) && range.some(Boolean));
  if (idle >= 0) {
    throw new UserError(`${"xyz"[idle]} is an axis of ${idle + 1}D problems, and there are none. Add -d ${idle + 1}.`);
  }
  const ranges = given.map(([min = LEAST, max = GREATEST]) => [min, max] as const);
  return radixProblems({ radix: flags.radix ?? 2, batch: flags.nbatch ?? 1, ranges, dimensions, precisions });
}

function withBatch(problem: Problem, batch: number): Problem {
  if (batch === problem.batch || (!hasOwnLayout(problem) && problem.token === undefined)) return { ...problem, batch };
  throw new UserError(`-b cannot change the batch of ${problem.tag}, whose layout depends on it. Leave out -b.`);
}

function* narrow(problems: Iterable<Problem>, filter: Filter, { suites, nbatch }: SelectionFlags): Generator<Problem> {
  let kept = 0;
  let half = 0;
  for (const problem of problems) {
    if (!passes(problem, filter)) continue;
    // A Python suite may rely on the original, which drops half precision unless it is asked for.
    if (problem.precision === "half" && problem.record && !filter.precisions) half++;
    else {
      kept++;
      yield nbatch === undefined ? problem : withBatch(problem, nbatch);
    }
  }
  if (half > 0) note(`Leaving out ${plural(half, "problem")} in half precision. Ask for it with -f half.`);
  if (kept > 0) return;
  const advice = suites.length > 0
    ? `None of ${suites.join(", ")} passes the filters: check -f, -d, -D, -I, -O, -R, -C and -x to -Z`
    : "Check that each least length (-x, -y, -z) is at most the greatest (-X, -Y, -Z)";
  throw new UserError(`No problem is selected. ${advice}.`);
}

/** The problems that the flags choose, in the original's order. Reading them to the end throws if there was none. */
export async function selectProblems(flags: SelectionFlags): Promise<Generator<Problem>> {
  const filter = filterOf(flags);
  const { suites, radix } = flags;
  if (suites.length === 0) return narrow(generate(flags, filter), filter, flags);
  if (radix !== undefined) throw new UserError("--radix makes lengths, and a suite has its own. Give one of them.");
  return narrow(await (await import("./suite_files.ts")).loadSuites(suites), filter, flags);
}
