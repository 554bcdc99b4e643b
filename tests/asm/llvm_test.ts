// Compiles for real, patches, assembles, and reads the descriptors back from the object.
import assert from "node:assert/strict";
import { join } from "node:path";
import { processorOf, PROCESSORS } from "../../lib/asm/processors.ts";
import { aggregate, recordsInAssembly } from "../../lib/asm/records.ts";
import { fixture, test, writeFiles } from "../support/harness.ts";
import { assemble, compile, LLVM } from "./llvm.ts";
import { asm, encode, figures, patched, reviewed, ZERO } from "./support.ts";

const DISPATCHER = fixture("asm", "dispatcher.hip");

for (
  const [target, granule, flags, features] of [
    ["gfx900", 4],
    ["gfx908", 4],
    ["gfx90a", 8, ["-mcode-object-version=4"]],
    ["gfx942:sramecc+:xnack-", 8, ["-g"], "+sramecc,-xnack"],
    ["gfx9-4-generic", 8],
    ["gfx1030", 4, ["-mwavefrontsize64"], "+wavefrontsize64"],
    ["gfx11-generic", 8],
    ["gfx1201", 8],
    ["gfx1250", 16],
  ]
) {
  test(`${[target, ...flags ?? []].join(" ")}: the object holds what kernels and callees need`, async (folder) => {
    const processor = processorOf(target);
    const records = [];
    for (const name of ["accum", "stack", "wide"]) {
      const text = await compile(fixture("asm", "funcs.hip"), target, [...flags ?? [], `-DFN=${name}`]);
      records.push(...recordsInAssembly(encode(text), { file: name, processor }).records);
    }
    const callees = aggregate(records, processor);
    const stack = callees.private_segment_fixed_size;
    assert.ok(stack >= 96 * 4);
    const input = await compile(DISPATCHER, target, [...flags ?? [], "-DHEAVY", "-DLEAF"]);
    const roundUp = (count) => Math.ceil(count / granule) * granule;

    const unpatched = await assemble(folder, input, target, features);
    const [{ before }] = reviewed(input, callees, target);
    assert.equal((await unpatched("run_one")).next_free_vgpr, roundUp(before.vgprs));

    const output = patched(input, callees, target, { skipLeaves: true });
    const descriptor = await assemble(folder, output, target, features);
    const [one, heavy, fill] = await Promise.all(["run_one", "run_heavy", "fill"].map(descriptor));
    // The sources name v57 and a23 in the callees, and v119 and a frame of 256 floats in the heavy kernel.
    const agprs = processor.agprs === "unified" ? callees.agpr_count : 0;
    if (processor.agprs === "unified") assert.deepEqual([one.accum_offset, heavy.accum_offset], [60, 120]);
    assert.equal(one.next_free_vgpr, roundUp(agprs ? 60 + agprs : 58));
    assert.equal(heavy.next_free_vgpr, roundUp(120 + agprs));
    if (processor.waveSize === 64) assert.ok(one.next_free_sgpr >= 90 && heavy.next_free_sgpr >= 100);
    assert.deepEqual([one, heavy, fill].map((kd) => kd.private_segment_fixed_size), [stack, stack + 1040, 0]);
    assert.equal(fill.next_free_vgpr, granule);
    assert.deepEqual(reviewed(output, callees, target).flatMap(({ shortfalls }) => shortfalls), []);
  }, LLVM);
}

test("a named barrier is still in the object", async (folder) => {
  const output = patched(await compile(DISPATCHER, "gfx1250", ["-DBARRIER"]), figures("gfx1250"), "gfx1250");
  const descriptor = await assemble(folder, output, "gfx1250");
  assert.equal((await descriptor("run_barrier")).named_barrier_count, 1);
  assert.equal((await descriptor("run_one")).named_barrier_count, 0);
}, LLVM);

