import { UserError } from "../../core/errors.ts";
import { product } from "../../core/numbers.ts";
import { quoted } from "../../core/text.ts";
import { predictToken, type Spread } from "../../fft/bricks.ts";
import { layoutOf, type Transform } from "../../fft/problem.ts";
import { parseToken } from "../../fft/token.ts";
import { type Options, PROBLEM_ARGUMENTS, usageError } from "./arguments.ts";

/** The problem that the command line asks for. */
export interface Request {
  token: string;
  transform: Transform;
  /** A part of it that no back end does. */
  unsupported?: string;
}

const MAX_DEVICES = 65_536;

/** By the value of `--itype` and `--otype`. */
const ARRAY_TYPES = ["CI", "CP", "R", "HI", "HP"];

/** Whether an end of the transform can have this type, interleaved or planar. */
function suits(type: string | undefined, transform: Transform, end: "input" | "output"): boolean {
  return type === undefined || type === "UN" || type[0] === layoutOf(transform, end).type[0];
}

function unsupportedIn(transform: Transform, types: (string | undefined)[], distributed: boolean): string | undefined {
  if (distributed) return "a transform over several GPUs or ranks";
  if (transform.precision === "half") return "half precision";
  return types.some((type) => type?.endsWith("P")) ? "planar data" : undefined;
}

function fromToken(token: string, options: Options): Request {
  const clash = Object.entries(PROBLEM_ARGUMENTS).find(([name]) =>
    [options[name as keyof Options]].flat().some((value) => value !== undefined && value !== false)
  );
  if (clash) throw usageError(`--token holds the whole problem, so leave out ${clash[1].flags[0]}`);
  const parsed = parseToken(token);
  if (
    !parsed || parsed.length.length > 3 || [...parsed.length, parsed.batch].includes(0) ||
    !suits(parsed.itype, parsed, "input") || !suits(parsed.otype, parsed, "output")
  ) throw new UserError(`${quoted(token)} is not the token of an FFT. Copy one from a "Token:" line or a .dat file.`);
  const { inputBricks, outputBricks, multigpu = 1, itype, otype, ioffset = [], ooffset = [], extras } = parsed;
  const distributed = options.benchmark || multigpu > 1 || inputBricks.length + outputBricks.length > 0;
  const unsupported = unsupportedIn(parsed, [itype, otype], distributed) ??
    ([...ioffset, ...ooffset].some((offset) => offset > 0) ? "an offset" : undefined) ??
    (parsed.idist === 0 || parsed.odist === 0 ? "a distance of 0" : undefined) ??
    (extras.length > 0 ? `the token's ${extras[0]}` : undefined);
  return { token, transform: parsed, unsupported };
}

function transformOf(options: Options): Transform {
  const { length, batch = 1, transformType = 0, precision = options.double ? "double" : "single" } = options;
  if (length.length === 0) throw usageError("Give --length or --token");
  if (length.length > 3) throw usageError(`--length takes 1 to 3 values, not ${length.length}`);
  if (options.double && precision !== "double") throw usageError(`--double contradicts --precision ${precision}`);
  for (const name of ["istride", "ostride", "ingrid", "outgrid", "imgrid", "omgrid"] as const) {
    if (![0, length.length].includes(options[name].length)) throw usageError(`--${name} needs a value for each length`);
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

function spreadOf({ ngpus: gpus = 1, ingrid, outgrid, imgrid, omgrid }: Options): Spread {
  const ranks = Math.max(product(imgrid), product(omgrid));
  if (ranks * gpus > MAX_DEVICES) throw usageError(`A problem may have at most ${MAX_DEVICES} devices`);
  const [input, output] = (ranks > 1 ? [imgrid, omgrid] : [ingrid, outgrid]).map((grid) => {
    if (grid.length === 0) return undefined;
    if (product(grid) <= (ranks > 1 ? ranks : gpus)) return grid;
    throw usageError("A grid has more parts than --ngpus");
  });
  return { ranks, gpus, ingrid: input, outgrid: output };
}

function fromFlags(options: Options): Request {
  const transform = transformOf(options);
  const [itype, otype] = ([["itype", "input"], ["otype", "output"]] as const).map(([flag, end]) => {
    const type = ARRAY_TYPES[options[flag] ?? -1] ?? layoutOf(transform, end).type;
    if (suits(type, transform, end)) return type;
    throw usageError(`--${flag} ${options[flag]} does not suit -t ${options.transformType ?? 0}`);
  });
  const spread = spreadOf(options);
  const devices = spread.ranks * spread.gpus;
  const token = predictToken(transform, spread).replace(/[A-Z]+(_ostride[\d_]+)[A-Z]+/, `${itype}$1${otype}`);
  return { token, transform, unsupported: unsupportedIn(transform, [itype, otype], options.benchmark || devices > 1) };
}

export function readRequest(options: Options): Request {
  return options.token === undefined ? fromFlags(options) : fromToken(options.token, options);
}
