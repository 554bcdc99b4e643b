import assert from "node:assert/strict";
import { compileGlob } from "../../lib/core/glob.ts";
import { findSource } from "../../lib/experiment/result_files.ts";
import { readSource } from "../../lib/experiment/result_sources.ts";
import { SUBJECTS } from "../../lib/subjects/readers.ts";
import { figuresOf, lines, sample } from "../results/formats/support.ts";
import { runScript, test, writeFiles } from "../support/harness.ts";
import { hyperfineJson, journalText } from "./inputs.ts";

async function judge(cwd, ...args) {
  const { stdout, stderr } = await runScript("compare", [...args, "--json", "-"], { cwd });
  assert.notEqual(stdout, "", stderr);
  return JSON.parse(stdout);
}

const setsOf = (path, options) => readSource(findSource(path, SUBJECTS), { ...options, subjects: SUBJECTS });

test("--paired finds a change that drift hides from files taken apart", async (cwd) => {
  for (let round = 1; round <= 12; round++) {
    const drift = 1 + (round * 7 % 12) / 20;
    const table = (time) => lines("case,value,unit", `gemm,${time},ms`);
    writeFiles(cwd, {
      [`old-${round}.csv`]: table(drift),
      [`new-${round}.csv`]: table(drift * (1.03 + round % 3 / 500)),
    });
  }
  const apart = await judge(cwd, "old-*.csv", "new-*.csv");
  const paired = await judge(cwd, "--paired", "old-*.csv", "new-*.csv");
  assert.deepEqual([apart.verdict, paired.verdict], ["inconclusive", "slower"]);
  assert.match(apart.warnings.join(), /not interleaved/);
  assert.deepEqual(paired.warnings, []);
});

test("a paired file is one round, however many processes it holds", async (cwd) => {
  writeFiles(cwd, { "1.json": hyperfineJson({ a: 1 }), "2.json": hyperfineJson({ a: 2 }) });
  const [{ cases: [{ observations }] }] = await setsOf(cwd, { paired: true });
  assert.deepEqual(observations.map(({ round, samples }) => [round, samples.length]), [[0, 10], [1, 10]]);
});

test("a hyperfine file alone has its commands compared, and beside another it is one set", async (cwd) => {
  writeFiles(cwd, { "a.json": hyperfineJson({ "./old": 2, "./new": 1 }) });
  const alone = await judge(cwd, "a.json");
  assert.deepEqual([alone.verdict, alone.new.label, alone.cases[0].speedup.toFixed(2)], ["faster", "./new", "2.00"]);
  assert.equal((await judge(cwd, "a.json", "a.json")).cases.length, 2);
});

test("the reading flags reach the readers, and the advice names flags that compare has", async (cwd) => {
  writeFiles(cwd, { "a.csv": lines("N,Mine,Theirs", "8.0,1.5,9.5"), "b.csv": lines("N,Mine,Theirs", "8.0,4.5,9.5") });
  const flags = ["--format", "triton", "--value", "Mine", "--unit", "points", "--higher-is-better"];
  const { verdict, cases, warnings } = await judge(cwd, "a.csv", "b.csv", ...flags);
  assert.deepEqual([verdict, cases.map(({ name, unit }) => [name, unit])], ["faster", [["N=8 Mine", "points"]]]);
  assert.deepEqual(warnings.join().match(/--[a-z]+/g), ["--paired"]);
});

test("two lone problems of different sizes are no pair", async (cwd) => {
  const output = (m) => lines("M,rocblas-Gflops,us", `${m}, 1, ${m}`);
  writeFiles(cwd, { a: output(64), b: output(4096) });
  const { code, stderr } = await runScript("compare", ["a", "b"], { cwd });
  assert.equal(code, 2);
  assert.match(stderr, /Nothing to compare/);
});

