import { parseInteger } from "../core/numbers.ts";
import { quoted } from "../core/text.ts";
import { complete, ConvError, type Convolution, type DataType, type Direction, DIRECTIONS } from "./problem.ts";

/** MIOpenDriver's flags for convolutions: the letter and the default. A number as default means a whole number. */
const FLAGS = {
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

const FLAG_NAMES = Object.keys(FLAGS) as FlagName[];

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
function readFlags(args: readonly string[]): FlagValues {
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
function spell(name: FlagName): string {
  return /[a-z]/i.test(FLAGS[name][0]) ? `-${FLAGS[name][0]}` : `--${name}`;
}

/** The arguments without some flags and their values. */
export function withoutFlags(args: readonly string[], names: readonly FlagName[]): string[] {
  return keepFlags(args, (flag) => !names.some((name) => BY_SPELLING.get(flag) === name));
}

/** One MIOpenDriver command for a convolution. */
export interface ConvCommand {
  convolution: Convolution;
  /** Those that `-F` asks for. */
  directions: readonly Direction[];
  /** Only `-V 1`, the default, verifies. */
  verify: boolean;
  /** `-M 0` lets fp32 use TF32. */
  allowsTf32: boolean;
  /** The command in one spelling, without defaults, `-F`, `-t` and `-V`. Equal problems have equal words. */
  normalised: readonly string[];
}

const TYPES = new Map<string, DataType>([
  ["conv", "fp32"],
  ["convfp32", "fp32"],
  ["convfp16", "fp16"],
  ["convbfp16", "bf16"],
  ["convint8", "int8"],
  ["convfp8", "fp8"],
  ["convbfp8", "bf8"],
]);

export const CONV_BASES: readonly string[] = [...TYPES.keys()];

const AXES = ["d", "h", "w"] as const;
const PER_AXIS = ["in", "fil", "pad", "conv_stride", "dilation", "trans_output_pad"] as const;
const LAYOUT_FLAGS = ["in_layout", "fil_layout", "out_layout"] as const;

export function directionBit(direction: Direction): number {
  return 1 << DIRECTIONS.indexOf(direction);
}

function checkChoices(flags: FlagValues): void {
  const choices = {
    forw: [0, 1, 2, 3, 4, 5, 6, 7],
    spatial_dim: [2, 3],
    mode: ["conv", "trans"],
    pad_mode: ["default", "same", "valid"],
  } as const;
  for (const name of ["forw", "spatial_dim", "mode", "pad_mode"] as const) {
    if (choices[name].some((choice) => choice === flags[name])) continue;
    const what = `--${name} (-${FLAGS[name][0]}) is ${quoted(String(flags[name]))}`;
    throw new ConvError("flag", what, `Give one of ${choices[name].join(", ")}`);
  }
}

/** The driver's `same` stays symmetric, so it is not TensorFlow's. */
function applyPadMode(flags: FlagValues, axes: readonly (typeof AXES)[number][]): void {
  const applies = flags.pad_mode !== "default" && flags.mode === "conv" &&
    (axes.every((axis) => flags[`dilation_${axis}`] === 1) || axes.every((axis) => flags[`fil_${axis}`] === 1));
  for (const axis of applies ? axes : []) {
    const stride = flags[`conv_stride_${axis}`];
    const rest = flags[`in_${axis}`] % stride || stride;
    flags[`pad_${axis}`] = flags.pad_mode === "valid" ? 0 : Math.floor(Math.max(flags[`fil_${axis}`] - rest, 0) / 2);
  }
  flags.pad_mode = "default";
}

/** Puts whatever the driver would ignore, or read alike, into one form. */
function settle(given: FlagValues, defaultLayout: string): FlagValues {
  const flags = { ...given, group_count: Math.max(1, given.group_count) };
  applyPadMode(flags, AXES.slice(-flags.spatial_dim));
  if (flags.spatial_dim === 2) {
    for (const name of PER_AXIS) flags[`${name}_d`] = FLAGS[`${name}_d`][1];
  }
  if (flags.mode === "conv") {
    for (const axis of AXES) flags[`trans_output_pad_${axis}`] = 0;
  }
  for (const name of LAYOUT_FLAGS) if (flags[name] === defaultLayout) flags[name] = "";
  const solution = parseInteger(flags.solution);
  if (solution !== undefined) flags.solution = String(Math.max(solution, -1));
  return flags;
}

/** Reads the words of a command from its base on. It does not ask whether the sizes make sense. */
export function readConvCommand([base = "", ...args]: readonly string[]): ConvCommand {
  const type = TYPES.get(base);
  if (!type) {
    throw new ConvError("not_conv", `${quoted(base)} is no MIOpenDriver convolution`, "Leave the line out");
  }
  const given = readFlags(args);
  checkChoices(given);
  const defaultLayout = given.spatial_dim === 3 ? "NCDHW" : "NCHW";
  const flags = settle(given, defaultLayout);
  const perAxis = (name: (typeof PER_AXIS)[number]): number[] =>
    AXES.slice(-flags.spatial_dim).map((axis) => flags[`${name}_${axis}`]);
  const convolution = complete({
    type,
    casts: [flags.in_cast_type, flags.wei_cast_type, flags.out_cast_type].map((to) => to === "-1" ? undefined : to),
    layouts: LAYOUT_FLAGS.map((name) => flags[name] || defaultLayout),
    vectorised: flags.tensor_vect !== 0 || flags.vector_length !== 1,
    transposed: flags.mode === "trans",
    batch: flags.batchsize,
    inChannels: flags.in_channels,
    outChannels: flags.out_channels,
    groups: flags.group_count,
    input: perAxis("in"),
    filter: perAxis("fil"),
    stride: perAxis("conv_stride"),
    dilation: perAxis("dilation"),
    padding: perAxis("pad"),
    outputPadding: perAxis("trans_output_pad"),
  });
  const kept = FLAG_NAMES.filter((name) =>
    flags[name] !== FLAGS[name][1] && !["forw", "time", "verify"].includes(name)
  );
  return {
    convolution,
    directions: DIRECTIONS.filter((direction) => ((flags.forw || 7) & directionBit(direction)) !== 0),
    verify: flags.verify === 1,
    allowsTf32: flags.math_type === 0,
    normalised: [type === "fp32" ? "conv" : base, ...kept.flatMap((name) => [spell(name), String(flags[name])])],
  };
}
