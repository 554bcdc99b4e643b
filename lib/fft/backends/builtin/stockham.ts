import { bluestein, type Kernel, rootsOfUnity } from "./kernel.ts";

/**
 * One pass of a Stockham FFT of radix r, from `x` to `y`. Both are runs of `run` real numbers that share a twiddle
 * factor. Butterfly p reads the runs p, p + m, ... and writes the runs rp, rp + 1, ... `roots` are those of the whole
 * length.
 */
export type Pass = (x: Float64Array, y: Float64Array, roots: Float64Array, m: number, run: number) => void;

const SIN_60 = Math.sin(Math.PI / 3);
const COS_72 = Math.cos(0.4 * Math.PI);
const SIN_72 = Math.sin(0.4 * Math.PI);
const COS_144 = Math.cos(0.8 * Math.PI);
const SIN_144 = Math.sin(0.8 * Math.PI);

function twiddle(y: Float64Array, at: number, re: number, im: number, wr: number, wi: number): void {
  y[at] = re * wr - im * wi;
  y[at + 1] = re * wi + im * wr;
}

function pass2(x: Float64Array, y: Float64Array, roots: Float64Array, m: number, run: number): void {
  const gap = m * run;
  for (let t = 0; t < gap; t += run) {
    const wr = roots[t]!;
    const wi = roots[t + 1]!;
    let o = 2 * t;
    for (let i = t; i < t + run; i += 2, o += 2) {
      const ar = x[i]!;
      const ai = x[i + 1]!;
      const br = x[i + gap]!;
      const bi = x[i + gap + 1]!;
      y[o] = ar + br;
      y[o + 1] = ai + bi;
      twiddle(y, o + run, ar - br, ai - bi, wr, wi);
    }
  }
}

function pass3(x: Float64Array, y: Float64Array, roots: Float64Array, m: number, run: number): void {
  const gap = m * run;
  for (let t = 0; t < gap; t += run) {
    const w1r = roots[t]!;
    const w1i = roots[t + 1]!;
    const w2r = roots[2 * t]!;
    const w2i = roots[2 * t + 1]!;
    let o = 3 * t;
    for (let i = t; i < t + run; i += 2, o += 2) {
      const b = i + gap;
      const c = b + gap;
      const ar = x[i]!;
      const ai = x[i + 1]!;
      const br = x[b]!;
      const bi = x[b + 1]!;
      const cr = x[c]!;
      const ci = x[c + 1]!;
      const er = ar - 0.5 * (br + cr);
      const ei = ai - 0.5 * (bi + ci);
      const dr = SIN_60 * (bi - ci);
      const di = SIN_60 * (cr - br);
      y[o] = ar + br + cr;
      y[o + 1] = ai + bi + ci;
      twiddle(y, o + run, er + dr, ei + di, w1r, w1i);
      twiddle(y, o + 2 * run, er - dr, ei - di, w2r, w2i);
    }
  }
}

function pass4(x: Float64Array, y: Float64Array, roots: Float64Array, m: number, run: number): void {
  const gap = m * run;
  for (let t = 0; t < gap; t += run) {
    const w1r = roots[t]!;
    const w1i = roots[t + 1]!;
    const w2r = roots[2 * t]!;
    const w2i = roots[2 * t + 1]!;
    const w3r = roots[3 * t]!;
    const w3i = roots[3 * t + 1]!;
    let o = 4 * t;
    for (let i = t; i < t + run; i += 2, o += 2) {
      const b = i + gap;
      const c = b + gap;
      const d = c + gap;
      const sr = x[i]! + x[c]!;
      const si = x[i + 1]! + x[c + 1]!;
      const tr = x[i]! - x[c]!;
      const ti = x[i + 1]! - x[c + 1]!;
      const ur = x[b]! + x[d]!;
      const ui = x[b + 1]! + x[d + 1]!;
      const vr = x[b + 1]! - x[d + 1]!;
      const vi = x[d]! - x[b]!;
      y[o] = sr + ur;
      y[o + 1] = si + ui;
      twiddle(y, o + run, tr + vr, ti + vi, w1r, w1i);
      twiddle(y, o + 2 * run, sr - ur, si - ui, w2r, w2i);
      twiddle(y, o + 3 * run, tr - vr, ti - vi, w3r, w3i);
    }
  }
}