test("a folder gives the files that hold its results, and a pattern can stand for folders", async (cwd) => {
  const plot = (time) => lines("N,Mine (ms)", `8.0,${time}`);
  writeFiles(cwd, {
    "logs/1.log": sample("rccl_tests.txt"),
    "logs/2.log": sample("rccl_tests.txt"),
    "run/journal.jsonl": journalText({ old: 1, new: 2 }),
    "run/specs.txt": "",
    "run/report.json": "{}",
    "plots/fp16.csv": plot(1.5),
    "plots/fp8.csv": plot(2.5),
    "plots/fp16.png": "",
    "plots/fp8.png": "",
    "plots/results.html": "",
  });
  for (const round of [1, 2]) {
    writeFiles(cwd, {
      [`prof/${round}/p_kernel_stats.csv`]: sample("rocprofv3.csv"),
      [`prof/${round}/p_agent_info.csv`]: "x",
    });
  }
  const processes = async (path) => (await setsOf(`${cwd}/${path}`))[0].cases[0].observations.length;
  for (const path of ["logs", "prof/*/", "prof/*", "pr*/*/*_kernel_*.csv"]) {
    assert.equal(await processes(path), 2, path);
  }
  assert.throws(() => findSource(`${cwd}/prof`, SUBJECTS), /make them rounds with '.*prof\/\*\/'/);
  assert.deepEqual((await setsOf(`${cwd}/run`)).map(({ label }) => label), ["old", "new"]);
  assert.deepEqual(figuresOf((await setsOf(`${cwd}/plots`))[0]), { "fp8 N=8 Mine": "2.5", "fp16 N=8 Mine": "1.5" });
});

test("files that give a case in different units are not rounds", async (cwd) => {
  writeFiles(cwd, { "1.csv": lines("case,value,unit", "a,1,ms"), "2.csv": lines("case,value,unit", "a,1,GB/s") });
  await assert.rejects(setsOf(cwd), /give "a" in different units/);
});

test("nvbench's samples are found beside its JSON, also after the folder has moved", async (cwd) => {
  const data = [{ name: "filename", value: "build/r.json-bin/0.bin" }, { name: "size", value: "2" }];
  const summaries = [{ tag: "nv/cold/time/gpu/mean" }, { tag: "nv/json/bin:times", hint: "file/sample_times", data }];
  writeFiles(cwd, {
    "r.json": JSON.stringify({ benchmarks: [{ name: "a", states: [{ name: "Device=0", summaries }] }] }),
  });
  const samples = () => setsOf(`${cwd}/r.json`, { value: "samples" });
  await assert.rejects(samples(), /are missing or of another size/);
  Deno.mkdirSync(`${cwd}/r.json-bin`);
  Deno.writeFileSync(`${cwd}/r.json-bin/0.bin`, new Uint8Array(new Float32Array([0.5, 0.25]).buffer));
  assert.deepEqual(figuresOf((await samples())[0]), { a: "500 250" });
});

Deno.test("only *, ? and ** are special in a pattern", () => {
  for (const name of ["a[1]", "{a,b}", "!a", "a+(b)", "a|b", "a\\b", "$a^", "é ü"]) {
    assert.deepEqual([`${name}-1.json`, "a-1.json", `${name}-1xjson`].map(compileGlob(`${name}-*.json`)), [
      true,
      false,
      false,
    ]);
  }
  assert.deepEqual(["x.c", ".a/b/x.c", "xy.c"].map(compileGlob("**/?.c")), [true, true, false]);
});

test("a long name's short label comes back from the folder of versus", async (cwd) => {
  writeFiles(cwd, { "stats.csv": sample("nsys.csv") });
  const { code, stderr } = await runScript(
    "versus",
    ["cat {F}", "--case", "F=stats.csv", "--value", "Avg", "--rounds", "1", "-o", "out"],
    { cwd },
  );
  assert.equal(code, 0, stderr);
  const [{ cases }] = await setsOf(`${cwd}/out`);
  assert.equal(cases.find(({ name }) => name.includes("add_bias(float *")).label, "F=stats.csv add_bias");
});
