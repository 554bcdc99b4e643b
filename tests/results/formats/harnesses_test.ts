import assert from "node:assert/strict";
import { compareSets } from "../../../lib/compare/mod.ts";
import { parseResults } from "../../../lib/results/mod.ts";
import { fixture, read, run, test, writeFiles } from "../../support/harness.ts";
import { figures, figuresOf, lines, reading, sample } from "./support.ts";

const edited = (file, edit) => {
  const json = JSON.parse(sample(file));
  edit(json);
  return JSON.stringify(json, null, 2);
};

test("a real Google Benchmark program reads the same in all its formats, among its own output", async (cwd) => {
  const build = await run(["g++", fixture("inputs/awkward_benchmark.cc"), "-lbenchmark", "-lpthread", "-o", "b"], {
    cwd,
  });
  assert.equal(build.code, 0, build.stderr);
  const expected = {
    "pair<int, long long>/250/iterations:4/manual_time": "0.25",
    "repeated/500/iterations:4/repeats:3/manual_time": "0.5 0.5 0.5",
    "summed/750/iterations:4/repeats:3/manual_time": "0.75",
    "fitted/100/iterations:4/manual_time": "0.1",
    "fitted/200/iterations:4/manual_time": "0.2",
    "noisy/125/iterations:4/manual_time": "0.125",
    "reduce_mean": "failed error",
  };
  for (const format of ["console", "csv", "json"]) {
    const flags = [`format=${format}`, "color=true", "out=saved", `out_format=${format}`];
    const { stdout } = await run([`${cwd}/b`, ...flags.map((flag) => `--benchmark_${flag}`)], { cwd });
    for (const text of [stdout, read(cwd, "saved")]) {
      const found = await reading(text);
      assert.deepEqual([figuresOf(found), found.warnings], [expected, []], format);
    }
    const crashed = await reading(stdout.slice(0, stdout.indexOf("repeated") + 4));
    assert.deepEqual(Object.values(figuresOf(crashed)), ["0.25"], format);
    assert.match(crashed.warnings[0], /cut short/);
  }
}, { needs: ["g++", "/usr/include/benchmark/benchmark.h"] });

Deno.test("Google Benchmark's skips, and its own names that end like aggregates", async () => {
  const console = lines(
    "Benchmark   Time   CPU   Iterations",
    "row_mean    2.00 ms   1.00 ms   300",
    "row_stddev  3.00 ms   1.00 ms   200",
    "half        SKIPPED: 'no fp16'",
  );
  assert.deepEqual(await figures(console), { row_mean: "2", row_stddev: "3", half: "skipped skipped" });
  const csv = sample("google_benchmark.csv").replace("true", "false");
  assert.equal((await figures(csv)).BM_alloc, "skipped skipped");
});

Deno.test("--value takes another of Google Benchmark's figures", async () => {
  assert.equal((await figures(sample("google_benchmark.txt"), { value: "cpu_time" })).BM_scan, "0.135");
  const { cases } = await reading(sample("google_benchmark.json"), { value: "bytes_per_second" });
  assert.deepEqual(cases.map(({ name, unit, higherIsBetter }) => `${name} ${unit} ${higherIsBetter}`), [
    "BM_saxpy/4096 B/s true",
    "BM_saxpy/65536 B/s true",
    "BM_alloc B/s true",
  ]);
  await assert.rejects(
    reading(sample("google_benchmark.json"), { value: "time" }),
    /one of real_time, cpu_time, bytes/,
  );
});

Deno.test("Google Benchmark's files warn of other machines, and versions that count threads differently are not compared", async () => {
  const setOf = async (context, threads) =>
    (await parseResults(
      JSON.stringify({ context, benchmarks: [{ name: `a/threads:${threads}`, threads, real_time: 5 }] }),
      "f",
    ))[0];
  const compare = async (first, second, threads = 1) =>
    compareSets(await setOf(first, threads), await setOf(second, threads));
  const warnings = async (...sides) => (await compare(...sides)).warnings.join();
  const remark = async (...sides) => (await compare(...sides)).cases[0].note ?? "";
  const version = (library_version) => ({ library_version });
  assert.match(await remark(version("v1.8.5"), version("v1.9.0"), 4), /only one side has Google Benchmark 1\.9\.0/);
  assert.match(await remark({}, version("v1.10.1"), 4), /only one side has Google Benchmark 1\.9\.0/);
  assert.doesNotMatch(await remark(version("v1.8.5"), version("v1.9.0")), /1\.9\.0/);
  assert.doesNotMatch(await remark(version("v1.9.0"), version("v1.9.5"), 4), /1\.9\.0/);
  assert.match(await warnings({ num_cpus: 64 }, { num_cpus: 4 }), /different devices \(cpus: 64 against 4\)/);
  assert.match(await warnings({ mhz_per_cpu: 3700 }, { mhz_per_cpu: 1800 }), /different devices/);
  assert.doesNotMatch(await warnings({ mhz_per_cpu: 3700 }, { mhz_per_cpu: 3400 }), /different devices/);
});

