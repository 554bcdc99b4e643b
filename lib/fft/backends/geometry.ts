import { product, sum } from "../../core/numbers.ts";
import { layoutOf, type Transform } from "../problem.ts";

/** One axis of an array. The step counts real numbers, of which a complex element has two. */
export interface Axis {
  count: number;
  step: number;
}

/** Where the input or the output lies in its buffer. */
export interface Grid {
  /** Real numbers in one element. */
  width: 1 | 2;
  /** The batch, then the axes of the transform, slowest first. */
  axes: readonly Axis[];
}

export function gridOf(transform: Transform, end: "input" | "output"): Grid {
  const { type, shape, stride, dist } = layoutOf(transform, end);
  const width = type === "R" ? 1 : 2;
  const axes = shape.map((count, axis) => ({ count, step: stride[axis]! * width }));
  return { width, axes: [{ count: transform.batch, step: dist * width }, ...axes] };
}

export function countOf(axes: readonly Axis[]): number {
  return product(axes.map(({ count }) => count));
}

function extentOf({ width, axes }: Grid): number {
  return width + sum(axes.map(({ count, step }) => (count - 1) * step));
}

/** The offset of the element that comes `index`th in row-major order. */
export function offsetOf(axes: readonly Axis[], index: number): number {
  let offset = 0;
  for (let axis = axes.length - 1; axis >= 0; axis--) {
    const { count, step } = axes[axis]!;
    offset += index % count * step;
    index = Math.floor(index / count);
  }
  return offset;
}

/** The real numbers in each buffer. In place, the two are one buffer. */
export function bufferLengths(transform: Transform): { input: number; output: number } {
  const input = extentOf(gridOf(transform, "input"));
  const output = extentOf(gridOf(transform, "output"));
  const both = Math.max(input, output);
  return transform.inplace ? { input: both, output: both } : { input, output };
}

export function floatsFor({ precision }: Transform): Float32ArrayConstructor | Float64ArrayConstructor {
  return precision === "double" ? Float64Array : Float32Array;
}

/** The size of each buffer, and of the two together. */
export function bufferBytes(transform: Transform): { input: number; output: number; total: number } {
  const lengths = bufferLengths(transform);
  const size = floatsFor(transform).BYTES_PER_ELEMENT;
  const input = lengths.input * size;
  const output = lengths.output * size;
  return { input, output, total: transform.inplace ? input : input + output };
}

export function isRealInverse({ real, direction }: Transform): boolean {
  return real && direction > 0;
}

/** Real inverse transforms use their input as scratch, even out of place. */
export function overwritesInput(transform: Transform): boolean {
  return transform.inplace || isRealInverse(transform);
}

/** Whether the transform is in place, yet a row of its output does not simply replace that row of its input. */
export function rearrangesInPlace(transform: Transform): boolean {
  if (!transform.inplace) return false;
  const input = gridOf(transform, "input");
  const output = gridOf(transform, "output");
  const last = transform.length.length;
  return input.axes.some(({ count, step }, axis) => {
    const other = output.axes[axis]!.step;
    return transform.real && axis === last
      ? step !== input.width || other !== output.width
      : count > 1 && step !== other;
  });
}

/** Whether two elements have the same address. */
export function overlaps(grid: Grid): boolean {
  const axes = grid.axes.filter(({ count }) => count > 1).sort((a, b) => a.step - b.step);
  if (axes.every(({ step }, i) => step >= extentOf({ ...grid, axes: axes.slice(0, i) }))) return false;
  // Axes that do not nest may still interleave without meeting.
  const taken = new Uint8Array(extentOf(grid));
  const count = countOf(axes);
  for (let index = 0; index < count; index++) if (taken[offsetOf(axes, index)]!++) return true;
  return false;
}
