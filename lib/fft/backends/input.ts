import { seededRandom } from "../../core/random.ts";
import type { Transform } from "../problem.ts";
import type { Floats } from "./backend.ts";
import { bufferLengths, countOf, floatsFor, gridOf, isRealInverse, offsetOf } from "./geometry.ts";

const DRAWN = 2 ** 16;

/** The numbers drawn so far, which every input begins with. */
const drawn: number[] = [];
const draw = seededRandom("fft input");

/** A run of numbers that is copied to the end of those that a buffer has so far. */
export interface Copy {
  from: number;
  to: number;
  count: number;
}

/** How to fill an input buffer with noise: write `start`, then make the copies in order. */
export interface Noise {
  start: Floats;
  copies: Copy[];
}

/** A short draw that is copied over the buffer. Drawing and sending gigabytes would keep a GPU waiting. */
export function noiseFor(transform: Transform): Noise {
  const length = bufferLengths(transform).input;
  const drawnLength = Math.min(DRAWN, length);
  while (drawn.length < drawnLength) drawn.push(draw() - 0.5);
  const start = new (floatsFor(transform))(drawn.slice(0, drawnLength));

  // Each copy is half of what there is, from a random place, so that the noise has no period.
  const random = seededRandom("fft copies");
  const copies: Copy[] = [];
  let filled = drawnLength;
  while (filled < length) {
    const half = Math.floor(filled / 2);
    const count = Math.min(half, length - filled);
    copies.push({ from: Math.floor(random() * half), to: filled, count });
    filled += count;
  }
  return { start, copies };
}

/** The first and the middle column of a real array's spectrum mirror themselves. Libraries count on that. */
function makeHermitian(transform: Transform, data: Floats): void {
  const { axes } = gridOf(transform, "input");
  const rows = axes.slice(0, -1);
  const n = transform.length.at(-1)!;
  const count = countOf(rows);
  for (let row = 0; row < count; row++) {
    let mirror = 0;
    let rest = row;
    for (let axis = rows.length - 1; axis >= 0; axis--) {
      const { count, step } = rows[axis]!;
      const index = rest % count;
      mirror += (axis === 0 ? index : (count - index) % count) * step;
      rest = Math.floor(rest / count);
    }
    for (const column of n % 2 === 0 ? [0, n / 2] : [0]) {
      const shift = column * axes.at(-1)!.step;
      const from = offsetOf(rows, row) + shift;
      const to = mirror + shift;
      data[to] = data[from]!;
      data[to + 1] = to === from ? 0 : -data[from + 1]!;
    }
  }
}

/** The whole input buffer, gaps included: the same noise in every process. */
export function makeInput(transform: Transform): Floats {
  const data = new (floatsFor(transform))(bufferLengths(transform).input);
  const { start, copies } = noiseFor(transform);
  data.set(start);
  for (const { from, to, count } of copies) data.copyWithin(to, from, from + count);
  if (isRealInverse(transform)) makeHermitian(transform, data);
  return data;
}
