import { layoutOf, type Precision, type Transform } from "./problem.ts";

/** The part of a distributed array that one device holds. Each vector starts with the batch axis. */
export interface Brick {
  lower: readonly number[];
  /** Exclusive. */
  upper: readonly number[];
  stride: readonly number[];
  rank: number;
  device: number;
}

/** What a rocFFT token says. */
export interface ParsedToken extends Transform {
  /** Empty where that end is not spread over devices. */
  inputBricks: readonly Brick[];
  outputBricks: readonly Brick[];
  /** The array types, such as `CI`, of the ends that have no bricks. */
  itype?: string;
  otype?: string;
  ioffset?: readonly number[];
  ooffset?: readonly number[];
  /** The number of GPUs, where the library chooses the split. */
  multigpu?: number;
  /** Callbacks, a scale factor or an allocation mode, as the token spells them. */
  extras: readonly string[];
}

function formatField(end: "i" | "o", bricks: readonly Brick[]): string {
  const words = bricks.flatMap(({ lower, upper, stride, rank, device }) =>
    ["brick", "lower", lower, "upper", upper, "stride", stride, rank > 0 ? ["rank", rank] : [], "dev", device].flat()
  );
  return `${end}field_${words.join("_")}`;
}

function formatHead({ length, batch, direction, real, inplace, precision }: Transform): string {
  const kind = `${real ? "real" : "complex"}_${direction < 0 ? "forward" : "inverse"}`;
  return `${kind}_len_${length.join("_")}_${precision}_${inplace ? "ip" : "op"}_batch_${batch}`;
}

/**
 * The token that rocfft-bench prints for a transform on one device.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * const token = formatToken({ length: [64], batch: 8, direction: -1, real: true, inplace: true, precision: "double" });
 * assert.ok(token.startsWith("real_forward_len_64_double_ip_batch_8_istride_1_R_ostride_1_HI_idist_66_odist_33"));
 * ```
 */
export function formatToken(transform: Transform): string {
  const input = layoutOf(transform, "input");
  const output = layoutOf(transform, "output");
  return `${formatHead(transform)}_istride_${input.stride.join("_")}_${input.type}` +
    `_ostride_${output.stride.join("_")}_${output.type}` +
    `_idist_${input.dist}_odist_${output.dist}_ioffset_0_0_ooffset_0_0`;
}

/** The token of a transform whose input and output are both spread over devices. */
export function formatBrickToken(transform: Transform, input: readonly Brick[], output: readonly Brick[]): string {
  return `${formatHead(transform)}_${formatField("i", input)}_${formatField("o", output)}`;
}

class Words {
  readonly #words: string[];
  #at = 0;
  valid = true;

  constructor(token: string) {
    this.#words = token.split("_");
  }

  get finished(): boolean {
    return this.#at === this.#words.length;
  }

