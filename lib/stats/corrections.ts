/** A way to allow for testing many cases at once. `bh` is Benjamini-Hochberg. */
export type Correction = "none" | "bonferroni" | "holm" | "bh";

/**
 * Says for each p-value whether it is significant at level `alpha`. NaN never is.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * assert.deepEqual(significant([0.03, 0.04], 0.05, "bonferroni"), [false, false]);
 * assert.deepEqual(significant([0.03, 0.04], 0.05, "bh"), [true, true]);
 * ```
 */
export function significant(ps: readonly number[], alpha: number, correction: Correction): boolean[] {
  const count = ps.length;
  if (correction === "none") return ps.map((p) => p < alpha);
  if (correction === "bonferroni") return ps.map((p) => p < alpha / count);
  // NaN sorts last.
  const order = new Float64Array(ps).sort();
  if (correction === "bh") {
    const cutoff = order.findLast((p, rank) => p <= (rank + 1) * alpha / count) ?? -1;
    return ps.map((p) => p <= cutoff);
  }
  const firstKept = order.findIndex((p, rank) => !(p <= alpha / (count - rank)));
  const cutoff = order[(firstKept < 0 ? count : firstKept) - 1] ?? -1;
  return ps.map((p) => p <= cutoff);
}
