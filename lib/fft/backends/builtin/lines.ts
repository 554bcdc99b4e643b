import type { Floats } from "../backend.ts";
import { type Planner, rootsOfUnity } from "./kernel.ts";

/** Transforms one line of an array, reading all of it before it writes. Offsets and steps count real numbers. */
export type Line = (from: Floats, start: number, step: number, to: Floats, toStart: number, toStep: number) => void;

/** A sign of -1 conjugates the `n` complex numbers, which on both ends turns a forward FFT into the inverse. */
function gather(n: number, sign: number, from: Floats, start: number, step: number, work: Float64Array): void {
  let i = start;
  for (let k = 0; k < 2 * n; k += 2, i += step) {
    work[k] = from[i]!;
    work[k + 1] = sign * from[i + 1]!;
  }
}

// Kept separate from `gather`, so that each access sees one type of array and compiles to a plain load or store.
function scatter(n: number, sign: number, work: Float64Array, to: Floats, start: number, step: number): void {
  let o = start;
  for (let k = 0; k < 2 * n; k += 2, o += step) {
    to[o] = work[k]!;
    to[o + 1] = sign * work[k + 1]!;
  }
}

export function complexLine(n: number, direction: -1 | 1, planner: Planner): Line {
  const fft = planner(n);
  const work = new Float64Array(2 * n);
  return (from, start, step, to, toStart, toStep) => {
    gather(n, -direction, from, start, step, work);
    scatter(n, -direction, fft(work), to, toStart, toStep);
  };
}

function oddRealForward(n: number, planner: Planner): Line {
  const fft = planner(n);
  const work = new Float64Array(2 * n);
  return (from, start, step, to, toStart, toStep) => {
    work.fill(0);
    for (let j = 0; j < n; j++) work[2 * j] = from[start + j * step]!;
    scatter((n + 1) >> 1, 1, fft(work), to, toStart, toStep);
  };
}

function oddRealInverse(n: number, planner: Planner): Line {
  const fft = planner(n);
  const work = new Float64Array(2 * n);
  const half = n >> 1;
  return (from, start, step, to, toStart, toStep) => {
    gather(half + 1, -1, from, start, step, work);
    for (let k = 2; k < n; k += 2) {
      work[2 * n - k] = work[k]!;
      work[2 * n - k + 1] = -work[k + 1]!;
    }
    const result = fft(work);
    for (let j = 0; j < n; j++) to[toStart + j * toStep] = result[2 * j]!;
  };
}

/** Takes the reals as half as many complex numbers, then parts the spectra of the even and the odd ones. */
function evenRealForward(n: number, planner: Planner): Line {
  const half = n >> 1;
  const fft = planner(half);
  const work = new Float64Array(n);
  const roots = rootsOfUnity(n, half + 1);
  return (from, start, step, to, toStart, toStep) => {
    for (let j = 0; j < n; j++) work[j] = from[start + j * step]!;
    const z = fft(work);
    let o = toStart;
    for (let k = 0; k <= n; k += 2, o += toStep) {
      const a = k === n ? 0 : k;
      const b = k === 0 ? 0 : n - k;
      const wr = roots[k]!;
      const wi = roots[k + 1]!;
      const oddRe = z[a + 1]! + z[b + 1]!;
      const oddIm = z[b]! - z[a]!;
      to[o] = 0.5 * (z[a]! + z[b]! + oddRe * wr - oddIm * wi);
      to[o + 1] = 0.5 * (z[a + 1]! - z[b + 1]! + oddRe * wi + oddIm * wr);
    }
  };
}

/** Undoes `evenRealForward`, step by step. */
function evenRealInverse(n: number, planner: Planner): Line {
  const half = n >> 1;
  const fft = planner(half);
  const work = new Float64Array(n);
  const roots = rootsOfUnity(n, half);
  return (from, start, step, to, toStart, toStep) => {
    let a = start;
    let b = start + half * step;
    for (let k = 0; k < n; k += 2, a += step, b -= step) {
      const re = from[a]! - from[b]!;
      const im = from[a + 1]! + from[b + 1]!;
      const wr = roots[k]!;
      const wi = roots[k + 1]!;
      work[k] = from[a]! + from[b]! - (im * wr - re * wi);
      work[k + 1] = from[b + 1]! - from[a + 1]! - (re * wr + im * wi);
    }
    const z = fft(work);
    let o = toStart;
    for (let j = 0; j < n; j += 2, o += 2 * toStep) {
      to[o] = z[j]!;
      to[o + toStep] = -z[j + 1]!;
    }
  };
}

/** Between `n` reals and the n/2 + 1 complex numbers of their spectrum. */
export function realLine(n: number, direction: -1 | 1, planner: Planner): Line {
  if (n % 2 === 0) return direction < 0 ? evenRealForward(n, planner) : evenRealInverse(n, planner);
  return direction < 0 ? oddRealForward(n, planner) : oddRealInverse(n, planner);
}
