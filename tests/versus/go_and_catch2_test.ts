import assert from "node:assert/strict";
import { fixture, run, test } from "../support/harness.ts";
import { versus } from "./support.ts";

async function build(argv, options) {
  const { code, stderr } = await run(argv, options);
  assert.equal(code, 0, stderr);
}

/** Runs the new side with far more work than a busy machine could hide, and with its checks broken. */
async function verdictsOf(cwd, command) {
  const sides = ["--env", "PASSES=1", "--env", "PASSES=2000 BROKEN=1"];
  const { code, stderr, verdicts } = await versus(cwd, [command, ...sides, "--rounds", 4]);
  assert.equal(code, 1, stderr);
  return verdicts;
}

test("Go's benchmarks are judged, though one prints and one fails", async (cwd) => {
  await build(["go", "test", "-c", "-vet=off", "-o", `${cwd}/sums`], {
    cwd: fixture("versus/go"),
    env: { GOCACHE: `${cwd}/cache`, GOPATH: `${cwd}/go` },
  });
  const verdicts = await verdictsOf(cwd, "./sums -test.bench . -test.benchtime 5x");
  assert.deepEqual([verdicts["BenchmarkSum/n=4096"], verdicts["BenchmarkChecked/tile-16"]], ["slower", "failed"]);
  assert.deepEqual(Object.keys(verdicts).sort(), [
    "BenchmarkChatty",
    "BenchmarkChecked/tile-16",
    "BenchmarkSum/n=1024",
    "BenchmarkSum/n=4096",
  ]);
}, { needs: ["go"] });

test("Catch2's benchmarks are judged, and fail with an exception or an assertion", async (cwd) => {
  await build(["c++", fixture("versus/catch2_sums.cc"), "-o", "sums"], { cwd });
  const flags = "--benchmark-samples 3 --benchmark-resamples 10 --benchmark-warmup-time 1";
  const verdicts = await verdictsOf(cwd, `./sums ${flags}`);
  assert.equal(verdicts["Sums/a sum whose name is far too long for the first column"], "slower");
  assert.deepEqual([verdicts["Checks/throws/sum 100"], verdicts["Checks/asserts/sum 200"]], ["failed", "failed"]);
  assert.equal(Object.keys(verdicts).length, 5);
}, { needs: ["c++", "/usr/include/catch2/catch.hpp"] });
