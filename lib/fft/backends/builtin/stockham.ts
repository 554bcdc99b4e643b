import { bluestein } from "./bluestein.ts";
import { type Kernel, rootsOfUnity } from "./kernel.ts";
import { PASSES } from "./passes.ts";

function factor(n: number, radices: Iterable<number>): number[] | undefined {
  const factors: number[] = [];
  for (const radix of radices) for (; n % radix === 0; n /= radix) factors.push(radix);
  return n === 1 ? factors : undefined;
}

/** A mixed-radix Stockham FFT, which needs no reordering, and Bluestein's algorithm where a prime factor is large. */
export function planStockham(n: number): Kernel {
  const radices = factor(n, PASSES.keys());
  if (!radices) {
    let m = 2 * n;
    while (!factor(m, [2, 3, 5])) m += 2;
    return bluestein(n, m, planStockham(m));
  }
  let done = 1;
  const steps = radices.map((radix) => {
    const run = 2 * done;
    done *= radix;
    return { pass: PASSES.get(radix)!, m: n / done | 0, run };
  });
  const roots = rootsOfUnity(n);
  const scratch = new Float64Array(2 * n);
  return (data) => {
    let from = data;
    let to: Float64Array = scratch;
    for (let i = 0; i < steps.length; i++) {
      const { pass, m, run } = steps[i]!;
      const written = to;
      pass(from, to, roots, m, run);
      to = from;
      from = written;
    }
    return from;
  };
}
