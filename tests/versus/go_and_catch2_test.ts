import assert from "node:assert/strict";
import { fixture, run, test } from "../support/harness.ts";
import { processesIn, versus } from "./support.ts";

async function build(argv, options) {
  const { code, stderr } = await run(argv, options);
  assert.equal(code, 0, stderr);
}

/** The new side does far more work than a busy machine could hide. Then it has its checks broken. */
async function judge(cwd, command) {
  const against = (env, rounds) => versus(cwd, [command, "--env", "PASSES=1", "--env", env, "--rounds", rounds]);
  const slower = await against("PASSES=200", 6);
  assert.equal(slower.code, 1, slower.stderr);
  const broken = await against("PASSES=1 BROKEN=1", 1);
  assert.equal(broken.code, 1, broken.stderr);
  const failures = processesIn(cwd).flatMap(({ results }) => results).filter(({ status }) => status === "failed");
  return { verdicts: slower.verdicts, failures: Object.fromEntries(failures.map((item) => [item.name, item.detail])) };
}

test("Go's benchmarks are judged, though one prints and one fails", async (cwd) => {
  await build(["go", "test", "-c", "-vet=off", "-o", `${cwd}/sums`], {
    cwd: fixture("versus/go"),
    env: { GOCACHE: `${cwd}/cache`, GOPATH: `${cwd}/go` },
  });
  const { verdicts, failures } = await judge(cwd, "./sums -test.bench . -test.benchtime 5x");
  assert.equal(verdicts["BenchmarkSum/n=4096"], "slower");
  assert.deepEqual(failures, { "BenchmarkChecked/tile-16": "wrong sum" });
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
  const { verdicts, failures } = await judge(cwd, `./sums ${flags}`);
  assert.equal(verdicts["Sums/a sum whose name is far too long for the first column"], "slower");
  assert.deepEqual(failures, {
    "Checks/throws/sum 100": "out of memory",
    "Checks/asserts/sum 200": "an assertion failed: CHECK( !isBroken )",
  });
  assert.equal(Object.keys(verdicts).length, 5);
}, { needs: ["c++", "/usr/include/catch2/catch.hpp"] });
