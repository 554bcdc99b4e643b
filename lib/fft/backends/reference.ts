import { seededRandom } from "../../core/random.ts";
import type { Transform } from "../problem.ts";
import type { Floats } from "./backend.ts";
import { countOf, type Grid, gridOf, isRealInverse, offsetOf } from "./geometry.ts";

/** How an output compares with the definition of the DFT. */
export interface Accuracy {
  /** The largest difference, over the typical size of an output value. NaN if the output holds one. */
  error: number;
  /** The most that rounding explains. */
  tolerance: number;
  checked: number;
  points: number;
}

const MAX_TERMS = 3e7;
const MIN_POINTS = 16;

type Complex = readonly [re: number, im: number];

/** Gives a function that sums one output value term by term. It shares no arithmetic with the built-in FFTs. */
function plainDft(transform: Transform, input: Floats): (batch: number, frequency: readonly number[]) => Complex {
  const { length, direction } = transform;
  const { width, axes } = gridOf(transform, "input");
  const table = (wave: (angle: number) => number): Float64Array[] =>
    length.map((n) => new Float64Array(n).map((_, i) => wave(direction * 2 * Math.PI * i / n)));
  const cosines = table(Math.cos);
  const sines = table(Math.sin);
  const hermitian = isRealInverse(transform);

  function sumAxis(axis: number, start: number, frequency: readonly number[]): Complex {
    const { count, step } = axes[axis + 1]!;
    const n = length[axis]!;
    const k = frequency[axis]!;
    const cos = cosines[axis]!;
    const sin = sines[axis]!;
    const isLast = axis === length.length - 1;
    let re = 0;
    let im = 0;
    let turn = 0;
    for (let j = 0; j < count; j++, turn += turn + k < n ? k : k - n) {
      const at = start + j * step;
      const inner = isLast ? undefined : sumAxis(axis + 1, at, frequency);
      // A stored column also stands for its mirror image, which adds the same real part.
      const weight = isLast && hermitian && j > 0 && 2 * j < n ? 2 : 1;
      const a = inner ? inner[0] : input[at]!;
      const b = inner ? inner[1] : width === 2 ? input[at + 1]! : 0;
      re += weight * (a * cos[turn]! - b * sin[turn]!);
      im += weight * (a * sin[turn]! + b * cos[turn]!);
    }
    return [re, im];
  }
  return (batch, frequency) => sumAxis(0, batch * axes[0]!.step, frequency);
}

function coordinatesOf({ axes }: Grid, index: number): number[] {
  return axes.map(({ count }, axis) => Math.floor(index / countOf(axes.slice(axis + 1))) % count);
}

/** Compares an output with a plain DFT: every point of a small problem, and a spread of points of a large one. */
export function accuracyOf(transform: Transform, input: Floats, output: Floats): Accuracy {
  const grid = gridOf(transform, "output");
  const points = countOf(grid.axes);
  const dft = plainDft(transform, input);
  const terms = countOf(gridOf(transform, "input").axes.slice(1));
  const random = seededRandom("fft points");
  const checked = Math.min(points, Math.max(MIN_POINTS, Math.floor(MAX_TERMS / terms)));
  let worst = 0;
  let energy = 0;
  for (let i = 0; i < checked; i++) {
    const first = Math.floor(i * points / checked);
    const next = Math.floor((i + 1) * points / checked);
    const index = i === 0 ? 0 : i === checked - 1 ? points - 1 : first + Math.floor(random() * (next - first));
    const [batch = 0, ...frequency] = coordinatesOf(grid, index);
    const at = offsetOf(grid.axes, index);
    dft(batch, frequency).slice(0, grid.width).forEach((expected, part) => {
      worst = Math.max(worst, Math.abs(output[at + part]! - expected));
      energy += expected ** 2;
    });
  }
  const tolerance = transform.precision === "double" ? 1e-11 : 5e-5;
  return { error: worst / Math.sqrt(energy / checked), tolerance, checked, points };
}
