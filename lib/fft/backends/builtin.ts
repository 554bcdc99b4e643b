import { product, sum } from "../../core/numbers.ts";
import { type Backend, Skipped } from "./backend.ts";
import { planRadix2 } from "./builtin/radix2.ts";
import { planStockham } from "./builtin/stockham.ts";
import { planTransform } from "./builtin/transform.ts";
import { bufferBytes, rearrangesInPlace } from "./geometry.ts";
import { HostStage } from "./host.ts";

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
