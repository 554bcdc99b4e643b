import { zip } from "../core/collections.ts";
import { parseInteger } from "../core/numbers.ts";
import { complete, type Convolution, type Direction } from "./problem.ts";

export const CK_OPERATIONS: Readonly<Record<Direction, string>> = {
  fwd: "grouped_conv_fwd",
  bwd: "grouped_conv_bwd_data",
  wrw: "grouped_conv_bwd_weight",
};

/** What a ckProfiler command's positional arguments say. */
export interface CkCommand {
  /** The place of the `verify` argument among the words. `init`, `log` and `time` follow it. */
  verifyAt: number;
  /** Only its sizes are read. Its padding is the mean of both sides. */
  convolution: Convolution;
  /** Split-K and any named options. */
  rest: readonly string[];
}

export function ckDirection(operation: string): Direction {
  if (operation.includes("bwd_weight")) return "wrw";
  return /bwd|backward/.test(operation) ? "bwd" : "fwd";
}

/** Where `verify` stands among the words of the operations that are no grouped convolution. The first match holds. */
const VERIFY_PLACES: readonly (readonly [operations: RegExp, place: number])[] = [
  [/^gemm_ab_scale$/, 4],
  [
    /^(?:gemm|batched_gemm|grouped_gemm)(?:_(?:splitk|streamk|tile_loop|fixed_nk|two_stage|multi_d|fastgelu|reduce))?$/,
    3,
  ],
  [/^gemm_(?:universal(?:_reduce|_streamk)?|bilinear|multiply_(?:add|multiply)|add\w*)$/, 3],
  [/^conv_(?:fwd|bwd_data)$/, 3],
];

/** Turns timing on, and sets `verify` if it is given. An operation whose arguments we do not know stays as it is. */
export function withSwitches(words: readonly string[], verify: string | undefined): string[] {
  const [operation = ""] = words;
  const verifyAt = readCkCommand(words)?.verifyAt ?? VERIFY_PLACES.find(([names]) => names.test(operation))?.[1];
  const switched = [...words];
  if (verifyAt === undefined || words.length <= verifyAt + 3) return switched;
  if (verify !== undefined) switched[verifyAt] = verify;
  switched[verifyAt + 3] = "1";
  return switched;
}

/** Reads the words from the operation on. Gives `undefined` for another operation or another count of arguments. */
export function readCkCommand(words: readonly string[]): CkCommand | undefined {
  const operation = (words[0] ?? "").replace(/_tile$/, "");
  const direction = ckDirection(operation);
  if (operation !== CK_OPERATIONS[direction]) return undefined;
  const verifyAt = direction === "fwd" ? 4 : 3;
  const named = words.findIndex((word) => word.startsWith("--"));
  const positional = named < 0 ? words : words.slice(0, named);
  const [dimensions = NaN, ...numbers] = positional.slice(verifyAt + 4).map((word) => parseInteger(word) ?? NaN);
  const count = 4 + 6 * dimensions;
  const spare = numbers.length - count;
  if (!(dimensions >= 1 && (spare === 0 || spare === 1)) || numbers.slice(0, count).some(Number.isNaN)) {
    return undefined;
  }
  const [groups, batch, k, c] = numbers as [number, number, number, number];
  const part = (index: number): number[] => numbers.slice(4 + index * dimensions, 4 + (index + 1) * dimensions);
  const convolution = complete({
    type: "fp32",
    casts: [],
    layouts: [],
    vectorised: false,
    transposed: false,
    batch,
    groups,
    inChannels: c * groups,
    outChannels: k * groups,
    filter: part(0),
    input: part(1),
    stride: part(2),
    dilation: part(3),
    padding: zip(part(4), part(5)).map(([left, right]) => (left + right) / 2),
    outputPadding: part(0).fill(0),
  });
  return { verifyAt, convolution, rest: words.slice(verifyAt + 5 + count) };
}
