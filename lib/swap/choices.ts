// What both a flag and kernel_swap.yaml can set: the defaults, the reader of the file, and the checks.
import { basename, dirname, normalize } from "node:path";
import { isWithin, staysInside } from "../build/paths.ts";
import { STATE_FOLDER } from "../build/project/state_folder.ts";
import { type Command, parseSteps } from "../core/command_text.ts";
import { inputError, type Place, UserError } from "../core/errors.ts";
import { isRecord } from "../core/json.ts";
import { quoted, splitLines } from "../core/text.ts";
import { parseYaml } from "../core/yaml.ts";
import { SUFFIX } from "./names.ts";

/** The suffix of the kernels as they are, unless a variant has it. */
export const BASELINE = "baseline";

/** The file's keys are these in snake case. */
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

const VERSION = 1;
const KEYS = Object.keys(DEFAULTS) as (keyof Choices)[];
const SWITCHES: readonly string[] = ["inPlace", "higherIsBetter"];
const OTHER_SPELLINGS = new Map([["params", "param"], ["parameters", "param"], ["cases", "case"]]);

/** A key as the YAML file writes it. */
function spelled(key: string): string {
  return key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

function plain(name: string): string {
  const letters = name.replace(/[-_]/g, "").toLowerCase();
  return OTHER_SPELLINGS.get(letters) ?? letters;
}

function isText(value: unknown): value is string {
  return typeof value === "string" && !value.includes("\0");
}

function readList(value: unknown): string[] | undefined {
  const items: unknown[] = Array.isArray(value) ? value : [value];
  return items.every(isText) ? items : undefined;
}

function readSwitch(value: unknown): boolean | undefined {
  // A list of nested aliases can take for ever to spell out.
  if (typeof value === "object") return undefined;
  if (/^(true|yes|on)$/i.test(String(value))) return true;
  return /^(false|no|off)$/i.test(String(value)) ? false : undefined;
}

/** Gives each parameter as its flag would: `T: [16, 32]` becomes `T=16,32`. */
function readParameters(value: unknown): string[] | undefined {
  if (!isRecord(value)) return readList(value);
  const texts = Object.entries(value).map(([name, values]) => {
    const list = isText(values) ? values : readList(values)?.map((item) => item.replaceAll(",", "\\,")).join(",");
    return list === undefined ? undefined : `${name}=${list}`;
  });
  return readList(texts);
}

/** `asText` gives the value as it was written, where `1.50` is not yet a number. */
function readValue(key: keyof Choices, value: unknown, asText: () => unknown, place: Place): unknown {
  const refuse = (cause: string, nextStep: string): never => {
    throw inputError(place, `${spelled(key)} is ${cause}`, nextStep);
  };
  if (SWITCHES.includes(key)) return readSwitch(value) ?? refuse("no switch", "Write true or false");
  if (key === "param" || key === "case") {
    return readParameters(asText()) ??
      refuse("no list of names and values", "Write lines such as `T: [16, 32]` below it");
  }
  const advice = "Give it a value, in quotes if it starts with { or *";
  if (Array.isArray(DEFAULTS[key])) return readList(value) ?? refuse("not text, nor a list of texts", advice);
  return isText(value) ? value : refuse("not text", advice);
}

/** Reads a `kernel_swap.yaml`. */
export function parseChoices(saved: string, file: string): Partial<Choices> {
  // Text pasted from a web page has no-break spaces.
  const text = saved.replaceAll("\u00a0", " ");
  const lines = splitLines(text);
  if (lines.every((line) => /^\s*(#|$)/.test(line))) return {};
  const document = parseYaml(text, file);
  if (!isRecord(document)) {
    throw inputError({ file }, "the file holds no settings", "Write lines such as `build: make`");
  }
  const choices: Record<string, unknown> = {};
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
    const asText = (): unknown => {
      const texts = parseYaml(text, file, { asText: true });
      return isRecord(texts) ? texts[name] : undefined;
    };
    choices[key] = readValue(key, value, asText, place);
  }
  return choices;
}

/** The choices among the flags. One that stands alone, such as a bare `--bench`, leaves its value to the file. */
export function choicesAmong(flags: object): Partial<Choices> {
  const given = Object.entries(flags).filter(([, value]) => value !== undefined && String(value) !== "");
  return Object.fromEntries(given.filter(([key]) => key in DEFAULTS));
}

function projectPath(path: string, key: string): string {
  const clean = normalize(path).replace(/(?<=.)\/$/, "");
  if (path !== "" && staysInside(clean) && !isWithin(clean, STATE_FOLDER)) return clean;
  throw new UserError(
    `The ${spelled(key)} path ${quoted(path)} is not in the project. Give it from the current folder.`,
  );
}

/** Lays choices over the defaults, later ones winning, and checks them. Paths are normalised. */
export function settle(...layers: readonly Partial<Choices>[]): Choices & { steps: readonly Command[] } {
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
  return { ...choices, bench: choices.bench.filter((text) => text !== ""), steps: parseSteps(choices.build, "build") };
}
