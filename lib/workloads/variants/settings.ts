import { basename, dirname, normalize } from "node:path";
import { inputError, UserError } from "../../core/errors.ts";
import { isRecord } from "../../core/json.ts";
import { quoted, splitLines } from "../../core/text.ts";
import { parseYaml } from "../../core/yaml.ts";
import { type Command, parseSteps } from "../../build/command_text.ts";
import { isWithin, staysInside } from "../../build/paths.ts";
import { SUFFIX } from "./names.ts";

const VERSION = 1;
/** The suffix of the kernels as they are, unless a variant has it. */
export const BASELINE = "baseline";
/** Holds all that we keep in a project. */
export const STATE_FOLDER = ".kernel_swap";

/** What a flag or the YAML file can set. The file's keys are these in snake case. */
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
  bench: "",
  metric: "",
  unit: "",
  higherIsBetter: false,
};

export type Choices = typeof DEFAULTS;

/** Choices that have been checked. Paths are normalised, and start from the project's folder. */
export interface Settings extends Choices {
  steps: readonly Command[];
}

const plain = (key: string): string => key.replace(/[-_]/g, "").toLowerCase();
const spelled = (key: string): string => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
const KEYS = Object.keys(DEFAULTS) as (keyof Choices)[];

function readValue(value: unknown, like: Choices[keyof Choices]): unknown {
  const isText = (item: unknown): item is string => typeof item === "string" && !item.includes("\0");
  if (typeof like === "string") return isText(value) ? value : undefined;
  if (Array.isArray(like)) return [value].flat().every(isText) ? [value].flat() : undefined;
  // A list of nested aliases can take for ever to spell out.
  if (typeof value === "object") return undefined;
  return /^(true|yes|on)$/i.test(String(value)) ? true : /^(false|no|off)$/i.test(String(value)) ? false : undefined;
}

/** Reads a `kernel_swap.yaml`. */
export function parseChoices(text: string, file: string): Partial<Choices> {
  const lines = splitLines(text);
  if (lines.every((line) => /^\s*(#|$)/.test(line))) return {};
  // Text pasted from a web page has no-break spaces.
  const document = parseYaml(text.replaceAll("\u00a0", " "), file);
  const choices: Record<string, unknown> = {};
  if (!isRecord(document)) {
    throw inputError({ file }, "the file holds no settings", "Write lines such as `build: make`");
  }
  for (const [name, value] of Object.entries(document)) {
    const line = lines.findIndex((text) => text.trimStart().replace(/^["']/, "").startsWith(name)) + 1;
    const place = { file, line: line || undefined };
    const key = KEYS.find((known) => plain(known) === plain(name));
    if (plain(name) === "version") {
      if (value === VERSION || value === String(VERSION)) continue;
      throw inputError(place, `the version is not ${VERSION}`, "Read it with a newer wavekit");
    }
    if (!key) throw inputError(place, `unknown setting ${quoted(name)}`, `Use ${KEYS.map(spelled).join(", ")}`);
    if (key in choices) throw inputError(place, `${spelled(key)} is set twice`, "Keep one");
    choices[key] = readValue(value, DEFAULTS[key]);
    if (choices[key] !== undefined) continue;
    if (typeof DEFAULTS[key] === "boolean") throw inputError(place, `${name} is no switch`, "Write true or false");
    const wanted = Array.isArray(DEFAULTS[key]) ? "a list of patterns" : "text";
    throw inputError(place, `${name} is not ${wanted}`, "Give it a value, in quotes if it starts with { or *");
  }
  return choices;
}

function projectPath(path: string, key: string): string {
  const clean = normalize(path).replace(/(?<=.)\/$/, "");
  if (path !== "" && staysInside(clean) && !isWithin(clean, STATE_FOLDER)) return clean;
  throw new UserError(
    `The ${spelled(key)} path ${quoted(path)} is not in the project. Give it from the current folder.`,
  );
}

/** Lays choices over the defaults, later ones winning, and checks them. */
export function settle(...layers: readonly Partial<Choices>[]): Settings {
  const choices: Choices = Object.assign({}, DEFAULTS, ...layers);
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
  return { ...choices, steps: parseSteps(choices.build, "build") };
}