test("real hyperfine: a parameter that the command does not show is part of the name", async (cwd) => {
  const flags = ["-N", "--runs", "2", "-L", "tile", "64,16", "--export-json", "out.json"];
  for (
    const [rest, names] of [
      [["--prepare", "echo {tile}", "true"], ["true (tile=64)", "true (tile=16)"]],
      [["echo {tile}"], ["echo 64", "echo 16"]],
    ]
  ) {
    await run(["hyperfine", ...flags, ...rest], { cwd });
    const { cases } = await reading(read(cwd, "out.json"));
    assert.deepEqual(
      cases.map(({ name, observations }) => [name, observations.length]),
      names.map((name) => [name, 2]),
    );
  }
}, { needs: ["hyperfine"] });

Deno.test("hyperfine's second schema has a measurement for each process", async () => {
  const measurements = [[0.5, 0], [0.25, 0], [9, 3]].map(([value, exit_code]) => ({
    time_wall_clock: { value, unit: "second" },
    memory_peak_resident: { value: 2048, unit: "byte" },
    exit_code,
  }));
  const text = JSON.stringify({ schema_version: 2, results: [{ command: "./old/app", name: "app", measurements }] });
  const { cases: [{ name, observations, failures }] } = await reading(text);
  assert.deepEqual([name, observations], ["app", [{ samples: [500] }, { samples: [250] }]]);
  assert.equal(failures[0].detail, "exit status 3");
  assert.equal((await reading(text, { value: "memory_peak_resident" })).cases[0].unit, "byte");
});

test("real pytest-benchmark gives each round as a sample, under the test's full name", async (cwd) => {
  writeFiles(cwd, {
    "test_a.py": "def test_sum(benchmark):\n    benchmark.pedantic(sum, args=(range(999),), rounds=4)\n",
  });
  await run(["/usr/bin/python3", "-m", "pytest", "--benchmark-json=out.json"], { cwd });
  const { stats } = JSON.parse(read(cwd, "out.json")).benchmarks[0];
  const { cases: [{ name, observations }] } = await reading(read(cwd, "out.json"));
  assert.deepEqual([name, observations], ["test_a.py::test_sum", [{ samples: stats.data.map((time) => time * 1e3) }]]);
}, { needs: ["/usr/lib/python3/dist-packages/pytest_benchmark"] });

Deno.test("pytest-benchmark's saved runs give their median, time and commit", async () => {
  const id = "ab".repeat(20);
  const saved = (dirty) =>
    edited("pytest_benchmark.json", (json) => {
      for (const { stats } of json.benchmarks) delete stats.data;
      json.commit_info = { id, dirty };
    });
  const [set] = await parseResults(saved(false), "f");
  assert.equal(figuresOf(set)["test_ops.py::test_sort[3000]"], "0.150703");
  assert.deepEqual([set.commit, set.startedAt], [id, "2026-12-25T11:43:19.526Z"]);
  assert.equal((await reading(saved(true))).commit, undefined);
});

Deno.test("nvbench: an exception or a throttled state fails, and a CPU-only state has its own time", async () => {
  const text = edited("nvbench.json", ({ benchmarks: [sort, , unpack] }) => {
    const summary = (tag, value) => [{ tag, data: [{ name: "value", value }] }];
    sort.states[0].summaries = summary("nv/cold/sample_size", "0");
    sort.states[1].summaries = summary("nv/cpu_only/time/cpu/mean", "0.002");
    unpack.states[0].skip_reason = "Unexpected error: out of memory";
  });
  const found = Object.values(await figures(text));
  assert.deepEqual([found[0], found[1], found[4]], ["failed no_time", "2", "failed error"]);
  await assert.rejects(reading(sample("nvbench.json").slice(0, 9000)), /out:\d+: not valid JSON/);
});

Deno.test("nvbench names a device only where several ran, and --value takes a tag in either layout", async () => {
  const names = async (text) => Object.keys(await figures(text));
  const moved = sample("nvbench.json").replaceAll("Device=0", "Device=3").replaceAll('"device": 0', '"device": 3');
  assert.deepEqual(await names(moved), await names(sample("nvbench.json")));
  const two = edited("nvbench.json", ({ benchmarks }) => Object.assign(benchmarks[2].states[0], { device: 1 }));
  assert.equal((await names(two))[0], "radix_sort Device=0 T=I16 Elements=2^22");
  const value = "nv/batch/time/gpu/mean";
  assert.equal((await figures(sample("nvbench_old.json"), { value })).fill, "0.00801346");
  assert.equal((await figures(sample("nvbench.json"), { value }))["radix_sort T=I16 Elements=2^22"], "0.195404");
});

Deno.test("llama-bench names the settings that vary, and keeps the tests before a failure", async () => {
  const [first] = JSON.parse(sample("llama_bench.json"));
  const tests = [256, 512].map((n_batch, i) => ({
    ...first,
    n_gen: 8,
    n_depth: 64,
    n_batch,
    avg_ts: 10 + i,
    avg_ns: i,
  }));
  const expected = {
    "llama 8B Q6_K pp384+tg8 @ d64 n_batch=256": "10",
    "llama 8B Q6_K pp384+tg8 @ d64 n_batch=512": "11",
  };
  assert.deepEqual(await figures(lines(...tests.map((item) => JSON.stringify(item)))), expected);
  const [unclosed] = await parseResults(JSON.stringify(tests, null, 2).slice(0, -2), "f");
  assert.deepEqual(figuresOf(unclosed), expected);
  assert.match(unclosed.warnings[0], /cut short/);
  const raw = await figures(sample("llama_bench.json"), { value: "samples_ts" });
  assert.equal(raw["llama 8B Q6_K pp384"], first.samples_ts.join(" "));
});
