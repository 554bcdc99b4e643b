// The tails that the tests need. @stdlib has them, but takes longer to load than `rocfft_perf test` takes to run.

const EPSILON = 1e-15;
const TINY = 1e-300;
const MAX_TERMS = 10_000;
const MAX_CACHED_LEVELS = 64;

/** Stirling's series, after shifting the argument up to where it is accurate. */
export function logGamma(x: number): number {
  let shift = 1;
  for (; x < 15; x++) shift *= x;
  const r = 1 / (x * x);
  const series = (1 / 12 - r * (1 / 360 - r * (1 / 1260 - r * (1 / 1680 - r / 1188)))) / x;
  return (x - 0.5) * Math.log(x) - x + 0.5 * Math.log(2 * Math.PI) + series - Math.log(shift);
}

/** Evaluates 1 / (1 + a(1) / (1 + a(2) / ...)) by Lentz's method. */
function continuedFraction(numerator: (term: number) => number): number {
  let value = 1;
  let c = 1;
  let d = 0;
  for (let term = 1; term < MAX_TERMS; term++) {
    const a = numerator(term);
    d = 1 / (1 + a * d || TINY);
    c = 1 + a / c || TINY;
    value *= c * d;
    if (Math.abs(c * d - 1) < EPSILON) break;
  }
  return 1 / value;
}

/** The complementary error function, accurate far into the tail (DLMF 7.6.2 and 7.9.1). */
export function erfc(x: number): number {
  if (x < 0) return 2 - erfc(-x);
  const density = Math.exp(-x * x) / Math.sqrt(Math.PI);
  if (x >= 2) return density === 0 ? 0 : density / x * continuedFraction((term) => term / (2 * x * x));
  let total = 0;
  let term = x;
  for (let n = 0; term > EPSILON * total; term *= 2 * x * x / (2 * ++n + 1)) total += term;
  return 1 - 2 * density * total;
}

/** The regularised incomplete beta function (DLMF 8.17.22). `y` is 1 - x, given apart to keep its digits. */
function incompleteBeta(a: number, b: number, x: number, y: number): number {
  if (x > (a + 1) / (a + b + 2)) return 1 - incompleteBeta(b, a, y, x);
  const front = Math.exp(a * Math.log(x) + b * Math.log(y) + logGamma(a + b) - logGamma(a) - logGamma(b)) / a;
  return front * continuedFraction((term) => {
    const m = term >> 1;
    return x * (term % 2 === 0 ? m * (b - m) : -(a + m) * (a + b + m)) / ((a + term - 1) * (a + term));
  });
}

/** The chance that Student's t lies further from 0 than `t`. */
export function studentTwoSided(t: number, df: number): number {
  if (Number.isNaN(t)) return NaN;
  const square = t * t;
  return square === Infinity ? 0 : incompleteBeta(df / 2, 0.5, df / (df + square), square / (df + square));
}

function findCritical(p: number, df: number): number {
  const logScale = logGamma((df + 1) / 2) - logGamma(df / 2) - 0.5 * Math.log(df * Math.PI);
  // The tail is convex, so Newton's steps from 0 rise to the root without passing it.
  let t = 0;
  for (let i = 0; i < 200; i++) {
    const density = Math.exp(logScale - (df + 1) / 2 * Math.log1p(t * t / df));
    const step = (studentTwoSided(t, df) - p) / (2 * density);
    t += step;
    if (!(step > 1e-10 * t)) break;
  }
  return t;
}

/** By p, then by whole degrees of freedom. The cases of a comparison mostly ask for the same few. */
const criticalValues = new Map<number, Map<number, number>>();

/** The t whose two-sided p-value is `p`. */
export function studentCritical(p: number, df: number): number {
  if (!Number.isInteger(df)) return findCritical(p, df);
  if (criticalValues.size > MAX_CACHED_LEVELS) criticalValues.clear();
  const byDf = criticalValues.get(p) ?? new Map<number, number>();
  const t = byDf.get(df) ?? findCritical(p, df);
  criticalValues.set(p, byDf.set(df, t));
  return t;
}