function pass5(x: Float64Array, y: Float64Array, roots: Float64Array, m: number, run: number): void {
  const gap = m * run;
  for (let t = 0; t < gap; t += run) {
    let o = 5 * t;
    for (let i = t; i < t + run; i += 2, o += 2) {
      const b = i + gap;
      const c = b + gap;
      const d = c + gap;
      const e = d + gap;
      const ar = x[i]!;
      const ai = x[i + 1]!;
      const s1r = x[b]! + x[e]!;
      const s1i = x[b + 1]! + x[e + 1]!;
      const d1r = x[b]! - x[e]!;
      const d1i = x[b + 1]! - x[e + 1]!;
      const s2r = x[c]! + x[d]!;
      const s2i = x[c + 1]! + x[d + 1]!;
      const d2r = x[c]! - x[d]!;
      const d2i = x[c + 1]! - x[d + 1]!;
      const e1r = ar + COS_72 * s1r + COS_144 * s2r;
      const e1i = ai + COS_72 * s1i + COS_144 * s2i;
      const e2r = ar + COS_144 * s1r + COS_72 * s2r;
      const e2i = ai + COS_144 * s1i + COS_72 * s2i;
      const o1r = SIN_72 * d1i + SIN_144 * d2i;
      const o1i = SIN_72 * d1r + SIN_144 * d2r;
      const o2r = SIN_144 * d1i - SIN_72 * d2i;
      const o2i = SIN_144 * d1r - SIN_72 * d2r;
      y[o] = ar + s1r + s2r;
      y[o + 1] = ai + s1i + s2i;
      twiddle(y, o + run, e1r + o1r, e1i - o1i, roots[t]!, roots[t + 1]!);
      twiddle(y, o + 2 * run, e2r + o2r, e2i - o2i, roots[2 * t]!, roots[2 * t + 1]!);
      twiddle(y, o + 3 * run, e2r - o2r, e2i + o2i, roots[3 * t]!, roots[3 * t + 1]!);
      twiddle(y, o + 4 * run, e1r - o1r, e1i + o1i, roots[4 * t]!, roots[4 * t + 1]!);
    }
  }
}

/** Any odd radix. Outputs k and r - k share their sums, as do inputs j and r - j. */
function passOdd(x: Float64Array, y: Float64Array, roots: Float64Array, m: number, run: number): void {
  const gap = m * run;
  const whole = x.length;
  const r = whole / gap | 0;
  for (let t = 0; t < gap; t += run) {
    let o = r * t;
    for (let i = t; i < t + run; i += 2, o += 2) {
      for (let k = 0; 2 * k < r; k++) {
        let er = x[i]!;
        let ei = x[i + 1]!;
        let dr = 0;
        let di = 0;
        let b = i + whole - gap;
        let turn = 0;
        for (let a = i + gap; a < b; a += gap, b -= gap) {
          turn += k * gap;
          if (turn >= whole) turn -= whole;
          er += roots[turn]! * (x[a]! + x[b]!);
          ei += roots[turn]! * (x[a + 1]! + x[b + 1]!);
          dr += roots[turn + 1]! * (x[b + 1]! - x[a + 1]!);
          di += roots[turn + 1]! * (x[a]! - x[b]!);
        }
        twiddle(y, o + k * run, er + dr, ei + di, roots[k * t]!, roots[k * t + 1]!);
        if (k > 0) twiddle(y, o + (r - k) * run, er - dr, ei - di, roots[(r - k) * t]!, roots[(r - k) * t + 1]!);
      }
    }
  }
}

/** The passes by radix, in the order in which a length is factored. */
const PASSES: ReadonlyMap<number, Pass> = new Map([
  [4, pass4],
  [2, pass2],
  [3, pass3],
  [5, pass5],
  ...[7, 11, 13, 17, 19, 23, 29, 31].map((radix) => [radix, passOdd] as const),
]);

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
