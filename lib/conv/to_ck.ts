// The profiler's arguments were read from ROCm/composable_kernel 8e22e1a and 6dcee56, and ROCm/rocm-libraries 0945649,
// 075ffea, 79dd9e4 and 19ff9a3.
import { product } from "../core/numbers.ts";
import { printable, shorten } from "../core/text.ts";
import { CK_BUILDS, type CkBuild, ckTypeCode, type CkVersion, type LayoutKind, type Offer } from "./ck_builds.ts";
import { CK_OPERATIONS } from "./ck_command.ts";
import type { ConvCommand } from "./miopen.ts";
import { ConvError, type Convolution, type DataType, type Direction, findFault, orRefusal } from "./problem.ts";

/** Layouts to use in place of a command's, in 2D or 3D alike. `mixed` is NCHW around an NHWC filter. */
export type LayoutChoice = "NHWC" | "NCHW" | "mixed";

export interface CkOptions {
  /** Default: `current`. */
  version?: CkVersion;
  /** These three replace what the command says. */
  directions?: readonly Direction[];
  type?: DataType;
  layout?: LayoutChoice;
  /** Default: the value that makes the build try the most. */
  splitK?: number;
  /** Default: true. */
  verify?: boolean;
}

/** ckProfiler's arguments for one of MIOpen's directions, or why there are none. */
export type CkConversion =
  | { direction: Direction; args: string[]; error?: undefined }
  | { direction: Direction; args?: undefined; error: ConvError };

const CHOICES: Readonly<Record<LayoutKind, LayoutChoice>> = { last: "NHWC", first: "NCHW", mixed: "mixed" };
const KINDS = Object.keys(CHOICES) as LayoutKind[];
const LARGEST_INDEX = 2 ** 31 - 1;

function layoutsOf(kind: LayoutKind, { input }: Convolution): string[] {
  const [first, last] = input.length === 3 ? ["NCDHW", "NDHWC"] : ["NCHW", "NHWC"];
  return { last: [last, last, last], first: [first, first, first], mixed: [first, last, first] }[kind];
}

function overridden(conv: Convolution, { type, layout }: CkOptions): Convolution {
  const kind = KINDS.find((candidate) => CHOICES[candidate] === layout);
  return {
    ...conv,
    ...(type && { type, casts: [] }),
    ...(kind && { layouts: layoutsOf(kind, conv), vectorised: false }),
  };
}

function checkType({ type, casts, transposed }: Convolution, direction: Direction): void {
  const refuse = (what: string, more = ""): ConvError =>
    new ConvError("dtype", `ckProfiler has no match for ${what}`, `Try --dtype fp16${more}`);
  if (type === "fp8" || type === "bf8") throw refuse(`MIOpen's ${type}`);
  if (casts.some((cast) => cast !== undefined)) throw refuse("cast types");
  if (type === "int8" && (transposed || direction !== "fwd")) {
    throw refuse("int8 other than a plain forward pass", transposed ? "" : ", or --direction fwd");
  }
}

function findOffer(conv: Convolution, operation: Direction, build: CkBuild): Offer {
  const offers = build.offers[operation];
  const dimensions = conv.input.length;
  const usable = KINDS.filter((kind) =>
    offers[kind]?.types.includes(conv.type) && !(offers[kind].only2d && dimensions === 3)
  );
  const kind = usable.find((candidate) => String(layoutsOf(candidate, conv)) === String(conv.layouts));
  const offer = kind && offers[kind];
  if (offer && !conv.vectorised) return offer;
  const written = conv.vectorised ? "vectorised tensors" : printable(shorten(conv.layouts.join("/"), 60));
  const choices = usable.map((name) => CHOICES[name] + (name === "mixed" ? " (an NHWC filter in NCHW)" : ""));
  throw new ConvError(
    "layout",
    `${build.title} has no ${dimensions}D ${conv.type} ${CK_OPERATIONS[operation]} for ${written}`,
    choices.length > 0 ? `Try --layout ${choices.join(" or ")}` : "Try another --ck-version",
  );
}

function needsLongIndex({ batch, inChannels, outChannels, groups, input, filter, output }: Convolution): boolean {
  return Math.max(
    batch * inChannels * product(input),
    batch * outChannels * product(output),
    outChannels * inChannels / groups * product(filter),
  ) > LARGEST_INDEX;
}

function convert(conv: Convolution, direction: Direction, options: CkOptions): string[] {
  const { version = "current", splitK, verify = true } = options;
  const build = CK_BUILDS[version];
  // As in MIOpen, a transposed convolution is a plain one run from its output to its input.
  const operation = conv.transposed && direction !== "wrw" ? (direction === "fwd" ? "bwd" : "fwd") : direction;
  checkType(conv, direction);
  const offer = findOffer(conv, operation, build);
  const fault = findFault(conv);
  if (fault) throw fault;
  const index = operation === "fwd" ? [Number(needsLongIndex(conv))] : [];
  const split = build.splitK[operation];
  if (index[0] && !build.hasLongIndex) {
    throw new ConvError("shape", `${build.title} has no 64-bit indices`, "Try --ck-version current");
  }
  const [k, c, size] = conv.transposed
    ? [conv.inChannels, conv.outChannels, conv.output]
    : [conv.outChannels, conv.inChannels, conv.input];
  const kernel = [CK_OPERATIONS[operation] + build.suffix, ckTypeCode(conv.type, operation), offer.code, ...index];
  // Verify, fill with decimals, print no tensor, and time.
  const switches = [Number(verify), 2, 0, 1];
  const counts = [size.length, conv.groups, conv.batch, k / conv.groups, c / conv.groups];
  const perAxis = [conv.filter, size, conv.stride, conv.dilation, conv.padding, conv.padding].flat();
  const splitting = split === undefined ? [] : [splitK ?? split];
  return [...kernel, ...switches, ...counts, ...perAxis, ...splitting].map(String);
}

/**
 * Converts a command to ckProfiler's arguments, once for each direction. A direction that CK lacks has an `error`.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { parseMiopenCommand } from "./command_line.ts";
 * const command = parseMiopenCommand("convfp16 -n 8 -c 64 -H 28 -W 28 -k 128 -g 2 -F 1 --out_layout NHWC");
 * assert.equal(toCkProfiler(command)[0]?.error?.cause, "layout");
 * const [forward] = toCkProfiler(command, { layout: "NHWC" });
 * assert.equal(forward?.args?.join(" "), "grouped_conv_fwd 1 1 0 1 2 0 1 2 2 8 64 32 3 3 28 28 1 1 1 1 0 0 0 0");
 * ```
 */
export function toCkProfiler(command: ConvCommand, options: CkOptions = {}): CkConversion[] {
  const conv = overridden(command.convolution, options);
  return (options.directions ?? command.directions).map((direction) => {
    const result = orRefusal(() => convert(conv, direction, options));
    return result instanceof ConvError ? { direction, error: result } : { direction, args: result };
  });
}
