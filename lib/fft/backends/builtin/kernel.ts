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

/** Writes x * y for the first `n` elements. A sign of -1 conjugates x before, or the product after. */
function multiply(x: Float64Array, y: Float64Array, to: Float64Array, n: number, before: number, after: number): void {
  for (let i = 0; i < 2 * n; i += 2) {
    const re = x[i]!;
    const im = before * x[i + 1]!;
    to[i] = re * y[i]! - im * y[i + 1]!;
    to[i + 1] = after * (re * y[i + 1]! + im * y[i]!);
  }
}

/** Any length `n` as a convolution with a chirp, through `fft` of a length `m` of at least 2n - 1. */
export function bluestein(n: number, m: number, fft: Kernel): Kernel {
  const chirp = new Float64Array(2 * n);
  const work = new Float64Array(2 * m);
  // k squared is kept modulo 2n, or the angle would lose digits at large k.
  let square = 0;
  for (let k = 0; k < n; square = (square + 2 * k + 1) % (2 * n), k++) {
    const cos = Math.cos(Math.PI * square / n);
    const sin = Math.sin(Math.PI * square / n);
    const mirror = (m - k) % m;
    chirp[2 * k] = cos;
    chirp[2 * k + 1] = -sin;
    work[2 * k] = work[2 * mirror] = cos / m;
    work[2 * k + 1] = work[2 * mirror + 1] = sin / m;
  }
  const filter = fft(work).slice();
  return (data) => {
    multiply(data, chirp, work, n, 1, 1);
    work.fill(0, 2 * n);
    // The inverse FFT is the forward one between two conjugations.
    multiply(fft(work), filter, work, m, 1, -1);
    multiply(fft(work), chirp, data, n, -1, 1);
    return data;
  };
}
