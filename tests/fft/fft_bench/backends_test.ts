import assert from "node:assert/strict";
import { seededRandom } from "../../../lib/core/random.ts";
import { builtinBackend } from "../../../lib/fft/backends/builtin.ts";
import { fftwBackend } from "../../../lib/fft/backends/fftw.ts";
import { gridOf, offsetOf, overlaps } from "../../../lib/fft/backends/geometry.ts";
import { makeInput } from "../../../lib/fft/backends/input.ts";
import { accuracyOf } from "../../../lib/fft/backends/reference.ts";
import { trialOrder, warmUp } from "../../../lib/fft/fft_bench/trials.ts";
import { test } from "../../support/harness.ts";
import { fc, forAll } from "../../support/property.ts";
import { checkOutput, everyKind, FFTW, STRIDED } from "./support.ts";

const SHAPES = [[1], [2], [64], [105], [74], [101], [6, 10], [7, 1], [1, 9], [4, 5, 6], [3, 2, 37]];
const KINDS = [...SHAPES.flatMap((length) => everyKind({ length, batch: 2 })), ...STRIDED];

const axis = fc.record({ n: fc.integer({ min: 1, max: 7 }), i: fc.nat(2), o: fc.nat(2), ir: fc.nat(9), or: fc.nat(9) });

/** Transforms whose axes, the batch too, lie in any order with any gaps. */
const scattered = fc.tuple(fc.array(axis, { minLength: 2, maxLength: 4 }), fc.nat(15)).map(([axes, kind]) => {
  const strides = (gap, rank) => {
    const steps = new Map();
    let size = 1;
    for (const one of axes.toSorted((a, b) => a[rank] - b[rank])) {
      steps.set(one, size += one[gap]);
      size *= one.n;
    }
    return axes.map((one) => steps.get(one));
  };
  const [idist, ...istride] = strides("i", "ir");
  const [odist, ...ostride] = strides("o", "or");
  const [batch, ...length] = axes.map(({ n }) => n);
  return everyKind({ length, batch, istride, ostride, idist, odist })[kind];
});

Deno.test("the plain DFT accepts the known spectrum of 1 2 3 4, and refuses its conjugate and a NaN", () => {
  const transform = { length: [4], batch: 1, direction: -1, real: true, inplace: false, precision: "double" };
  const errorOf = (output) => accuracyOf(transform, Float64Array.of(1, 2, 3, 4), Float64Array.from(output)).error;
  assert.ok(errorOf([10, 0, -2, 2, -2, 0]) < 1e-15);
  assert.ok(errorOf([10, 0, -2, -2, -2, 0]) > 0.1);
  assert.ok(Number.isNaN(errorOf([NaN, 0, -2, 2, -2, 0])));
});

Deno.test("checking only some points still notices a last transform that was left out", () => {
  const [transform] = everyKind({ length: [16384], batch: 9, inplace: false });
  const backend = builtinBackend("builtin");
  const stage = backend.createStage(transform);
  const input = makeInput(transform);
  stage.load(input);
  const output = stage.outputOf(backend.plan(transform, stage)).fill(0, 2 * 16384 * 8);
  const { error, checked, points } = accuracyOf(transform, input, output);
  assert.ok(checked < points && error > 0.1);
});

Deno.test("a large input is noise to its end", () => {
  const input = makeInput(everyKind({ length: [1_000_003] })[0]);
  assert.ok(new Set(input.subarray(-1000)).size > 990);
  assert.ok(input.every((value) => Math.abs(value) <= 0.5));
});

for (const name of ["builtin", "builtin-radix2"]) {
  const backend = builtinBackend(name);

  Deno.test(`${name} equals a plain DFT for every kind of transform`, () => {
    for (const transform of KINDS) assert.ok(checkOutput(backend, transform));
  });

  Deno.test(`${name} equals a plain DFT at every length to 130, and at long ones`, () => {
    for (const n of [...Array(130).keys()].map((i) => i + 1).concat(1001, 2048, 3000)) {
      for (const transform of everyKind({ length: [n], precision: "double", inplace: true })) {
        assert.ok(checkOutput(backend, transform));
      }
    }
    assert.ok(checkOutput(backend, everyKind({ length: [100003], precision: "double" })[0]));
  });

  Deno.test(`${name} honours any strides and distances`, () => {
    forAll(scattered, (transform) => checkOutput(backend, transform));
  });
}

test("FFTW equals a plain DFT for every kind of transform, however it plans", () => {
  for (const transform of KINDS) assert.ok(checkOutput(fftwBackend(FFTW, transform, "estimate"), transform));
  for (const transform of STRIDED) assert.ok(checkOutput(fftwBackend(FFTW, transform, "measure"), transform));
}, { needs: [FFTW] });

test("FFTW honours any strides out of place, and in place is right or skips", () => {
  forAll(
    scattered,
    (transform) => checkOutput(fftwBackend(FFTW, transform, "estimate"), transform) || transform.inplace,
  );
}, { needs: [FFTW] });

Deno.test("overlaps() is true exactly when two elements have one address", () => {
  const small = fc.integer({ min: 1, max: 6 });
  forAll(small, small, small, small, (n, batch, stride, idist) => {
    const grid = gridOf(everyKind({ length: [n], batch, istride: [stride], idist })[0], "input");
    const addresses = new Set(Array.from({ length: n * batch }, (_, i) => offsetOf(grid.axes, i)));
    assert.equal(overlaps(grid), addresses.size < n * batch);
  });
});

Deno.test("the three sequences give each library the same number of trials", () => {
  const order = (sequence) => trialOrder([0, 1], 4, sequence, seededRandom(1)).join("");
  assert.equal(order(1), "01010101");
  assert.equal(order(2), "00001111");
  assert.equal([...order(0)].sort().join(""), order(2));
  assert.ok(order(0) !== order(1) && order(0) !== order(2));
});

Deno.test("warm-up goes on while the times still fall", () => {
  const runsFor = (times) => {
    let clock = 0;
    let run = 0;
    const trial = () => {
      const timeMs = times[run++] ?? times.at(-1);
      clock += timeMs;
      return timeMs;
    };
    return warmUp(trial, 10, () => clock);
  };
  assert.equal(runsFor([1]), 11);
  assert.equal(runsFor([8, 8, 4, 4, 4, 1]), 16);
  assert.equal(runsFor([5000]), 2);
});
