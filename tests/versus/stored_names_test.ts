// What commit 091b9df stored, with joined strings for cases, against today's runs of the same programs.
import assert from "node:assert/strict";
import { compareSets } from "../../lib/compare/compare.ts";
import { HistoryBuilder } from "../../lib/compare/trend/history.ts";
import { parseResults } from "../../lib/results/mod.ts";
import { fixture, read, test, writeFiles } from "../support/harness.ts";
import { versus } from "./support.ts";

const input = (name) => read(fixture("inputs", name));
const stored = async (name) =>
  (await parseResults(read(fixture("formats/versus-2-readings", `${name}.jsonl`)), name))[0];
const FILES =
  "cutlass_profiler.csv google_benchmark.txt hipblaslt_bench.txt llama_bench.json nccl_tests.txt nsys.csv " +
  "nvbench.json pytest_benchmark.json rocblas_bench.txt rocprofv3.csv triton_3_6.txt";
const TODAY = [
  ...FILES.split(" ").map((name) => [name.replace(/\..*/, ""), input(name)]),
  ["table", "case,dtype,value,unit\ngemm,f16,1.5000,ms\ncopy,f32,812000,MB/s\n"],
  [
    "hyperfine",
    '{"results": [{"command": "./gemm", "times": [0.5, 0.51]}, {"command": "./copy", "times": [0.25, 0.26]}]}',
  ],
  ["table_as_triton", "name,Time (ms)\ngemm,1.2345\nconv 3x3 fwd,2.3456\n1.50,3.4567\n"],
  ["ctest", input("google_benchmark.txt").replace(/^/gm, "54: ")],
  [
    "hipblaslt_bench",
    input("hipblaslt_bench.txt").replaceAll("bias_type,", "$&flush,").replaceAll("none,0,f16_r,", "$&0,"),
  ],
];

function assertMatches(before, after, name) {
  const timed = compareSets(before, after).cases.filter(({ reference }) => reference?.centre);
  assert.ok(timed.length > 0, name);
  assert.deepEqual(timed.filter(({ speedup }) => !(Math.abs(speedup - 1) < 0.001)), [], name);
  const builder = new HistoryBuilder();
  for (const set of [before, after]) builder.add(set);
  assert.equal(builder.history().series.filter(({ figures }) => figures.length === 2).length, timed.length, name);
}

Deno.test("the stored results of each format match today's, in a comparison and in a history", async () => {
  for (const [name, text] of TODAY) assertMatches(await stored(name), (await parseResults(text, name))[0], name);
});

test("a stored metric without a unit matches today's, which has read the unit", async (cwd) => {
  await versus(cwd, ["echo time: 900.5 us", "--metric", "time:", "--rounds", 1]);
  const [today] = await parseResults(read(cwd, "versus-results/journal.jsonl"), "today");
  assertMatches(await stored("metric"), today, "metric");
});

test("sides that name a case differently share its rounds, and each is asked for it by its own name", async (cwd) => {
  const program = (header, ...rows) =>
    `#!/bin/sh\ncat "\${WAVEKIT_CASES:-/dev/null}" >>asked\nprintf '%s\\n' ${header} ${rows.join(" ")}\n`;
  writeFiles(cwd, {
    old: program("case,m,value,unit", "gemm,1,1.000,ms", "gemm,2,2.000,ms", "copy,1,1.500,GB/s"),
    new: program("case,flush,M,value,unit", "gemm,0,1.0,1.000,ms", "gemm,1,2.0,3.000,ms", "copy,0,1,1500,MB/s"),
  });
  const { code, verdicts, cases } = await versus(cwd, ["./old", "./new", "--filter", "gemm", "--filter", "copy"]);
  assert.deepEqual([code, verdicts], [1, { "gemm m=1": "same", "gemm m=2": "slower", "copy": "same" }]);
  assert.match(cases.copy.note, /only \.\/new has flush=0/);
  assert.deepEqual(new Set(read(cwd, "asked").trim().split("\n")), new Set(["gemm", "copy"]));
});

test("unread timings stop a run after one process, unless wall time is asked for", async (cwd) => {
  writeFiles(cwd, { b: "#!/bin/sh\necho >>calls; echo 'lookup: 104 ns' >&2\n" });
  const { code, stderr } = await versus(cwd, ["./b 1", "./b 2"]);
  assert.deepEqual([code, read(cwd, "calls").length], [2, 1]);
  assert.match(stderr, /"lookup: 104 ns".* --metric lookup:\n.*--format wall/);
  assert.ok((await versus(cwd, ["./b 1", "./b 2", "--format", "wall", "--rounds", 1])).cases["wall time"]);
  assert.match((await versus(cwd, ["./b", "--rounds", 1, "--rounds", 2])).stderr, /--rounds is given twice/);
});
