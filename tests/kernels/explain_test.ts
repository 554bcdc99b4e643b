// The line that versus, compare, duel, kernel_swap and bisect add. Their benchmark is a stand-in, which prints fixed times
// and holds real kernels.
import assert from "node:assert/strict";
import { join } from "node:path";
import { explainSets } from "../../lib/kernels/explain.ts";
import { readKernels } from "../../lib/kernels/files.ts";
import { recordFiles } from "../../lib/kernels/record.ts";
import { duel, duelTest, standInGpu } from "../duel/duels.ts";
import { commit } from "../support/commits.ts";
import { fixture, read, runScript, test, writeFiles } from "../support/harness.ts";
import { succeed } from "../support/project.ts";

const PLAIN = fixture("kernels/cuda12.4.cubin");
const TIGHT = fixture("kernels/cuda12.4-tight.cubin");
const MIX = /40 to 32 registers, 0 to \d+ bytes of stack/;

/** A program with a cubin in a fat binary of one entry. */
function standIn(cubin, times, padding = 8) {
  const benchmarks = Object.entries(times).map(([name, ms]) => ({
    name,
    real_time: ms,
    cpu_time: ms,
    time_unit: "ms",
  }));
  const data = [
    '.section .nv_fatbin, "a"',
    ".long 0xba55ed50, 0x100001; .quad 2f - 0f",
    "0: .long 2, 64; .quad 2f - 1f; .zero 48",
    `1: .incbin "${cubin}"; 2: .zero ${padding}; .text`,
  ];
  const json = JSON.stringify({ context: {}, benchmarks: benchmarks.map((item) => ({ ...item, iterations: 1 })) });
  return `#include <stdio.h>\n__asm__(${JSON.stringify(data.join("\n"))});\nint main() { puts(${
    JSON.stringify(json)
  }); }\n`;
}

async function build(cwd, programs) {
  for (const [name, source] of Object.entries(programs)) {
    writeFiles(cwd, { [`${name}.c`]: source });
    await succeed(["cc", `${name}.c`, "-o", name], { cwd });
  }
}

test("versus tells a case what changed in its kernel, and compare still does after a rebuild", async (cwd) => {
  await build(cwd, {
    old: standIn(PLAIN, { "BM_mix/64": 1.001, stage: 1.001, call: 1.001 }),
    new: standIn(TIGHT, { "BM_mix/64": 2.001, stage: 2.001, call: 1.001 }),
  });
  const { stdout } = await runScript("versus", ["./old", "./new", "-o", "out", "--markdown", "out.md"], { cwd });
  for (const text of [stdout, read(cwd, "out.md")]) assert.match(text, new RegExp(`mix/64.*${MIX.source}`));
  Deno.copyFileSync(join(cwd, "old"), join(cwd, "new"));
  const { cases, notes } = JSON.parse((await runScript("compare", ["out", "--json", "-"], { cwd })).stdout);
  const noteOf = (wanted) => cases.find(({ name }) => name === wanted).note;
  assert.match(noteOf("BM_mix/64"), MIX);
  assert.deepEqual([noteOf("stage"), noteOf("call"), notes], ["the same machine code", undefined, []]);
}, { needs: ["cc"] });

test("a huge library is passed over and named, and a program without GPU code stores nothing", async (cwd) => {
  await build(cwd, { old: standIn(PLAIN, { all: 1.001 }), huge: standIn(TIGHT, { all: 1.001 }, 17 * 2 ** 20) });
  const { stdout } = await runScript("versus", ["./old", "./huge", "-o", "a"], { cwd });
  assert.match(stdout, /^Kernels of .\/huge against .\/old: huge not read/m);
  await runScript("versus", ["true", "sh -c true", "--rounds", 2, "-o", "b"], { cwd });
  assert.doesNotMatch(read(cwd, "b/journal.jsonl"), /"kernels"/);
}, { needs: ["cc"] });

test("kernel_swap names the kernels that changed in each variant", async (cwd) => {
  writeFiles(cwd, {
    "kernels/k.cuh": standIn(PLAIN, { step: 1.001 }),
    "kernels_new/k.cuh": standIn(TIGHT, { step: 2.001 }),
  });
  const flags = ["--build", "cc -x c kernels/k.cuh -o bench", "--artifact", "bench", "--bench", "./bench"];
  const { stdout, stderr } = await runScript("kernel_swap", ["new", ...flags, "--json", "out.json"], { cwd });
  for (const text of [stdout, read(cwd, "out.json")]) {
    assert.match(text, new RegExp(`Kernels of new against \\S+: mix \\[${MIX.source}`), stderr);
  }
}, { needs: ["cc"] });

