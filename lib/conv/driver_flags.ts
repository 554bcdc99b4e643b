// The driver's flags, as read from ROCm/MIOpen 2d1fd99, and ROCm/rocm-libraries a8cfabf and 0764755.
import { parseInteger } from "../core/numbers.ts";
import { quoted } from "../core/text.ts";
import { ConvError } from "./problem.ts";

/** MIOpenDriver's flags for convolutions: the letter and the default. A number as default means a whole number. */
export const FLAGS = {
  batchsize: ["n", 100],
  in_channels: ["c", 3],
  in_d: ["!", 32],
  in_h: ["H", 32],
  in_w: ["W", 32],
  out_channels: ["k", 32],
  fil_d: ["@", 3],
  fil_h: ["y", 3],
  fil_w: ["x", 3],
  pad_d: ["$", 0],
  pad_h: ["p", 0],
  pad_w: ["q", 0],
  conv_stride_d: ["#", 1],
  conv_stride_h: ["u", 1],
  conv_stride_w: ["v", 1],
  dilation_d: ["^", 1],
  dilation_h: ["l", 1],
  dilation_w: ["j", 1],
  trans_output_pad_d: ["%", 0],
  trans_output_pad_h: ["Y", 0],
  trans_output_pad_w: ["X", 0],
  spatial_dim: ["_", 2],
  group_count: ["g", 1],
  mode: ["m", "conv"],
  pad_mode: ["z", "default"],
  in_layout: ["I", ""],
  fil_layout: ["f", ""],
  out_layout: ["O", ""],
  tensor_vect: ["Z", 0],
  vector_length: ["L", 1],
  in_cast_type: ["U", "-1"],
  wei_cast_type: ["R", "-1"],
  out_cast_type: ["T", "-1"],
  bias: ["b", 0],
  // Drivers differ in this default, so a line without -M is not taken for one with -M 0 or -M 1.
  math_type: ["M", -1],
  iter: ["i", 10],
  wall: ["w", 0],
  solution: ["S", "-1"],
  search: ["s", 0],
  printconv: ["P", 1],
  dump_output: ["o", 0],
  pad_val: ["r", 0],
  verification_cache: ["C", ""],
  in_data: ["d", ""],
  weights: ["e", ""],
  in_bias: ["a", ""],
  dout_data: ["D", ""],
  gpualloc: ["G", 0],
  init_output_nan: ["N", 0],
  tuning_policy: ["&", 0],
  gpubuffer_check: ["~", 0],
  use_hip_graph: ["J", 0],
  forw: ["F", 0],
  time: ["t", 0],
  verify: ["V", 1],
} as const;

export type FlagName = keyof typeof FLAGS;
export type FlagValues = { -readonly [Name in FlagName]: (typeof FLAGS)[Name][1] extends number ? number : string };

export const FLAG_NAMES = Object.keys(FLAGS) as FlagName[];

const BY_SPELLING = new Map(FLAG_NAMES.flatMap((name) => [[`--${name}`, name], [`-${FLAGS[name][0]}`, name]]));
const DEFAULTS = Object.fromEntries(FLAG_NAMES.map((name) => [name, FLAGS[name][1]]));

function unknownFlag(word: string): ConvError {
  const refuse = (what: string, nextStep: string): ConvError =>
    new ConvError("flag", `${quoted(word)} ${what}`, nextStep);
  if (/^[–—−]/.test(word)) return refuse("starts with a typographic dash", "Write a plain hyphen");
  if (!word.startsWith("-")) return refuse("stands where a flag should", "Give every flag exactly one value");
  if (word.includes("=")) return refuse("is not a form that MIOpenDriver reads", "Put a blank in place of the =");
  if (BY_SPELLING.has(`-${word}`)) return refuse(`would be read as ${word.slice(0, 2)}`, `Write -${word}`);
  return refuse("is no flag of MIOpenDriver's convolutions", "Check it against `MIOpenDriver conv --help`");
}

/** The driver takes its arguments two at a time, as a flag and its value. Only the last flag can lack a value. */
export function flagPairs(args: readonly string[]): [flag: string, value: string | undefined][] {
  return args.filter((_, i) => i % 2 === 0).map((flag, pair) => [flag, args[2 * pair + 1]]);
}

/** The flags that pass a test, with their values. */
export function keepFlags(args: readonly string[], isKept: (flag: string) => boolean): string[] {
  return args.filter((_, i) => isKept(args[i - i % 2] ?? ""));
}

/** Reads flag and value pairs as the driver does: the last of a flag wins. Unlike the driver it refuses junk. */
export function readFlags(args: readonly string[]): FlagValues {
  const values: Record<string, string | number> = { ...DEFAULTS };
  for (const [flag, text] of flagPairs(args)) {
    const name = BY_SPELLING.get(flag);
    if (!name) throw unknownFlag(flag);
    if (text === undefined) throw new ConvError("flag", `${flag} has no value`, "Check whether the line is cut short");
    const value = typeof DEFAULTS[name] === "number" ? parseInteger(text) : text;
    if (value === undefined) throw new ConvError("flag", `${flag} is ${quoted(text)}`, "Give a whole number");
    // The driver takes lower case after the long form only.
    values[name] = flag.endsWith("_layout") ? text.toUpperCase() : value;
  }
  return values as FlagValues;
}

/** Writes a flag by its letter, unless a shell could misread that. */
export function spell(name: FlagName): string {
  return /[a-z]/i.test(FLAGS[name][0]) ? `-${FLAGS[name][0]}` : `--${name}`;
}

/** The arguments without some flags and their values. */
export function withoutFlags(args: readonly string[], names: readonly FlagName[]): string[] {
  return keepFlags(args, (flag) => !names.some((name) => BY_SPELLING.get(flag) === name));
}
