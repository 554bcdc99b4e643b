/** The whole numbers from `from` to `to`, both included. */
export function range(from: number, to: number, step = 1): number[] {
  return Array.from({ length: Math.floor((to - from) / step) + 1 }, (_, i) => from + i * step);
}

/** `from`, then its multiples by `factor`, `factor` squared and so on, up to `to`. */
export function geometric(from: number, to: number, factor: number): number[] {
  const values: number[] = [];
  for (let value = from; value <= to; value *= factor) values.push(value);
  return values;
}

export function isPrime(n: number): boolean {
  for (let factor = 2; factor * factor <= n; factor += factor === 2 ? 1 : 2) if (n % factor === 0) return false;
  return n > 1;
}
