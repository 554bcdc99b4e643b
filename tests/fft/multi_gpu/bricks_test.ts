import assert from "node:assert/strict";
import { product } from "../../../lib/core/numbers.ts";
import { defaultGrid, predictToken } from "../../../lib/fft/bricks.ts";
import { countDevices, parseToken } from "../../../lib/fft/token.ts";
import { fixture } from "../../support/harness.ts";
import { fc, forAll } from "../../support/property.ts";
import { tokensIn } from "./support.ts";

const complex = (...length) => ({ length, batch: 1, direction: -1, real: false, inplace: false, precision: "single" });

Deno.test("brick tokens are those of the benches", () => {
  assert.equal(
    predictToken(complex(8, 8), { ranks: 2, gpus: 1, ingrid: [2, 1], outgrid: [1, 2] }),
    "complex_forward_len_8_8_single_op_batch_1_ifield_brick_lower_0_0_0_upper_1_4_8_stride_32_8_1_dev_0" +
      "_brick_lower_0_4_0_upper_1_8_8_stride_32_8_1_rank_1_dev_0_ofield_brick_lower_0_0_0_upper_1_8_4_stride_32_4_1_dev_0" +
      "_brick_lower_0_0_4_upper_1_8_8_stride_32_4_1_rank_1_dev_0",
  );
  assert.deepEqual(
    [predictToken(complex(128, 256, 512), { ranks: 1, gpus: 2, ingrid: [2, 1, 1], outgrid: [1, 1, 2] })],
    tokensIn(fixture("fft/golden/ref/mgpu_3D_single_forward_complex_out-of-place.dat")),
  );
});

Deno.test("the default grid has the least surface", () => {
  assert.deepEqual(defaultGrid([256], 4), [4]);
  assert.deepEqual(defaultGrid([64, 64, 64], 8), [2, 2, 2]);
  assert.deepEqual(defaultGrid([512, 16, 16], 4), [4, 1, 1]);
});

Deno.test("bricks tile the array, one on each device, and their token reads back", () => {
  const lengths = fc.array(fc.integer({ min: 40, max: 99 }), { minLength: 1, maxLength: 3 });
  forAll(lengths, fc.integer({ min: 2, max: 6 }), fc.integer({ min: 1, max: 3 }), (length, ranks, gpus) => {
    const token = parseToken(predictToken({ ...complex(...length), real: true }, { ranks, gpus }));
    const volume = (bricks) =>
      bricks.reduce((sum, { lower, upper }) => sum + product(upper.map((n, i) => n - lower[i])), 0);
    assert.deepEqual(countDevices(token), { ranks, gpusPerRank: gpus });
    assert.equal(volume(token.inputBricks), product(length));
    assert.equal(volume(token.outputBricks), product([...length.slice(0, -1), (length.at(-1) >> 1) + 1]));
  });
});
