import { zip } from "../core/collections.ts";
import { UserError } from "../core/errors.ts";
import { product } from "../core/numbers.ts";

/** Forward, backward data and backward weights, in the order of the bits of `-F`. */
export type Direction = "fwd" | "bwd" | "wrw";
export const DIRECTIONS: readonly Direction[] = ["fwd", "bwd", "wrw"];

export type DataType = "fp32" | "fp16" | "bf16" | "int8" | "fp8" | "bf8";

/** A convolution as MIOpenDriver would set it up. Each list has one number an axis, in the order (D) H W. */
export interface Convolution {
  type: DataType;
  /** The types that input, filter and output are cast to, if any. */
  casts: readonly (string | undefined)[];
  /** Of input, filter and output, such as `NHWC`. */
  layouts: readonly string[];
  vectorised: boolean;
  transposed: boolean;
  batch: number;
  /** Totals over all groups. */
  inChannels: number;
  outChannels: number;
  groups: number;
  input: readonly number[];
  filter: readonly number[];
  stride: readonly number[];
  dilation: readonly number[];
  /** On both sides, with the pad mode applied. */
  padding: readonly number[];
  /** Zeros unless transposed. */
  outputPadding: readonly number[];
  output: readonly number[];
  /** Floating-point operations of one call in one direction. */
  flops: number;
}

/** The one word that says why a command was refused. */
export type ConvCause = "not_conv" | "flag" | "dtype" | "layout" | "groups" | "shape";

/** A command that cannot be read or converted. The message starts with the cause's word and ends with what to try. */
export class ConvError extends UserError {
  override name = "ConvError";
  override readonly cause: ConvCause;

  constructor(cause: ConvCause, what: string, nextStep: string) {
    super(`${cause}: ${what}. ${nextStep}.`);
    this.cause = cause;
  }
}

/** Gives a refusal as a value, for callers that report it and go on. */
export function orRefusal<T>(work: () => T): T | ConvError {
  try {
    return work();
  } catch (error) {
    if (error instanceof ConvError) return error;
    throw error;
  }
}

/** Works out the output's size and the FLOPs. They mean nothing if {@link findFault} finds a fault. */
export function complete(given: Omit<Convolution, "output" | "flops">): Convolution {
  const { transposed, batch, inChannels, outChannels, groups, input, filter } = given;
  const output = input.map((size, i) => {
    const reach = given.dilation[i]! * (filter[i]! - 1) + 1;
    const pads = 2 * given.padding[i]!;
    const stride = given.stride[i]!;
    return transposed
      ? stride * (size - 1) + reach - pads + given.outputPadding[i]!
      : Math.floor((size + pads - reach) / stride) + 1;
  });
  const flops = 2 * batch * inChannels / groups * outChannels * product(filter) * product(transposed ? input : output);
  return { ...given, output, flops };
}

/** What makes a convolution impossible, if anything does. */
export function findFault(conv: Convolution): ConvError | undefined {
  const { batch, inChannels, outChannels, groups, stride, padding, outputPadding, output } = conv;
  if (inChannels % groups !== 0 || outChannels % groups !== 0) {
    const what = `-g ${groups} does not divide both -c ${inChannels} and -k ${outChannels}`;
    return new ConvError("groups", what, "Give the channels as totals over all groups");
  }
  const positive = {
    "batch size": [batch],
    "channel count": [inChannels, outChannels],
    "input size": conv.input,
    "filter size": conv.filter,
    stride,
    dilation: conv.dilation,
  };
  for (const [name, values] of Object.entries(positive)) {
    const low = values.find((value) => value < 1);
    if (low !== undefined) return new ConvError("shape", `a ${name} is ${low}`, "Give at least 1");
  }
  if ([...padding, ...outputPadding].some((pad) => pad < 0)) {
    return new ConvError("shape", "a padding is negative", "Give 0 or more");
  }
  if (zip(outputPadding, stride).some(([pad, step]) => pad >= step)) {
    const what = `the output padding ${outputPadding.join("x")} reaches the stride ${stride.join("x")}`;
    return new ConvError("shape", what, "Keep it below the stride");
  }
  if (output.every((size) => size >= 1 && Number.isSafeInteger(size))) return undefined;
  return new ConvError("shape", `the output would be ${output.join("x")}`, "Check the input, filter and padding");
}

/** The sizes in a few words, such as `n16 c96 k192 40x40 f3x3 s2 p1`. */
export function describeShape(conv: Convolution): string {
  const unless = (usual: number, letter: string, values: readonly number[]): string[] =>
    values.every((value) => value === usual)
      ? []
      : [letter + (new Set(values).size > 1 ? values.join("x") : values[0])];
  return [
    ...(conv.transposed ? ["trans"] : []),
    `n${conv.batch} c${conv.inChannels} k${conv.outChannels} ${conv.input.join("x")} f${conv.filter.join("x")}`,
    ...unless(1, "s", conv.stride),
    ...unless(0, "p", conv.padding),
    ...unless(1, "d", conv.dilation),
    ...unless(0, "op", conv.outputPadding),
    ...unless(1, "g", [conv.groups]),
  ].join(" ");
}
