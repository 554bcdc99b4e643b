import assert from "node:assert/strict";
import { changeOf } from "../../lib/kernels/change.ts";
import { matchKernels } from "../../lib/kernels/match.ts";

const kernel = (facts) => ({
  name: "k",
  target: "sm_80",
  registers: 96,
  stackBytes: 0,
  sharedBytes: 0,
  spillStoreBytes: 0,
  code: "bin:1",
  ...facts,
});

Deno.test("the line states what differs", () => {
  const lineOf = (facts) => changeOf(kernel(), kernel(facts)).text;
  assert.equal(lineOf({}), "the same machine code");
  assert.equal(lineOf({ code: "bin:2" }), "other machine code, with the same registers and memory");
  assert.equal(lineOf({ code: "asm:1" }), "the same registers and memory");
  // 96 registers leave room for 2 blocks of 8 warps, and 64 for 4.
  assert.equal(
    lineOf({ code: "bin:2", registers: 64, spillStoreBytes: 1256, stackBytes: 1300 }),
    "96 to 64 registers, 1,256 bytes spilled, 25% to 50% occupancy (limited by registers)",
  );
});

Deno.test("a local array is no spill, and a kernel that spilled before does not start to", () => {
  const starts = (before, after) => changeOf(kernel(before), kernel(after)).startsToSpill;
  assert.equal(starts({}, { stackBytes: 80 }), false);
  assert.equal(starts({ stackBytes: 80 }, { stackBytes: 80, spillStoreBytes: 8 }), true);
  assert.equal(starts({ stackBytes: 8, spillStoreBytes: 8 }, { stackBytes: 80, spillStoreBytes: 80 }), false);
});

Deno.test("launch bounds on one side give the size of block for both, if both can run at it", () => {
  const threadsOf = (mostThreads) =>
    changeOf(kernel(), kernel({ registers: 64, mostThreads })).occupancies.map((o) => o.threads);
  assert.deepEqual(threadsOf(128), [128, 128]);
  assert.deepEqual(threadsOf(1024), [256, 1024]);
});

Deno.test("kernels are matched through hashes and Inductor's numbers, and within one processor", () => {
  const pairsOf = (olds, news) =>
    matchKernels(olds.map(kernel), news.map(kernel)).map((match) => [match.reference?.registers, match.new?.registers]);
  const hidden = (hash, file) => `_ZN36_GLOBAL__N__${hash}_4_${file}_cu_${hash}1kEv`;
  assert.deepEqual(
    pairsOf(
      [{ name: hidden("00000000", "a"), registers: 1 }, { name: hidden("11111111", "b"), registers: 2 }],
      [{ name: hidden("22222222", "a"), registers: 9 }, { name: hidden("33333333", "b"), registers: 3 }],
    ),
    [[1, 9], [2, 3]],
  );
  const fused = (n, registers) => ({ name: `triton_poi_fused_add_${n}`, registers, code: `bin:${registers}` });
  assert.deepEqual(pairsOf([fused(0, 10), fused(1, 20)], [fused(0, 30), fused(1, 10), fused(2, 20)]), [
    [10, 10],
    [20, 20],
    [undefined, 30],
  ]);
  assert.deepEqual(
    pairsOf([{ registers: 1 }, { target: "sm_90", registers: 2 }], [{ target: "sm_90", registers: 3 }]),
    [
      [2, 3],
      [1, undefined],
    ],
  );
});

Deno.test("a kernel is followed through new parameters and tiles, where only one can be meant", () => {
  const pairsOf = (olds, news) =>
    matchKernels(...[olds, news].map((names) => names.map((name) => kernel({ name }))))
      .map((match) => [match.reference?.name, match.new?.name]);
  const olds = ["k(float*)", "mm<float, 64>(int)", "mm<half, 64>(int)", "mm<half, 32>(int)"];
  const news = ["k(float*, void (*)(int))", "mm<float, 128>(long)", "mm<half, 128>(int)", "mm<half, 32>(int)"];
  assert.deepEqual(pairsOf(olds, news), olds.map((name, i) => [name, news[i]]));
  const strangers = pairsOf(["mm<1>()", "mm<2>()", "k1()", "f<float>()"], ["mm<3>()", "k2()", "f<half>()"]);
  assert.deepEqual(strangers.filter(([old, now]) => old && now), []);
});
