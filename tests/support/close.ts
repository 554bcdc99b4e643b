import assert from "node:assert/strict";

/** Asserts a relative difference within `tolerance`. */
export function assertClose(actual, expected, tolerance = 1e-9, what = "") {
  const holds = actual === expected || Math.abs(actual - expected) <= tolerance * Math.abs(expected);
  assert.ok(holds, `${what} ${actual} is not within ${tolerance} of ${expected}`);
}
