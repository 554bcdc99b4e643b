import { UserError } from "../../core/errors.ts";
import { product } from "../../core/numbers.ts";
import { quoted } from "../../core/text.ts";
import { predictToken, type Spread } from "../bricks.ts";
import { layoutOf, type Transform } from "../problem.ts";
import { type ParsedToken, parseToken } from "../token.ts";
import { type BenchOptions, usageError } from "./arguments.ts";

/** A problem that the command line asks for. */
export interface Request {
  token: string;
  transform: Transform;
  /** A part of it that no back end does. */
  unsupported?: string;
}

type End = "input" | "output";

const MAX_DEVICES = 65_536;

/** By the value of `--itype` and `--otype`. */
const ARRAY_TYPES = ["CI", "CP", "R", "HI", "HP"];

/** Whether an end of the transform can have this type, interleaved or planar. */
function suits(type: string | undefined, transform: Transform, end: End): boolean {
  return type === undefined || type === "UN" || type[0] === layoutOf(transform, end).type[0];
}

function unsupportedIn(transform: Transform, types: (string | undefined)[], distributed: boolean): string | undefined {
  if (distributed) return "a transform over several GPUs or ranks";
  if (transform.precision === "half") return "half precision";
  return types.some((type) => type?.endsWith("P")) ? "planar data" : undefined;
}

/** What only a token can ask for. */
function unsupportedInToken({ ioffset = [], ooffset = [], idist, odist, extras }: ParsedToken): string | undefined {
  if ([...ioffset, ...ooffset].some((offset) => offset > 0)) return "an offset";
  if (idist === 0 || odist === 0) return "a distance of 0";
  return extras.length > 0 ? `the token's ${extras[0]}` : undefined;
}

function isSound(parsed: ParsedToken): boolean {
  const { length, batch, itype, otype } = parsed;
  if (length.length > 3 || length.includes(0) || batch === 0) return false;
  return suits(itype, parsed, "input") && suits(otype, parsed, "output");
}

/** `hasRanks` says that the driver took this program for an MPI worker. */
export function requestFromToken(token: string, hasRanks: boolean): Request {
  const parsed = parseToken(token);
  if (!parsed || !isSound(parsed)) {
    throw new UserError(`${quoted(token)} is not the token of an FFT. Copy one from a "Token:" line or a .dat file.`);
  }
  const { inputBricks, outputBricks, multigpu = 1, itype, otype } = parsed;
  const distributed = hasRanks || multigpu > 1 || inputBricks.length + outputBricks.length > 0;
  const unsupported = unsupportedIn(parsed, [itype, otype], distributed) ?? unsupportedInToken(parsed);
  return { token, transform: parsed, unsupported };
}

function transformOf(options: BenchOptions): Transform {
  const { length, batch = 1, transformType = 0 } = options;
  const precision = options.precision ?? (options.double ? "double" : "single");
  if (length.length === 0) throw usageError("Give --length or --token");
  if (length.length > 3) throw usageError(`--length takes 1 to 3 values, not ${length.length}`);
  if (options.double && precision !== "double") throw usageError(`--double contradicts --precision ${precision}`);
  for (const name of ["istride", "ostride", "ingrid", "outgrid", "imgrid", "omgrid"] as const) {
    const count = options[name].length;
    if (count > 0 && count !== length.length) throw usageError(`--${name} needs a value for each length`);
  }
  return {
    length,
    batch,
    precision,
    direction: transformType % 2 === 0 ? -1 : 1,
    real: transformType >= 2,
    inplace: !options.outOfPlace,
    istride: options.istride.length > 0 ? options.istride : undefined,
    ostride: options.ostride.length > 0 ? options.ostride : undefined,
    idist: options.idist,
    odist: options.odist,
  };
}

function gridWithin(grid: readonly number[], parts: number): readonly number[] | undefined {
  if (grid.length === 0) return undefined;
  if (product(grid) > parts) throw usageError("A grid has more parts than --ngpus");
  return grid;
}

function spreadOf({ ngpus: gpus = 1, ingrid, outgrid, imgrid, omgrid }: BenchOptions): Spread {
  const ranks = Math.max(product(imgrid), product(omgrid));
  if (ranks * gpus > MAX_DEVICES) throw usageError(`A problem may have at most ${MAX_DEVICES} devices`);
  if (ranks > 1) return { ranks, gpus, ingrid: gridWithin(imgrid, ranks), outgrid: gridWithin(omgrid, ranks) };
  return { ranks, gpus, ingrid: gridWithin(ingrid, gpus), outgrid: gridWithin(outgrid, gpus) };
}

function arrayTypeOf(options: BenchOptions, transform: Transform, end: End): string {
  const flag = end === "input" ? "itype" : "otype";
  const type = ARRAY_TYPES[options[flag] ?? -1] ?? layoutOf(transform, end).type;
  if (suits(type, transform, end)) return type;
  throw usageError(`--${flag} ${options[flag]} does not suit -t ${options.transformType ?? 0}`);
}

export function requestFromFlags(options: BenchOptions): Request {
  const transform = transformOf(options);
  const itype = arrayTypeOf(options, transform, "input");
  const otype = arrayTypeOf(options, transform, "output");
  const spread = spreadOf(options);
  const interleavedToken = predictToken(transform, spread);
  const token = interleavedToken.replace(/[A-Z]+(_ostride[\d_]+)[A-Z]+/, `${itype}$1${otype}`);
  const distributed = options.benchmark || spread.ranks * spread.gpus > 1;
  return { token, transform, unsupported: unsupportedIn(transform, [itype, otype], distributed) };
}
