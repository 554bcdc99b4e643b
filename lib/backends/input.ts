import { seededRandom } from "../core/random.ts";
import type { Transform } from "../fft/problem.ts";
import type { Floats } from "./backend.ts";
import { bufferLengths, countOf, floatsFor, gridOf, isRealInverse, offsetOf } from "./geometry.ts";

const DRAWN = 2 ** 20;
const PIECE = 4099;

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
  const random = seededRandom("fft input");
  for (let i = 0; i < Math.min(DRAWN, data.length); i++) data[i] = random() - 0.5;
  // Drawing gigabytes would keep a GPU waiting. Pieces are copied from random places, so that there is no period.
  for (let i = DRAWN; i < data.length; i += PIECE) {
    const from = Math.floor(random() * (DRAWN - PIECE));
    data.copyWithin(i, from, from + PIECE);
  }
  if (isRealInverse(transform)) makeHermitian(transform, data);
  return data;
}
