import { bluestein, type Kernel, rootsOfUnity } from "./kernel.ts";

function reverseBits(data: Float64Array, n: number): void {
  let j = 0;
  for (let i = 1; i < n; i++) {
    let bit = n >> 1;
    for (; j & bit; bit >>= 1) j ^= bit;
    j ^= bit;
    if (i >= j) continue;
    const re = data[2 * i]!;
    const im = data[2 * i + 1]!;
    data[2 * i] = data[2 * j]!;
    data[2 * i + 1] = data[2 * j + 1]!;
    data[2 * j] = re;
    data[2 * j + 1] = im;
  }
}

/** Joins each pair of neighbouring transforms of length `half`. */
function join(data: Float64Array, roots: Float64Array, n: number, half: number): void {
  const rootStep = n / half | 0;
  for (let start = 0; start < n; start += 2 * half) {
    for (let k = 0; k < half; k++) {
      const even = 2 * (start + k);
      const odd = even + 2 * half;
      const wr = roots[k * rootStep]!;
      const wi = roots[k * rootStep + 1]!;
      const re = data[odd]! * wr - data[odd + 1]! * wi;
      const im = data[odd]! * wi + data[odd + 1]! * wr;
      data[odd] = data[even]! - re;
      data[odd + 1] = data[even + 1]! - im;
      data[even]! += re;
      data[even + 1]! += im;
    }
  }
}

/** The textbook Cooley-Tukey FFT for powers of two, and Bluestein's algorithm for other lengths. */
export function planRadix2(n: number): Kernel {
  if ((n & (n - 1)) !== 0) {
    const m = 1 << (32 - Math.clz32(2 * n - 1));
    return bluestein(n, m, planRadix2(m));
  }
  const roots = rootsOfUnity(n, n >> 1);
  return (data) => {
    reverseBits(data, n);
    for (let half = 1; half < n; half *= 2) join(data, roots, n, half);
    return data;
  };
}
