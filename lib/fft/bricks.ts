import { zip } from "../core/collections.ts";
import { product, sum } from "../core/numbers.ts";
import { layoutOf, type Transform } from "./problem.ts";
import { type Brick, formatBrickToken, formatToken } from "./token.ts";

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
