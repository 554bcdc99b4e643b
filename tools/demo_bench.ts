// The demo's benchmark: times the FFT that its argument names, and prints the table that any benchmark can print.
import type { Kernel, Planner } from "../lib/fft/backends/builtin/kernel.ts";
import { planRadix2 } from "../lib/fft/backends/builtin/radix2.ts";
import { planStockham } from "../lib/fft/backends/builtin/stockham.ts";

const PLANNERS: Readonly<Record<string, Planner>> = { radix2: planRadix2, stockham: planStockham };
// Radix 2 must pad these lengths to nearly four times their size.
const LENGTHS = [135, 270, 540];
const RUNS = 200;

/** The best of many short runs, so that neither the compiler's warm-up nor a busy CPU is in the figure. */
function bestMicroseconds(fft: Kernel, length: number): number {
  const data = new Float64Array(2 * length);
  let bestMs = Infinity;
  for (let run = 0; run < RUNS; run++) {
    data.fill(1);
    const start = performance.now();
    fft(data);
    bestMs = Math.min(bestMs, performance.now() - start);
  }
  return 1000 * bestMs;
}

const plan = PLANNERS[Deno.args[0] ?? ""];
if (!plan) throw new RangeError(`Name one of these FFTs: ${Object.keys(PLANNERS).join(", ")}`);

console.log("case,value,unit");
for (const length of LENGTHS) console.log(`${length} points,${bestMicroseconds(plan(length), length).toFixed(3)},us`);
