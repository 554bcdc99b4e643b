/**
 * A forward FFT of one fixed length, on complex numbers with their parts side by side. It may overwrite `data`, and
 * returns the array that holds the result, which is good until the next call.
 */
export type Kernel = (data: Float64Array) => Float64Array;

/** Makes the kernel for any length. */
export type Planner = (n: number) => Kernel;

/** The first `count` powers of exp(-2 pi i / n). */
export function rootsOfUnity(n: number, count: number = n): Float64Array {
  const roots = new Float64Array(2 * count);
  for (let k = 0; k < count; k++) {
    roots[2 * k] = Math.cos(2 * Math.PI * k / n);
    roots[2 * k + 1] = -Math.sin(2 * Math.PI * k / n);
  }
  return roots;
}
