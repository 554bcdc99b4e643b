import { product, sum } from "../../core/numbers.ts";
import type { Transform } from "../problem.ts";
import { type Backend, type Floats, Skipped } from "./backend.ts";
import type { Planner } from "./builtin/kernel.ts";
import { complexLine, type Line, realLine } from "./builtin/lines.ts";
import { planRadix2 } from "./builtin/radix2.ts";
import { planStockham } from "./builtin/stockham.ts";
import { type Axis, bufferBytes, countOf, gridOf, isRealInverse, offsetOf, rearrangesInPlace } from "./geometry.ts";
import { HostStage } from "./host.ts";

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
function planTransform(transform: Transform, planner: Planner, input: Floats, output: Floats): () => void {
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

const PLANNERS = { "builtin": planStockham, "builtin-radix2": planRadix2 };

// Bluestein's algorithm keeps several complex arrays of up to four times the length.
const TABLE_BYTES_PER_POINT = 256;

/** The FFTs that need no library. */
export function builtinBackend(name: keyof typeof PLANNERS): Backend<HostStage> {
  return {
    title: name,
    place: "javascript",
    // The optimising compiler works on another thread, and must be done before the trials.
    warmup: { firstMs: 40, laterMs: 40 },
    hostBytes(transform) {
      const { length, batch } = transform;
      const { input, total } = bufferBytes(transform);
      const lines = sum(length.map((n) => batch * product(length) / n));
      const inputCopies = rearrangesInPlace(transform) ? 2 : 1;
      return total + inputCopies * input + TABLE_BYTES_PER_POINT * sum(length) + 8 * lines;
    },
    createStage: (transform) => new HostStage(transform),
    plan(transform, stage) {
      const { input, output } = stage;
      if (Math.max(input.length, output.length) >= 2 ** 31 || Math.max(...transform.length) > 2 ** 27) {
        throw new Skipped("Problem size is beyond the 32-bit indices of the built-in FFTs");
      }
      const execute = planTransform(transform, PLANNERS[name], input, output);
      return { time: () => stage.time(execute), free() {} };
    },
  };
}
