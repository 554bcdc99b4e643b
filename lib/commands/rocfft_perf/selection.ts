import type { Argument, Arguments, Values } from "../../cli/command.ts";
import { UserError } from "../../core/errors.ts";
import { passes } from "../../fft/filter.ts";
import { PRECISIONS, type Problem } from "../../fft/problem.ts";
import { radixProblems } from "../../fft/radix.ts";

function lengthFlag(short: string, name: string, fallback: number) {
  const help = `the ${name.endsWith("min") ? "least" : "greatest"} length of ${name[0]} [${fallback}]`;
  return { flags: [`-${short}`, `--${name}`], type: "integer", min: 1, metavar: "N", help } as const satisfies Argument;
}

const LEAST = 2, GREATEST = 1024;

/** The flags that choose problems. */
export const SELECTION_ARGUMENTS = {
  radix: { flags: ["-r", "--radix"], type: "integer", min: 2, metavar: "N", help: "the factor between lengths [2]" },
  xmin: lengthFlag("x", "xmin", LEAST),
  xmax: lengthFlag("X", "xmax", GREATEST),
  ymin: lengthFlag("y", "ymin", LEAST),
  ymax: lengthFlag("Y", "ymax", GREATEST),
  zmin: lengthFlag("z", "zmin", LEAST),
  zmax: lengthFlag("Z", "zmax", GREATEST),
  nbatch: { flags: ["-b", "--nbatch"], type: "integer", min: 1, metavar: "N", help: "the batch size [1]" },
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

/** The problems that the flags choose, in the original's order. None is an error. */
export function selectProblems(flags: SelectionFlags): Problem[] {
  const wanted = flags.precisions.length > 0 ? flags.precisions : ["single", "double"];
  const precisions = PRECISIONS.filter((precision) => wanted.includes(precision));
  const dimensions = flags.dimensions.length > 0 ? [...new Set(flags.dimensions)] : [1];
  const ranges = ([[flags.xmin, flags.xmax], [flags.ymin, flags.ymax], [flags.zmin, flags.zmax]] as const)
    .map(([min = LEAST, max = GREATEST]) => [min, max] as const);
  const filter = {
    direction: flags.direction,
    inplace: flags.outplace ? false : flags.inplace || undefined,
    real: flags.complex ? false : flags.real || undefined,
    precisions,
    dimensions,
  };
  const all = radixProblems({ radix: flags.radix ?? 2, batch: flags.nbatch ?? 1, ranges, dimensions, precisions });
  const problems = [...all].filter((problem) => passes(problem, filter));
  if (problems.length > 0) return problems;
  throw new UserError(
    "No problem is selected. Check that each least length (-x, -y, -z) is at most the greatest (-X, -Y, -Z).",
  );
}
