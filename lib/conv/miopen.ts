import { parseInteger } from "../core/numbers.ts";
import { quoted } from "../core/text.ts";
import { FLAG_NAMES, FLAGS, type FlagValues, readFlags, spell } from "./driver_flags.ts";
import { complete, ConvError, type Convolution, type DataType, type Direction, DIRECTIONS } from "./problem.ts";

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