test("bisect says what the commit that it found did to the kernels", async (cwd) => {
  const good = await commit(cwd, { "bench.c": standIn(PLAIN, { step: 1.001 }) });
  await commit(cwd, { "bench.c": standIn(TIGHT, { step: 2.001 }) });
  await commit(cwd, { "notes": "later" });
  const args = [good, "HEAD", "--build", "cc bench.c -o bench", "--bench", "./bench", "--json", "out.json"];
  const { stdout, stderr } = await runScript("bisect", args, { cwd });
  for (const text of [stdout, read(cwd, "out.json")]) assert.match(text, new RegExp(`mix \\[${MIX.source}`), stderr);
}, { needs: ["cc", "git"] });

duelTest("duel names the kernels that differ in the libraries that its sides name", async (cwd) => {
  await build(cwd, { "a.so": standIn(PLAIN, {}), "b.so": standIn(TIGHT, {}) });
  for (const name of ["a", "b"]) writeFiles(cwd, { [`${name}.py`]: `LIBRARY = "${name}.so"\ndef f(): return 1.0\n` });
  const { stdout, stderr } = await duel(cwd, ["a.py:f", "b.py:f", "--rounds", 2]);
  const later = await runScript("compare", ["duel-results"], { cwd });
  for (const text of [stdout, later.stdout]) {
    assert.match(text, new RegExp(`Kernels of b.py:f against a.py:f: mix \\[${MIX.source}`), stdout + stderr);
  }
});

duelTest("on a stand-in GPU, duel says what changed in the kernels that each case launched", async (cwd) => {
  const env = await standInGpu(cwd);
  const { kernels } = readKernels([PLAIN]);
  const [mix, stage] = ["mix", "stage"].map((word) => kernels.find(({ name }) => name.includes(word)));
  writeFiles(cwd, {
    // A stand-in for Triton, which holds real machine code.
    "site/triton/compiler/compiler.py": `class CompiledKernel:
    def __init__(self, path): self.kernel, self.module = open(path, "rb").read(), 1`,
    "k.py": `import cupy, numpy
from triton.compiler.compiler import CompiledKernel
loaded = [CompiledKernel("${PLAIN}"), CompiledKernel("${TIGHT}")]
KERNELS = {
    "spills": [[("${mix.name}", 40)], [("${mix.name}", 32)]],
    "same": [[("${stage.name}", ${stage.registers})]] * 2,
    "renamed": [[("theirs", 96)], [("mine", 64)]],
    "fused": [[("add", 20), ("relu", 20), ("relu", 20)], [("both", 24)]],
    "unknown": [[("gemm", 96)]] * 2,
}
def inputs(kind):
    cupy.gpu.stand_in_start()
    return numpy.random.rand(99).view(cupy.ndarray), kind
def launch(x, kernels, ns):
    for name, registers in kernels: cupy.gpu.stand_in_launch_with(name.encode(), registers, ns)
    return x * 2
def old(x, kind): return launch(x, KERNELS[kind][0], 50_000)
def new(x, kind): return launch(x, KERNELS[kind][1], 900_000)`,
  });
  const args = ["k.py:old", "k.py:new", "--case", "kind=spills,same,renamed,fused,unknown", "--rounds", 2];
  const { stdout, stderr, results } = await duel(cwd, args, env);
  assert.equal(results.filter(({ kernels }) => kernels).length, results.length / 2);
  for (const text of [stdout, (await runScript("compare", ["duel-results"], { cwd })).stdout]) {
    assert.match(text, new RegExp(`kind=spills .*${MIX.source}`), stderr);
    assert.match(text, /kind=same .* the same machine code$/m);
    assert.match(text, /kind=renamed .* 96 to 64 registers$/m);
    assert.match(text, /kind=fused .* both \[new\], add \[gone\](,| and) relu \[gone\]$/m);
    assert.match(text, /kind=unknown .* the same registers and memory$/m);
  }
});

const setOf = (label, extra) => ({
  label,
  side: label,
  extra,
  cases: [{ name: "step", observations: [], failures: [] }],
});

test("a side's folders are read", async (cwd) => {
  const cubin = Deno.readFileSync(PLAIN);
  writeFiles(cwd, { "a/HASH/k.cubin": cubin, "b/OTHER/k.cubin": cubin, "b/OTHER/k.ptx": "" });
  const extra = await recordFiles(new Map([["a", [join(cwd, "a")]], ["b", [join(cwd, "b")]]]));
  const [, { notes }] = explainSets([setOf("a", extra), setOf("b", extra)]);
  assert.deepEqual(notes, ["Kernels of b against a: the same machine code in all 4 kernels found."]);
});

Deno.test("facts that are damaged in a journal are left out", () => {
  const extra = { kernels: { a: { kernels: [{ name: 3 }], unread: [] }, b: { kernels: null } } };
  const sets = [setOf("a", extra), setOf("b", extra)];
  assert.deepEqual(explainSets(sets), sets);
});
