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

/** The token that rocfft-bench prints for a transform on one device. */
export function formatToken(transform: Transform): string {
  const { length, batch, direction, real, inplace, precision } = transform;
  const input = layoutOf(transform, "input"), output = layoutOf(transform, "output");
  return `${real ? "real" : "complex"}_${direction < 0 ? "forward" : "inverse"}_len_${length.join("_")}_${precision}` +
    `_${inplace ? "ip" : "op"}_batch_${batch}_istride_${input.stride.join("_")}_${input.type}` +
    `_ostride_${
      output.stride.join("_")
    }_${output.type}_idist_${input.dist}_odist_${output.dist}_ioffset_0_0_ooffset_0_0`;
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

/** Reads a rocFFT token. Gives `undefined` for any other text, since other benches name their problems freely. */
export function parseToken(token: string): ParsedToken | undefined {
  const words = new Words(token);
  const real = words.need("complex", "real") === "real";
  const direction = words.need("forward", "inverse") === "forward" ? -1 : 1;
  const length = words.needNumbers("len");
  const precision = words.need("half", "single", "double") as Precision;
  const inplace = words.need("ip", "op") === "ip";
  const [batch = 1] = words.needNumbers("batch", 1);
  const input = readEnd(words, "i", length.length), output = readEnd(words, "o", length.length);
  const idist = words.takeNumbers("idist")?.[0], odist = words.takeNumbers("odist")?.[0];
  const ioffset = words.takeNumbers("ioffset"), ooffset = words.takeNumbers("ooffset");
  const extras = [words.take("CB"), words.take("scale")].filter((word): word is string => word !== undefined);
  const multigpu = words.takeNumbers("multigpu")?.[0];
  if (words.take("autoallocation")) extras.push(`autoallocation_${words.need("on", "off")}`);
  if (!words.valid || !words.finished) return undefined;
  return {
    ...{ length, batch, direction, real, inplace, precision, idist, odist, ioffset, ooffset, multigpu, extras },
    ...{ istride: input.stride, itype: input.type, inputBricks: input.bricks },
    ...{ ostride: output.stride, otype: output.type, outputBricks: output.bricks },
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

/** A short name for tables, such as `64x64 b10 single r2c ip`. Other text comes back as it is. */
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
