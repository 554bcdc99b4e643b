import assert from "node:assert/strict";
import { parseResults } from "../../../lib/results/mod.ts";
import { fc } from "../../support/property.ts";
import { figures, lines, reading, sample } from "./support.ts";

const UNITS = { ns: 1e-6, us: 1e-3, ms: 1, s: 1e3 };
const RULE = "-".repeat(79);

Deno.test("a program's table, CSV and JSON give the same cases", async () => {
  const table = await figures(sample("nvbench.txt"));
  assert.deepEqual(await figures(sample("nvbench.csv")), table);
  assert.deepEqual(await figures(sample("nvbench.txt").replace(/^(Run|Pass|Skip):.*\n/gm, "")), {
    "copy T=pair<int, int> Elements=2^20": "0.1824",
    "copy T=F32 Elements=2^24": "1.437",
    "sleep Duration (s)=0.0003": "0.301",
  });
  assert.deepEqual(await figures(sample("vllm_serve.json")), await figures(sample("vllm_serve.txt")));
  const latency = '{"avg_latency": 1.25, "latencies": [1.2, 1.3], "percentiles": {"90": 1.29}}';
  const printed = lines("Avg latency: 1.25 seconds", "90% percentile latency: 1.29 seconds");
  assert.deepEqual(await figures(latency), { "Avg latency": "1250", "90% percentile latency": "1290" });
  assert.deepEqual(await figures(printed), await figures(latency));
  assert.deepEqual(
    await figures(lines("Throughput: 7.50 requests/s, 960.00 tokens/s")),
    await figures('{"elapsed_time": 8, "num_requests": 60, "requests_per_second": 7.5, "tokens_per_second": 960}'),
  );
});

Deno.test("nvbench's log gives its exceptions, and is refused without its tables", async () => {
  const thrown = await figures(sample("nvbench.txt").replace("Skip: ", "Fail: Unexpected error: "));
  assert.equal(thrown["sleep Duration (s)=0"], "failed error");
  await assert.rejects(reading(sample("nvbench.txt").split("# Benchmark")[0]), /out:13: .*ends before its tables/);
});

Deno.test("llama-bench's table keeps apart the models of one type", async () => {
  const text = sample("llama_bench.txt").replace("2.16 GiB", "2.40 GiB").replace("|   0 |", "|   1 |");
  const found = await figures(text);
  assert.deepEqual([found["llama 3B Q8_0 pp512 size=2.40 GiB"], Object.keys(found).length], ["6120.55", 3]);
});

Deno.test("--value takes another figure, with its unit and direction", async () => {
  for (
    const [file, value, unit, higherIsBetter, figure] of [
      ["nvbench.txt", "Elem/s", "Gelem/s", true, 5.749],
      ["nvbench.csv", "nv/cold/time/cpu/mean", "ms", false, 0.190113],
      ["go_bench.txt", "MB/s", "MB/s", true, 255.21],
      ["go_bench.txt", "allocs/op", "allocs/op", false, 0],
      ["vllm_serve.txt", "median_ttft_ms", "ms", false, 58.21],
      ["pytest_benchmark.txt", "ops", "ops/s", true, 763009.3825],
    ]
  ) {
    const { cases: [item] } = await reading(sample(file), { value });
    assert.deepEqual([item.unit, item.higherIsBetter], [unit, higherIsBetter], file);
    assert.ok(Math.abs(item.observations[0].samples[0] - figure) < 1e-9, file);
    await assert.rejects(reading(sample(file), { value: "speed" }), /nothing is called "speed"/);
  }
  const { cases } = await reading(sample("criterion.txt"), { value: "thrpt" });
  const rates = cases.filter(({ higherIsBetter }) => higherIsBetter).map(({ name }) => name);
  assert.deepEqual(rates, ["copy/bytes/1024", "copy/bytes/200000", "copy/elements"]);
});

Deno.test("Go's names lose the machine's ending, but keep their own, their package and their -cpu", async () => {
  const result = (name, ns) => `${name}\t 100\t ${ns} ns/op`;
  const packages = lines(
    "pkg: a",
    result("BenchmarkX/tile-16-8", 1000),
    "pkg: b",
    result("BenchmarkX/tile-16-8", 2000),
  );
  const expected = { "BenchmarkX/tile-16 pkg=a": "0.001", "BenchmarkX/tile-16 pkg=b": "0.002" };
  assert.deepEqual(await figures(packages), expected);
  const events = packages.match(/[^]{1,9}/g).map((Output) => JSON.stringify({ Action: "output", Output }));
  assert.deepEqual(
    await figures(lines('{"Action":"output","Output":"goos: linux\\nBenchmarkX\\n"}', ...events)),
    expected,
  );
  const cpus = lines(result("BenchmarkX", 1000), result("BenchmarkX", 1100), result("BenchmarkX-4", 300));
  assert.deepEqual(await figures(cpus + "BenchmarkY-4\tpanic: no device\n"), {
    "BenchmarkX": "0.001 0.0011",
    "BenchmarkX-4": "0.0003",
    "BenchmarkY-4": "failed crash",
  });
});

