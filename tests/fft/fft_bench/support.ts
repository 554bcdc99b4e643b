import assert from "node:assert/strict";
import { Skipped } from "../../../lib/fft/backends/backend.ts";
import { makeInput } from "../../../lib/fft/backends/input.ts";
import { accuracyOf } from "../../../lib/fft/backends/reference.ts";
import { formatToken } from "../../../lib/fft/token.ts";
import { runScript } from "../../support/harness.ts";

/** Debian's FFTW, on whichever processor. */
export const FFTW = `/usr/lib/${Deno.build.arch}-linux-gnu/libfftw3.so.3`;

export const bench = (words, options) => runScript("fft_bench", words.split(" "), options);

/** The lines of times, each as numbers. */
export const timesOf = ({ stdout }) =>
  [...stdout.matchAll(/^Execution gpu time: ([\d. ]+) ms$/gm)].map((match) => match[1].split(" ").map(Number));

/** A shape in both directions, placements and precisions, real and complex. */
export function everyKind(shape) {
  const choices = { real: [false, true], direction: [-1, 1], inplace: [true, false], precision: ["single", "double"] };
  return Object.entries(choices).reduce(
    (kinds, [key, values]) =>
      kinds.flatMap((kind) => key in shape ? [kind] : values.map((value) => ({ ...kind, [key]: value }))),
    [{ batch: 1, ...shape }],
  );
}

/** Layouts that every back end can do. */
export const STRIDED = [
  { length: [12], batch: 5, istride: [5], ostride: [5], idist: 1, odist: 1, real: false },
  { length: [10], batch: 3, istride: [3], ostride: [2], idist: 40, odist: 26, inplace: false },
  { length: [4, 6], batch: 2, istride: [16, 2], ostride: [21, 3], idist: 70, inplace: false },
  { length: [3, 4, 5], batch: 2, istride: [42, 7, 1], ostride: [42, 7, 1], real: false },
  { length: [3, 6], batch: 2, istride: [12, 1], ostride: [6, 1], real: true, direction: -1, inplace: true },
].flatMap(everyKind);

/** Runs a transform a few times, then checks its output. Gives false if the back end skips it. */
export function checkOutput(backend, transform) {
  const stage = backend.createStage(transform, "queued");
  const input = makeInput(transform);
  let plan;
  try {
    plan = backend.plan(transform, stage);
    stage.load(input);
    plan.time();
    const { error, tolerance } = accuracyOf(transform, input, stage.outputOf(plan));
    assert.ok(error <= tolerance, `${backend.title}: error ${error} in ${formatToken(transform)}`);
    return true;
  } catch (error) {
    if (error instanceof Skipped) return false;
    throw error;
  } finally {
    plan?.free();
    stage.free();
  }
}

/** The token of a forward, complex, single transform in place. */
export const tokenOf = (length) => formatToken(everyKind({ length })[0]);

/** The flags that ask for a list of problems. */
export const tokensFor = (...lengths) => lengths.map((length) => `--token ${tokenOf(length)}`).join(" ");
