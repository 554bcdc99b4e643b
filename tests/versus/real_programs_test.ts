import assert from "node:assert/strict";
import { fixture, run, test, writeFiles } from "../support/harness.ts";
import { processesIn, versus } from "./support.ts";

const GOOGLE_BENCHMARK = { needs: ["c++", "/usr/include/benchmark/benchmark.h"] };
const PYTEST = { needs: ["/usr/bin/pytest-3", "/usr/lib/python3/dist-packages/pytest_benchmark"] };

test(
  "of two builds of a Google Benchmark program the slower is found, and settled cases are not run again",
  async (cwd) => {
    for (const [name, passes] of [["old", 1], ["new", 5]]) {
      const source = fixture("versus/sums.cc");
      const built = await run(["c++", "-O1", `-DPASSES=${passes}`, source, "-o", name, "-lbenchmark", "-lpthread"], {
        cwd,
      });
      assert.equal(built.code, 0, built.stderr);
    }
    // Processor time is steady on a busy machine. The copy cannot be shown to be the same within so small a margin.
    const flags = ["--value", "cpu_time", "--threshold", "0.001%", "--significance", "0.01", "--max-rounds", 30];
    const { code, stderr, verdicts } = await versus(cwd, ["./old", "./new", ...flags]);
    assert.equal(code, 1, stderr);
    assert.match(stderr, /Reading the figures from Google Benchmark's table/);
    assert.equal(verdicts["Sum/1024/min_time:0.003"], "slower");
    assert.equal(verdicts["Sum/4096/min_time:0.003"], "slower");
    const counts = processesIn(cwd).map(({ results }) => results.length);
    assert.equal(counts[0], 3);
    assert.ok(counts.at(-1) < 3 || verdicts["Copy<int, float>[{1}]/min_time:0.003"] !== "inconclusive", String(counts));
    assert.ok(processesIn(cwd).every(({ results }) => results.every(({ status }) => status === "ok")));

    const toFile = await versus(cwd, ["./old --benchmark_out={out}", "./new --benchmark_out={out}", "--rounds", 1]);
    assert.match(toFile.stderr, /from Google Benchmark's JSON/);
    assert.equal(Object.keys(toFile.cases).length, 3);
  },
  GOOGLE_BENCHMARK,
);

test(
  "pytest-benchmark's cases are judged, and an assertion that fails after the timing fails its side",
  async (cwd) => {
    writeFiles(cwd, {
      "test_ops.py": `import os, time
def test_wait(benchmark):
    benchmark.pedantic(time.sleep, args=(float(os.environ["WAIT"]),), rounds=3)
    assert "WRONG" not in os.environ
`,
    });
    const command = "/usr/bin/pytest-3 -q -p no:cacheprovider test_ops.py --benchmark-json={out}";
    const slower = await versus(cwd, [command, "--env", "WAIT=0.002", "--env", "WAIT=0.06", "--rounds", 2]);
    assert.deepEqual([slower.code, slower.verdicts], [1, { "test_ops.py::test_wait": "slower" }], slower.stderr);

    const wrong = await versus(cwd, [command, "--env", "WAIT=0.002", "--env", "WAIT=0.002 WRONG=1", "--rounds", 1]);
    assert.deepEqual([wrong.code, wrong.verdicts], [1, { "test_ops.py::test_wait": "failed" }], wrong.stderr);
    assert.ok(wrong.cases["test_ops.py::test_wait"].new.value > 0);
  },
  PYTEST,
);