Deno.test("failed requests, assertions and panics fail their cases", async () => {
  const served = await figures(sample("vllm_serve.txt").replace(/(Failed requests: +)0/, "$13"));
  const saved = await figures(sample("vllm_serve.json").replace('"completed": 64, "failed": 0', '"completed": 61'));
  assert.deepEqual(new Set([...Object.values(served), ...Object.values(saved)]), new Set(["failed error"]));
  const tests = await figures(sample("pytest_benchmark.txt") + "FAILED test_ops.py::test_bad - assert 0\n");
  assert.deepEqual([tests.test_bad, tests.test_wait], ["failed error", "21.2363"]);
  const panic = lines("Benchmarking emit: Warming up for 3.0000 s", "thread 'main' panicked at benches/b.rs:4:5:");
  assert.equal((await figures(sample("criterion.txt") + panic)).emit, "failed crash");
});

Deno.test("what cannot be told is refused, with its line", async () => {
  const twice = sample("pytest_benchmark.txt").replace("test_bad ", "test_wait");
  await assert.rejects(reading(twice), /out:\d+: two tests are called "test_wait"/);
  const cut = sample("torch_compare.txt").split("Times are")[0];
  await assert.rejects(parseResults(cut, "out"), /out:4: the table lacks its last line/);
  await assert.rejects(parseResults("[info] starting\n", "out"), /not results that wavekit knows/);
  await assert.rejects(parseResults('[\n{"a": 1,,}]', "out"), /out:2/);
});

Deno.test("Catch2's table reads the same without its padding, and around what a benchmark prints", async () => {
  const clean = await figures(sample("catch2.txt"));
  assert.deepEqual(await figures(sample("catch2.txt").replace(/ +$/gm, "")), clean);
  const chatty = sample("catch2.txt").replace(/^(sum \d+ {30})(.*)/gm, "$1loaded 3 kernels\nready\n$2again\n");
  assert.deepEqual(await figures(chatty), clean);
});

Deno.test("the zeros that torch trims are no digits", async () => {
  const table = lines(
    "[--- a ---]",
    "     |  b  ",
    "1 threads: ---",
    "      c  |  1200",
    "",
    "Times are in seconds (s).",
  );
  assert.equal((await reading(table)).cases[0].step, 100_000);
});

/** Each writes benchmarks as its program does, and gives the names that they should get. */
const PRINTERS = {
  criterion: (all) =>
    all.map(({ name, time }) =>
      `${name.length > 23 ? `${name}\n${" ".repeat(24)}` : name.padEnd(24)}time:   [1.0 ps ${time} 999.0 s]`
    ),
  catch2: (all) => [
    "benchmark name                            samples    iterations          mean",
    RULE,
    ...all.map(({ name, time }) =>
      name.match(/\S.{0,33}(?= |$)/g).map((part) => part.padEnd(37)).join(`${" ".repeat(42)}\n`) +
      ["100", "3", time].map((cell) => `${cell.padStart(13)} `).join("")
    ),
  ],
  hyperfine: (all) => all.map(({ name, time }, i) => `Benchmark ${i + 1}: ${name}\n  Time (mean ± σ): ${time} ± 1 ms`),
  "torch-benchmark": (all) =>
    all.map(({ name, time }) =>
      `<torch.utils.benchmark.utils.common.Measurement object at 0x1>\n${name}\n  Median: ${time}\n` +
      "  9 measurements, 100 runs per measurement, 1 thread"
    ),
};

Deno.test("any names and times read back as they were printed", async () => {
  const name = fc.array(fc.stringMatching(/^[a-z0-9][a-z0-9_<>/,]{0,11}$/), { minLength: 1, maxLength: 8 })
    .map((words) => words.join(" "));
  const benchmark = fc.record({
    name,
    hundredths: fc.integer({ min: 1, max: 99999 }),
    unit: fc.constantFrom(...Object.keys(UNITS)),
  });
  const benchmarks = fc.uniqueArray(benchmark, { selector: ({ name }) => name, minLength: 1, maxLength: 5 });
  for (const [format, print] of Object.entries(PRINTERS)) {
    const property = fc.asyncProperty(benchmarks, async (all) => {
      const timed = all.map(({ name, hundredths, unit }) => ({
        name,
        time: `${(hundredths / 100).toFixed(2)} ${unit}`,
      }));
      const expected = all.map((
        { name, hundredths, unit },
      ) => [name, String(+(hundredths / 100 * UNITS[unit]).toPrecision(6))]);
      assert.deepEqual(await figures(lines(...print(timed))), Object.fromEntries(expected), format);
    });
    await fc.assert(property, { seed: 1, numRuns: 100 });
  }
});

Deno.test("a CSV reads the same with its headings in another case", async () => {
  const lowered = (file) => sample(file).replace(/^.*Kernel Name.*|Skipped|GPU Time/gm, (text) => text.toLowerCase());
  for (const file of ["ncu.csv", "nvbench.csv"]) {
    assert.deepEqual(await figures(lowered(file)), await figures(sample(file)));
  }
  const raised = sample("llama_bench.csv").replace(/.*/, (header) => header.toUpperCase());
  assert.deepEqual(await figures(raised), await figures(sample("llama_bench.csv")));
});

Deno.test("a count that a later benchmark adds to nvbench's CSV is no axis", async () => {
  const text = lines(
    "Benchmark,Device,Device Name,Skipped,GPU Time (sec),N,Batch GPU (sec),Batch,Retries",
    "first,0,L4,No,0.001,,,,",
    "second,0,L4,No,0.002,8,0.002,523,4",
  );
  assert.deepEqual(await figures(text), { "first": "1", "second N=8": "2" });
});
