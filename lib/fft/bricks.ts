import { zip } from "../core/collections.ts";
import { UserError } from "../core/errors.ts";
import { product, sum } from "../core/numbers.ts";
import { plural, shorten } from "../core/text.ts";
import { hasOwnLayout, layoutOf, type Problem, type Transform } from "./problem.ts";
import { geometric } from "./suites/sizes.ts";
import { type Brick, countDevices, formatBrickToken, formatToken, parseToken } from "./token.ts";

/** How many ways each axis is cut, slowest axis first. */
export type Grid = readonly number[];

/** The devices that one transform runs on. */
export interface Spread {
  ranks: number;
  /** For each rank. */
  gpus: number;
  /** Of the ranks if there are several, else of the GPUs. Left out, the bench chooses. */
  ingrid?: Grid;
  outgrid?: Grid;
  /** The grids are those of a scaling suite, which the original sends later in the command line. */
  slabs?: boolean;
}

function allGrids(count: number, axes: number): Grid[] {
  if (axes === 1) return [[count]];
  const grids: Grid[] = [];
  for (let ways = 1; ways <= count; ways++) {
    if (count % ways === 0) grids.push(...allGrids(count / ways, axes - 1).map((rest) => [ways, ...rest]));
  }
  return grids;
}

/** The grid that the benches choose: the first whose bricks have the least surface. */
export function defaultGrid(length: readonly number[], count: number): Grid {
  const surface = (grid: Grid): number => {
    const sides = zip(length, grid).map(([n, ways]) => Math.floor(n / ways));
    const nextSides = [...sides.slice(1), ...sides.slice(0, 1)];
    return sum(zip(sides, nextSides).map(product));
  };
  return allGrids(count, length.length).reduce((best, grid) => surface(grid) < surface(best) ? grid : best);
}

function cut(batch: number, shape: readonly number[], grid: Grid, gpus: number): Brick[] {
  return Array.from({ length: product(grid) }, (_, index) => {
    const lower = [0];
    const upper = [batch];
    zip(shape, grid).forEach(([n, ways], axis) => {
      const piece = Math.floor(index / product(grid.slice(0, axis))) % ways;
      lower.push(Math.floor(n / ways) * piece);
      upper.push(piece === ways - 1 ? n : Math.floor(n / ways) * (piece + 1));
    });
    const extent = zip(lower, upper).map(([start, end]) => end - start);
    const stride = extent.map((_, axis) => product(extent.slice(axis + 1)));
    return { lower, upper, stride, rank: Math.floor(index / gpus), device: index % gpus };
  });
}

/** Whether each given grid has one entry for each axis. The benches refuse any other. */
export function gridsFit({ length }: Transform, { ingrid, outgrid }: Spread): boolean {
  return [ingrid, outgrid].every((grid) => (grid ?? length).length === length.length);
}

/** The token that a bench will print. Where it will refuse the grids, a token that names just the device count. */
export function predictToken(transform: Transform, spread: Spread | undefined): string {
  const { ranks = 1, gpus = 1, ingrid, outgrid } = spread ?? {};
  const { length, batch } = transform;
  if (!spread || ranks * gpus === 1) return formatToken(transform);
  if (!gridsFit(transform, spread)) return `${formatToken(transform)}_multigpu_${ranks * gpus}`;
  const within = defaultGrid(length, ranks > 1 ? gpus : 1);
  const bricks = (shape: readonly number[], grid: Grid = defaultGrid(length, ranks > 1 ? ranks : gpus)): Brick[] =>
    cut(batch, shape, zip(grid, within).map(product), gpus);
  // The benches cut the full length of an input, even a Hermitian one.
  return formatBrickToken(transform, bricks(length, ingrid), bricks(layoutOf(transform, "output").shape, outgrid));
}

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
