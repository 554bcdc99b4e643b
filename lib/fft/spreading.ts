import { UserError } from "../core/errors.ts";
import { product } from "../core/numbers.ts";
import { plural, shorten } from "../core/text.ts";
import { predictToken, type Spread } from "./bricks.ts";
import { hasOwnLayout, type Problem, type Transform } from "./problem.ts";
import { geometric } from "./suites/ranges.ts";
import { countDevices, parseToken } from "./token.ts";

/** One way in which a problem runs. */
export interface SpreadProblem {
  /** The token that the bench will print. */
  name: string;
  transform: Transform;
  /** Absent on one device. */
  spread?: Spread;
  /** Stands for the transform and its grids in the command line. */
  token?: string;
}

/** Refuses grids that no bench would take. */
export function checkGrids({ ranks, gpus, ingrid, outgrid }: Spread): void {
  const [countFlag, count] = ranks > 1 ? ["--mp_size", ranks] : ["--ngpus", gpus];
  for (const [flag, grid] of [["--ingrid", ingrid], ["--outgrid", outgrid]] as const) {
    if (!grid) continue;
    if (count === 1) throw new UserError(`${flag} spreads a problem over devices. Add --ngpus or --mp_size.`);
    if (product(grid) === count) continue;
    const bricks = plural(product(grid), "brick");
    throw new UserError(`${flag} ${grid.join(" ")} makes ${bricks}, but ${countFlag} is ${count}. Make them equal.`);
  }
}

function onDevices(transform: Transform, spread: Spread): SpreadProblem {
  if (spread.ranks * spread.gpus === 1) return { name: predictToken(transform, undefined), transform };
  if (hasOwnLayout(transform)) {
    throw new UserError(
      `${predictToken(transform, undefined)} has strides or distances, which bricks on several devices cannot keep. ` +
        "Leave out --ngpus and --mp_size, or that suite.",
    );
  }
  return { name: predictToken(transform, spread), transform, spread };
}

function scaled(transform: Transform, scaling: string, { ranks, gpus, ingrid, outgrid }: Spread): SpreadProblem[] {
  if (ingrid || outgrid) {
    throw new UserError("A scaling suite chooses its own grids. Leave out --ingrid and --outgrid.");
  }
  if (ranks > 1 && gpus > 1) {
    throw new UserError("A scaling suite varies the number of GPUs or of ranks. Give --ngpus or --mp_size, not both.");
  }
  return geometric(1, ranks * gpus, 2).map((count) => {
    const length = transform.length.map((n) => scaling === "weak" ? n * count : n);
    // Slabs need the fewest transposes.
    const slab = (axis: number): number[] => length.map((_, i) => i === axis ? count : 1);
    const grids = length.length > 1 ? { ingrid: slab(length.length - 1), outgrid: slab(0), slabs: true } : {};
    return onDevices({ ...transform, length }, { ranks: ranks > 1 ? count : 1, gpus: gpus > 1 ? count : 1, ...grids });
  });
}

function verbatim(transform: Transform, token: string, asked: Spread | undefined): SpreadProblem {
  const { ranks, gpusPerRank: gpus } = countDevices(parseToken(token)!);
  if (asked && asked.ranks * asked.gpus > 1 && (asked.ranks !== ranks || asked.gpus !== gpus)) {
    throw new UserError(`${shorten(token, 200)} fixes its own devices. Leave out --ngpus and --mp_size.`);
  }
  return { name: token, transform, token, spread: ranks * gpus > 1 ? { ranks, gpus } : undefined };
}

/** How a problem runs on the devices asked for: once, or in a scaling suite on 1, 2, 4, ... of them. */
export function spreadProblem(problem: Problem, asked: Spread): SpreadProblem[] {
  const { tag: _tag, record: _record, meta, token, ...transform } = problem;
  if (token !== undefined) return [verbatim(transform, token, meta?.scaling === undefined ? asked : undefined)];
  return meta?.scaling === undefined ? [onDevices(transform, asked)] : scaled(transform, meta.scaling, asked);
}
