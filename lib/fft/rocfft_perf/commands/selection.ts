import { type Argument, inGroup } from "../../../cli/command.ts";
import { PRECISIONS } from "../../problem.ts";
import { GREATEST_LENGTH, LEAST_LENGTH } from "../suites/select.ts";

function lengthFlag(short: string, name: string) {
  const [bound, fallback] = name.endsWith("min") ? ["least", LEAST_LENGTH] : ["greatest", GREATEST_LENGTH];
  const help = `the ${bound} length of ${name[0]} [${fallback}; any in a suite]`;
  return { flags: [`-${short}`, `--${name}`], type: "integer", min: 1, metavar: "N", help } as const satisfies Argument;
}

export const SUITE_ARGUMENT = {
  flags: ["-S", "--suite"],
  type: "text",
  many: "repeat",
  metavar: "SUITE",
  help: "a name from `rocfft_perf suites`, or FILE:NAME for YAML, TypeScript, Python or a list of tokens",
} as const satisfies Argument;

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