  take(...choices: string[]): string | undefined {
    return choices.includes(this.#words[this.#at] ?? "") ? this.#words[this.#at++] : undefined;
  }

  need(...choices: string[]): string {
    const word = this.take(...choices);
    this.valid &&= word !== undefined;
    return word ?? "";
  }

  /** The integers after `keyword`, if it comes next. */
  takeNumbers(keyword: string): number[] | undefined {
    if (!this.take(keyword)) return undefined;
    const numbers: number[] = [];
    while (/^\d{1,16}$/.test(this.#words[this.#at] ?? "")) numbers.push(Number(this.#words[this.#at++]));
    this.valid &&= numbers.length > 0;
    return numbers;
  }

  needNumbers(keyword: string, count?: number): number[] {
    const numbers = this.takeNumbers(keyword) ?? [];
    this.valid &&= count === undefined ? numbers.length > 0 : numbers.length === count;
    return numbers;
  }
}

function readEnd(words: Words, end: "i" | "o", axes: number): { stride?: number[]; type?: string; bricks: Brick[] } {
  const bricks: Brick[] = [];
  while (words.take(`${end}field`)) {
    while (words.take("brick")) {
      bricks.push({
        lower: words.needNumbers("lower", axes + 1),
        upper: words.needNumbers("upper", axes + 1),
        stride: words.needNumbers("stride", axes + 1),
        rank: words.takeNumbers("rank")?.[0] ?? 0,
        device: words.needNumbers("dev", 1)[0] ?? 0,
      });
    }
  }
  if (bricks.length > 0) return { bricks };
  return {
    stride: words.needNumbers(`${end}stride`, axes),
    type: words.need("CI", "CP", "R", "HI", "HP", "UN"),
    bricks,
  };
}

/**
 * Reads a rocFFT token. Gives `undefined` for any other text, since other benches name their problems freely.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * const parsed = parseToken("complex_inverse_len_8_4_single_op_batch_2_istride_4_1_CI_ostride_4_1_CI_idist_32_odist_32");
 * assert.deepEqual([parsed?.length, parsed?.batch, parsed?.direction], [[8, 4], 2, 1]);
 * assert.equal(parseToken("my own name"), undefined);
 * ```
 */
export function parseToken(token: string): ParsedToken | undefined {
  const words = new Words(token);
  const real = words.need("complex", "real") === "real";
  const direction = words.need("forward", "inverse") === "forward" ? -1 : 1;
  const length = words.needNumbers("len");
  const precision = words.need("half", "single", "double") as Precision;
  const inplace = words.need("ip", "op") === "ip";
  const [batch = 1] = words.needNumbers("batch", 1);
  const input = readEnd(words, "i", length.length);
  const output = readEnd(words, "o", length.length);
  const idist = words.takeNumbers("idist")?.[0];
  const odist = words.takeNumbers("odist")?.[0];
  const ioffset = words.takeNumbers("ioffset");
  const ooffset = words.takeNumbers("ooffset");
  const extras = [words.take("CB"), words.take("scale")].filter((word): word is string => word !== undefined);
  const multigpu = words.takeNumbers("multigpu")?.[0];
  if (words.take("autoallocation")) extras.push(`autoallocation_${words.need("on", "off")}`);
  if (!words.valid || !words.finished) return undefined;
  return {
    length,
    batch,
    direction,
    real,
    inplace,
    precision,
    idist,
    odist,
    ioffset,
    ooffset,
    multigpu,
    extras,
    istride: input.stride,
    itype: input.type,
    inputBricks: input.bricks,
    ostride: output.stride,
    otype: output.type,
    outputBricks: output.bricks,
  } as const;
}

/** How many ranks a token's transform uses, and how many GPUs each of them drives. */
export function countDevices(token: ParsedToken): { ranks: number; gpusPerRank: number } {
  const bricks = [...token.inputBricks, ...token.outputBricks];
  const count = (values: number[]): number => Math.max(1, new Set(values).size);
  return {
    ranks: count(bricks.map((brick) => brick.rank)),
    gpusPerRank: token.multigpu ?? count(bricks.map((brick) => brick.device)),
  };
}

/**
 * A short name for tables. Other text comes back as it is.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * const token = "real_forward_len_64_single_ip_batch_10_istride_1_R_ostride_1_HI_idist_66_odist_33";
 * assert.equal(describeToken(token), "64 b10 single r2c ip");
 * ```
 */
export function describeToken(token: string): string {
  const parsed = parseToken(token);
  if (!parsed) return token;
  const { length, batch, precision, real, direction, inplace } = parsed;
  const { ranks, gpusPerRank } = countDevices(parsed);
  const dense = formatToken({ length, batch, precision, real, direction, inplace });
  const kind = !real ? `c2c ${direction < 0 ? "forward" : "inverse"}` : direction < 0 ? "r2c" : "c2r";
  return [
    `${length.join("x")} b${batch} ${precision} ${kind} ${inplace ? "ip" : "op"}`,
    ranks > 1 ? ` ${ranks} ranks` : "",
    gpusPerRank > 1 ? ` ${gpusPerRank} GPUs` : "",
    formatToken(parsed) === dense ? "" : " strided",
  ].join("");
}
