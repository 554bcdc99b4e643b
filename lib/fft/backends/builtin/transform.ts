import type { Transform } from "../../problem.ts";
import type { Floats } from "../backend.ts";
import { type Axis, countOf, gridOf, isRealInverse, offsetOf, rearrangesInPlace } from "../geometry.ts";
import type { Planner } from "./kernel.ts";
import { complexLine, type Line, realLine } from "./lines.ts";

interface View {
  data: Floats;
  axes: readonly Axis[];
}

/** Gives the call that applies `line` to every line along one axis. */
function sweep(line: Line, axis: number, from: View, to: View): () => void {
  const starts = ({ axes }: View): Int32Array => {
    const others = axes.filter((_, i) => i !== axis);
    return new Int32Array(countOf(others)).map((_, i) => offsetOf(others, i));
  };
  const fromStarts = starts(from);
  const toStarts = from === to ? fromStarts : starts(to);
  const fromStep = from.axes[axis]!.step;
  const toStep = to.axes[axis]!.step;
  return () => {
    for (let i = 0; i < fromStarts.length; i++) {
      line(from.data, fromStarts[i]!, fromStep, to.data, toStarts[i]!, toStep);
    }
  };
}

/** Gives the call that does a whole batch, one axis after another. Like FFTW, it does not scale the inverse. */
export function planTransform(transform: Transform, planner: Planner, input: Floats, output: Floats): () => void {
  const { length, direction, real } = transform;
  const rank = length.length;
  const source = rearrangesInPlace(transform) ? input.slice() : input;
  const from = { data: source, axes: gridOf(transform, "input").axes };
  const to = { data: output, axes: gridOf(transform, "output").axes };
  const rows = sweep((real ? realLine : complexLine)(length.at(-1)!, direction, planner), rank, from, to);
  // The other axes are done on whichever end is complex.
  const spectrum = isRealInverse(transform) ? from : to;
  const columns = length.slice(0, -1).map((n, i) =>
    sweep(complexLine(n, direction, planner), i + 1, spectrum, spectrum)
  );
  const sweeps = spectrum === from ? [...columns, rows] : [rows, ...columns];
  return () => {
    if (source !== input) source.set(input);
    for (const run of sweeps) run();
  };
}
