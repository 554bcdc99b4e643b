// What both a flag and kernel_swap.yaml can set: the defaults and the checks.
import { basename, dirname, normalize } from "node:path";
import { isWithin, staysInside } from "../build/paths.ts";
import { STATE_FOLDER } from "../build/project/state_folder.ts";
import { type Command, parseSteps } from "../core/command_text.ts";
import { UserError } from "../core/errors.ts";
import { quoted, withoutEndSlash } from "../core/text.ts";
import { SUFFIX } from "./names.ts";

/** The suffix of the kernels as they are, unless a variant has it. */
export const BASELINE = "baseline";

const DEFAULTS = {
  build: `make test_gpt2 ${SUFFIX}`,
  artifact: `build/test_gpt2_${SUFFIX}`,
  binary: "",
  kernels: "kernels",
  variants: `kernels_${SUFFIX}`,
  patterns: ["*.cuh"],
  exclude: [] as string[],
  copy: [] as string[],
  link: [] as string[],
  inPlace: false,
  testJob: "verify.slurm",
  nsysJob: "verify_nsys.slurm",
  ncuJob: "verify_ncu.slurm",
  baseline: BASELINE,
  check: "",
  bench: [] as string[],
  metric: "",
  format: "",
  value: "",
  unit: "",
  higherIsBetter: undefined as boolean | undefined,
  param: [] as string[],
  case: [] as string[],
  where: [] as string[],
};

export type Choices = typeof DEFAULTS;

/** A key as the YAML file writes it. */
function spelled(key: string): string {
  return key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

/** The choices among the flags, without those that have no value. */
export function choicesAmong(flags: object): Partial<Choices> {
  const given = Object.entries(flags).filter(([, value]) => value !== undefined && String(value) !== "");
  return Object.fromEntries(given.filter(([key]) => key in DEFAULTS));
}

function projectPath(path: string, key: string): string {
  const clean = withoutEndSlash(normalize(path));
  if (path !== "" && staysInside(clean) && !isWithin(clean, STATE_FOLDER)) return clean;
  throw new UserError(
    `The ${spelled(key)} path ${quoted(path)} is not in the project. Give it from the current folder.`,
  );
}

/** Lays choices over the defaults, and checks them. Paths are normalised. */
export function settle(given: Partial<Choices>): Choices & { steps: readonly Command[] } {
  const choices: Choices = { ...DEFAULTS, ...given };
  const { artifact } = choices;
  choices.binary ||= artifact.includes(SUFFIX) ? artifact : `build/${basename(artifact)}_${SUFFIX}`;
  for (const key of ["artifact", "binary", "kernels", "variants", "testJob", "nsysJob", "ncuJob"] as const) {
    choices[key] = projectPath(choices[key], key);
  }
  const { binary, kernels, variants } = choices;
  if (!binary.includes(SUFFIX)) {
    throw new UserError(`Every variant's binary would be ${quoted(binary)}. Put ${SUFFIX} in its name.`);
  }
  if (!basename(variants).includes(SUFFIX) || dirname(variants).includes(SUFFIX)) {
    throw new UserError(`The variants' folder ${quoted(variants)} needs ${SUFFIX} in its last part, and only there.`);
  }
  if (kernels !== "." && isWithin(binary, kernels)) {
    throw new UserError(
      `The binary ${quoted(binary)} would be written to ${kernels}. Name another place with --binary.`,
    );
  }
  return { ...choices, bench: choices.bench.filter((text) => text !== ""), steps: parseSteps(choices.build, "build") };
}
