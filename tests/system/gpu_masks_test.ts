import assert from "node:assert/strict";
import { maskForOne, visibleGpus } from "../../lib/core/gpu_masks.ts";

const machine = (vendor, count = 4) =>
  Array.from(
    { length: count },
    (_, i) => ({ vendor, toolIndex: i, id: `id${i}`, maskName: `GPU-ab${i}f`, model: "M" }),
  );
const NVIDIA = machine("nvidia");
const AMD = machine("amd");
const masks = ({ cuda, hip, rocr, order }) => ({
  CUDA_VISIBLE_DEVICES: cuda,
  HIP_VISIBLE_DEVICES: hip,
  ROCR_VISIBLE_DEVICES: rocr,
  CUDA_DEVICE_ORDER: order,
});

function assertSeen(gpus, rows) {
  for (const [given, expected] of rows) {
    const seen = visibleGpus(masks(given), gpus)?.map(({ number }) => number).join();
    assert.equal(seen, expected, JSON.stringify(given));
  }
}

Deno.test("CUDA's mask ends at an invalid entry, takes UUIDs, and ignores AMD's masks", () => {
  assertSeen(NVIDIA, [
    [{}, "0,1,2,3"],
    [{ cuda: "" }, ""],
    [{ cuda: "3,1" }, "3,1"],
    [{ cuda: "0,-1,1" }, "0"],
    [{ cuda: "2,9,1" }, "2"],
    [{ cuda: "1,,2" }, "1"],
    [{ cuda: "1, 2" }, "1,2"],
    [{ cuda: "1,1" }, ""],
    [{ cuda: "NoDevFiles" }, ""],
    [{ cuda: "GPU-ab2,GPU-ab0f" }, "2,0"],
    [{ cuda: "GPU-ab" }, ""],
    [{ cuda: "MIG-77" }, "MIG-77"],
    [{ hip: "1", rocr: "2" }, "0,1,2,3"],
    [{ hip: "", cuda: "2,3" }, "2,3"],
  ]);
});

Deno.test("HIP's mask, or else CUDA's, picks among what ROCr's leaves", () => {
  assertSeen(AMD, [
    [{ rocr: "2,3" }, "2,3"],
    [{ rocr: "2,3", hip: "1" }, "3"],
    [{ rocr: "2,3", cuda: "1,0" }, "3,2"],
    [{ rocr: "1", cuda: "1" }, ""],
    [{ rocr: "" }, ""],
    [{ rocr: "GPU-AB3F,1", hip: "0" }, "3"],
    [{ rocr: "1,1,2" }, "1"],
    [{ hip: "1,1,2" }, "1,2"],
    [{ hip: "", cuda: "2,3" }, "2,3"],
    [{ hip: "1", cuda: "2,3" }, "1"],
    [{ hip: "0,-1,1" }, "0"],
    [{ hip: "GPU-ab2f" }, "2"],
  ]);
});

Deno.test("with no tool, the masks alone tell the GPUs' numbers", () => {
  assertSeen([], [
    [{}, undefined],
    [{ cuda: "5" }, "5"],
    [{ cuda: "" }, ""],
    [{ hip: "-1" }, ""],
    [{ hip: "", cuda: "2,3" }, "2,3"],
    [{ rocr: "4,5", hip: "1" }, "5"],
    [{ rocr: "2,3", cuda: "2,3" }, "2,3"],
    [{ rocr: "GPU-aa,GPU-bb" }, "GPU-aa,GPU-bb"],
  ]);
});

Deno.test("among different NVIDIA models, a number names a GPU only in PCI order", () => {
  const mixed = NVIDIA.map((gpu, i) => ({ ...gpu, model: `M${i}` }));
  const idOf = (given) => visibleGpus(masks(given), mixed)[0].gpu?.id;
  assert.equal(idOf({ cuda: "1" }), undefined);
  assert.equal(idOf({ cuda: "1", order: "PCI_BUS_ID" }), "id1");
  assert.equal(idOf({ cuda: "GPU-ab2" }), "id2");
});

Deno.test("under any masks, a job sees just the GPU that we count under its number", () => {
  const values = [undefined, "", "1", "2,3", "3,0,1", "0,-1,1", "1,1,0", "GPU-ab3,GPU-ab1", "7"];
  let checked = 0;
  for (const gpus of [NVIDIA, AMD, []]) {
    for (
      const given of values.flatMap((cuda) => values.flatMap((hip) => values.map((rocr) => ({ cuda, hip, rocr }))))
    ) {
      for (const [device, { number }] of (visibleGpus(masks(given), gpus) ?? []).entries()) {
        const jobs = visibleGpus({ ...masks(given), ...maskForOne(device, masks(given), gpus) }, gpus);
        assert.deepEqual(jobs.map((gpu) => gpu.number), [number], JSON.stringify({ given, device, on: gpus[0] }));
        checked++;
      }
    }
  }
  assert.ok(checked > 1000);
});