test("mixed .file lines assemble without a warning", async (folder) => {
  const md5 = `md5 0x${"1a".repeat(16)}`;
  const files = `\t.file 0 "a.hip" ${md5}\n\t.file 1 "." "b.h" ${md5}\n`;
  const descriptor = await assemble(folder, patched(files + asm("gfx942.s"), figures("gfx942"), "gfx942"), "gfx942");
  assert.equal((await descriptor("run_one")).accum_offset, 60);
}, LLVM);

test("code object 4: a real frame above 16384 bytes is not taken for the compiler's guess", async (folder) => {
  const frame = "volatile float big[5000]; big[n] = 1; *p = big[n / 2];";
  writeFiles(folder, {
    "big.hip": `#define KERNEL extern "C" __attribute__((global)) void
      __attribute__((device, noinline)) void known(float *p, int n) { ${frame} }
      __attribute__((device)) void unknown();
      KERNEL leaf(float *p, int n) { ${frame} }
      KERNEL calls_known(float *p, int n) { known(p, n); }
      KERNEL calls_unknown(float *p, int n) { ${frame} unknown(); }
      KERNEL calls_both(float *p, int n) { known(p, n); unknown(); }
      KERNEL empty() {}`,
  });
  const input = await compile(join(folder, "big.hip"), "gfx942", ["-mcode-object-version=4"]);
  const output = patched(input, ZERO, "gfx942");
  const descriptor = await assemble(folder, output, "gfx942");
  for (const kernel of ["leaf", "calls_known", "calls_unknown", "calls_both"]) {
    const size = (await descriptor(kernel)).private_segment_fixed_size;
    assert.ok(size >= 20_000 && size < 20_100, `${kernel}: ${size}`);
  }
  assert.equal(patched(output, ZERO, "gfx942"), output);
}, LLVM);

test("waves agree with the compiler's Occupancy comments on every processor and wave size", async (folder) => {
  const sizes = [1, 24, 25, 33, 41, 48, 49, 64, 65, 73, 81, 96, 97, 121, 129, 145, 169, 193, 217, 256];
  const counts = [...sizes.map((v) => [v, 10]), ...[74, 75, 79, 82, 83, 87, 94, 95, 99].map((s) => [8, s])];
  const kernels = counts.map(([v, s], i) =>
    `extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, 64))) void k${i}() {
      asm volatile("" ::: "v${v - 1}", "s${s - 1}");
    }`
  );
  writeFiles(folder, { "waves.hip": kernels.join("\n") });
  // LLVM 22 no longer has these two.
  for (const { name, waveSize } of PROCESSORS.filter(({ name }) => !["gfx940", "gfx941"].includes(name))) {
    const bothSizes = waveSize === 32 && !name.startsWith("gfx125");
    await Promise.all((bothSizes ? [[], ["-mwavefrontsize64"]] : [[]]).map(async (flags) => {
      const text = await compile(join(folder, "waves.hip"), name, ["-w", ...flags]);
      const expected = [...text.matchAll(/; Occupancy: (\d+)/g)].map(([, waves]) => Number(waves));
      assert.equal(expected.length, counts.length);
      assert.deepEqual(reviewed(text, ZERO, name).map(({ before }) => before.waves), expected, `${name} ${flags}`);
    }));
  }
}, LLVM);

test("a compiler's spare registers and unused scratch are replaced or left as the original does", async (folder) => {
  writeFiles(folder, {
    "few.hip": `extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, 64), amdgpu_waves_per_eu(1, 1)))
      void few(float *p) { *p = 1; }`,
  });
  const input = await compile(join(folder, "few.hip"), "gfx90a");
  assert.match(input, /next_free_vgpr 257\n/);
  const output = patched(input, figures("gfx942"), "gfx90a");
  assert.match(output, /next_free_vgpr 84\n.*next_free_sgpr 96\n/);
  assert.match(output, /wavefront_offset 0\n/);
  assert.deepEqual(reviewed(output, figures("gfx942"), "gfx90a")[0].shortfalls, []);
}, LLVM);
