// How far a result may lie from the reference's.

/**
 * An element may be off by `absolute`, plus `relative` times its own size, plus `ofScale` times the mean size of its
 * neighbours. Where that fails, `ofNoise` times the reference's own mean rounding error there is added.
 */
export type Limit = { absolute: number; relative: number; ofScale: number; ofNoise: number };

/** The values of `--rtol` and `--atol`. */
export type Tolerance = { rtol?: number; atol?: number };

/**
 * Single and double precision leave room for sums in another order, and still far less than one rounding to the next
 * lower precision. Shorter types are summed in a longer one, so they get a few units of their last place.
 */
const RELATIVE: Readonly<Record<string, number>> = {
  float64: 1e-10,
  complex128: 1e-10,
  float32: 6e-5,
  complex64: 6e-5,
  float16: 4e-3,
  bfloat16: 3.2e-2,
  float8_e4m3fn: 0.125,
  float8_e4m3fnuz: 0.125,
  float8_e5m2: 0.25,
  float8_e5m2fnuz: 0.25,
  // Integers and truth values.
  other: 0,
};

/** The worst of millions of errors is about 7 times their mean, and an honest side may round a little more. */
const OF_NOISE = 10;

/** Near zero a short type has even steps, so no share of a value covers one. GPUs flush the longer types there. */
const LEAST_STEP: Readonly<Record<string, number>> = {
  float32: 2 ** -126,
  float16: 2 ** -24,
  bfloat16: 2 ** -126,
  float8_e4m3fn: 2 ** -9,
  float8_e4m3fnuz: 2 ** -10,
  float8_e5m2: 2 ** -16,
  float8_e5m2fnuz: 2 ** -17,
};

function limitOf(usual: number, step: number, { rtol, atol }: Tolerance): Limit {
  if (rtol === undefined) {
    return { absolute: step + (atol ?? 0), relative: usual, ofScale: usual, ofNoise: usual && OF_NOISE };
  }
  // A looser limit for the values must not loosen the indices beside them.
  const relative = usual && rtol;
  return { absolute: atol ?? (rtol && step), relative, ofScale: atol === undefined ? relative : 0, ofNoise: 0 };
}

/** By dtype. */
export function limitsOf(tolerance: Tolerance): Record<string, Limit> {
  return Object.fromEntries(
    Object.entries(RELATIVE).map(([dtype, usual]) => [dtype, limitOf(usual, LEAST_STEP[dtype] ?? 0, tolerance)]),
  );
}

const LOWERED = /^(tf32|bf16|high|medium|True|tensorfloat32|bfloat16)$/;

/** A setting that a side changed so that single precision is computed in less, such as `…allow_tf32 = True`. */
export function findLoweredPrecision(changed: Readonly<Record<string, string>>): string | undefined {
  const found = Object.entries(changed).find(([name, value]) => /precision|tf32/.test(name) && LOWERED.test(value));
  return found?.join(" = ");
}
