// `rocfft_perf run` with the real fft_bench. Its GPU is a stand-in, whose made-up clock gives the same times every run.
import assert from "node:assert/strict";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { readListOutput } from "../../../lib/fft/bench_protocol.ts";
import { usualListLength, workInLists } from "../../../lib/fft/rocfft_perf/timing/cases.ts";
import { parseProcesses } from "../../../lib/results/journal/journal.ts";
import { linesOf, oneTag, perf, rowsOf, STAND_IN, TAG } from "../../support/fft_runs.ts";
import { fixture, read, runScript, scriptPath, test, writeFiles } from "../../support/harness.ts";
import { resultsIn } from "../../support/journals.ts";
import { fc, forAll } from "../../support/property.ts";
import { cufft, fft } from "../fft_bench/stand_ins.ts";

const NEEDS = { needs: ["cc"] };
const BENCH = `${scriptPath("fft_bench")} --backend cufft`;
const TWO_SIDES = ["-w", BENCH, "-o", "old", "-w", BENCH, "-o", "new"];

/** Gives the call that runs `rocfft_perf run` with the stand-in GPU. */
async function withGpu(folder) {
  await cufft(folder);
  return (args, env) => perf(folder, ["run", "-N", 2, ...args], { LD_LIBRARY_PATH: folder, ...env });
}

const processesIn = (...folder) => parseProcesses(read(...folder, "journal.jsonl"), "journal").processes;
const lengthOf = ({ name }) => Number(/len_(\d+)/.exec(name)[1]);
const lengthsIn = (...folder) => processesIn(...folder).map(({ results }) => results.map(lengthOf));

test("fft_bench gets many problems in one process, and leaves the files and marks of one a process", async (folder) => {
  const run = await withGpu(folder);
  const other = await fft(folder, "other.so", "cufft", "-DCOST=2", "-lcudart");
  writeFiles(folder, { "s.yaml": "version: 1\ns:\n  - { length: [4, 127, 2x3], real: false, inplace: false }\n" });
  const args = ["-S", "s.yaml:s", "-D", -1, "-f", "single", "-w", BENCH, "-i", "libcufft.so", "-i", other];
  const together = await run([...args, "-o", "a", "-o", "b"]);
  const apart = await run([...args, "-o", "c", "-o", "d", "--per-process", 1]);
  assert.deepEqual([together.code, together.stdout], [0, apart.stdout]);
  assert.match(together.stdout, /1D.*\n\.s\n.*2D.*\n\.\n$/);
  assert.deepEqual(["a", "c"].map((out) => processesIn(folder, out).length), [1, 3]);
  for (const [first, second] of ["ac", "bd"]) {
    const names = readdirSync(join(folder, first)).sort();
    assert.deepEqual(names, readdirSync(join(folder, second)).sort());
    const texts = (out) => names.filter((name) => name.endsWith(".dat")).map((name) => read(folder, out, name));
    assert.deepEqual(texts(first), texts(second));
  }
  const timed = resultsIn(folder, "b").filter(({ status }) => status === "ok");
  assert.deepEqual(timed.map(({ samples, timing }) => [samples, timing]), Array(2).fill([[2, 2], "queued"]));
}, NEEDS);

test("the problems are shuffled each round, alike on every side, and GPUs share them", async (folder) => {
  const run = await withGpu(folder);
  const { stdout } = await run([...oneTag(64), "-b", 1, ...TWO_SIDES, "--rounds", 3, "--gpus", "0,1"]);
  assert.match(stdout, /^round 3 of 3\n\.+$/m);
  const orders = (out) =>
    processesIn(folder, out).map(({ device, round, results }) => `${device} ${round} ${results.map(lengthOf)}`).sort();
  assert.deepEqual(orders("old"), orders("new"));
  assert.deepEqual(orders("old").map((order) => order.slice(0, 3)), ["0 0", "0 1", "0 2", "1 0", "1 1", "1 2"]);
  assert.ok(new Set(orders("old").map((order) => order.slice(4))).size > 2);
}, NEEDS);

test("a problem that crashes or hangs fails alone, and only it is retried", async (folder) => {
  const run = await withGpu(folder);
  const args = [...oneTag(64), "-w", BENCH, "-T", 3];
  const { code, stdout } = await run(args, { STAND_IN_CRASH: "8", STAND_IN_HANG: "32" });
  const causes = () => Object.fromEntries(resultsIn(folder, "out0").map((one) => [lengthOf(one), one.cause ?? ""]));
  assert.deepEqual([code, causes()], [1, { 2: "", 4: "", 8: "crash", 16: "", 32: "timeout", 64: "" }]);
  assert.equal(stdout.match(/^complex_forward_len_(8|32)_/gm).length, 2);
  assert.equal((await run([...args, "--resume", "--retry-failed"])).code, 0);
  assert.deepEqual(lengthsIn(folder, "out0").at(-1).sort(), [32, 8]);
  assert.equal(rowsOf(join(folder, "out0", `${TAG}.dat`)).length, 6);
}, NEEDS);

test("the time limit is for one problem, and --per-process sends lists to a bench of any name", async (folder) => {
  const script =
    'for word; do case $word in complex*) echo "Token: $word"; sleep 1; echo "Execution gpu time: 1 ms";; esac; done';
  writeFiles(folder, { slow: `#!/bin/sh\n${script}\n` });
  const { code } = await perf(folder, ["run", ...oneTag(16), "-w", "./slow", "-N", 1, "-T", 3, "--per-process", 9]);
  assert.deepEqual([code, lengthsIn(folder, "out0").map(({ length }) => length)], [0, [4]]);
});

test("beside another bench, fft_bench too gets one problem in each process", async (folder) => {
  const args = ["run", ...oneTag(4), "-w", `${scriptPath("fft_bench")} --warmup 0`, "-w", STAND_IN];
  assert.equal((await perf(folder, args, { CALLS: "calls" })).code, 0);
  assert.deepEqual(lengthsIn(folder, "out0"), [[2], [4]]);
  assert.deepEqual(linesOf(folder, "calls").map((call) => /--length (\d+)/.exec(call)[1]), ["2", "4"]);
});

test("--rounds auto settles each case, and says so where the stream could not be held", async (folder) => {
  const run = await withGpu(folder);
  const sides = ["-w", BENCH, "-o", "old", "-w", `${BENCH} --plan looped`, "-o", "new"];
  const { code, stderr } = await run([...oneTag(4), "-b", 2, ...sides, "--rounds", "auto"], { STAND_IN_NO_WAIT: "1" });
  assert.equal(code, 0);
  assert.equal(stderr.match(/warning: The bench says that the times include the launch/g).length, 1);
  assert.ok(processesIn(folder, "new").length < 20);
  const verdict = await perf(folder, ["test", "old", "new"]);
  assert.deepEqual([verdict.code, /slower \(reference wins\): (\d)/.exec(verdict.stdout)[1]], [1, "2"]);
}, NEEDS);

test("a resumed run keeps its lists, and refuses others", async (folder) => {
  const run = await withGpu(folder);
  const args = [...oneTag(16), "-w", BENCH, "--rounds", 2];
  await run([...args, "--per-process", 2]);
  const whole = lengthsIn(folder, "out0");
  writeFiles(folder, { "out0/journal.jsonl": linesOf(folder, "out0/journal.jsonl").slice(0, 2).join("\n") + "\n" });
  const refused = await run([...args, "--resume", "--per-process", 3]);
  assert.match(refused.stderr, /--per-process was 2 and is now 3/);
  assert.equal((await run([...args, "--resume"])).code, 0);
  assert.deepEqual(lengthsIn(folder, "out0"), whole);
}, NEEDS);

// Version 0.1.0 wrote the fixture, and was killed.
test("a run of version 1 opens, is refused by --resume, and is set aside by a new run", async (folder) => {
  const run = await withGpu(folder);
  cpSync(fixture("formats/rocfft_perf-1-half-done"), folder, { recursive: true });
  const args = [...oneTag(8), "--rounds", 3, "--specs_type", "device", ...TWO_SIDES];
  const before = read(folder, "old/journal.jsonl");
  const refused = await run([...args, "--resume"]);
  assert.deepEqual([refused.code, read(folder, "old/journal.jsonl")], [2, before]);
  assert.match(refused.stderr, /Cannot resume .* version 1 .* Leave out --resume to start afresh/);

  await run([...oneTag(8), "-w", BENCH, "-o", "today"]);
  const compared = await runScript("compare", ["old", "today"], { cwd: folder });
  assert.equal(compared.code, 3);
  assert.match(compared.stdout, /timed as launch in old, but as queued in today/);
  const fresh = await run(args);
  assert.equal(fresh.code, 0, fresh.stderr);
  assert.match(fresh.stderr, /old: the earlier results of 3 cases are replaced, and set aside in old\/replaced/);
}, NEEDS);

test("--sequence 2 is refused for dyna-rocfft-bench alone", async (folder) => {
  writeFiles(folder, { "dyna-rocfft-bench": read(STAND_IN), "a.so": "", "b.so": "" });
  const run = (bench, sequence) =>
    perf(folder, ["run", ...oneTag(2), "-w", bench, "-i", "a.so", "-i", "b.so", "--sequence", sequence]);
  const refused = await run("env ./dyna-rocfft-bench", 2);
  assert.match(refused.stderr, /past the end of its table of trials.*--sequence 0 or 1/);
  assert.deepEqual([refused, await run("./dyna-rocfft-bench", 1), await run(STAND_IN, 2)].map(({ code }) => code), [
    2,
    0,
    0,
  ]);
});

Deno.test("lists are equal for every GPU, and short where a kill would lose much or the output be cut", () => {
  assert.deepEqual([[24, 1], [24, 4], [65, 1], [1000, 8], [3, 8]].map((given) => usualListLength(...given)), [
    24,
    6,
    33,
    63,
    1,
  ]);
  const sizes = (points, trials, backend = "cufft") => {
    const cases = points.map((n, id) => ({ id, problem: { transform: { length: [n], batch: 1 } } }));
    const data = { bench: ["fft_bench", "--backend", backend], libraries: [], trials };
    return workInLists(cases, [{ sides: ["a"], data }], 4).map((work) => work.cases.length);
  };
  assert.deepEqual(sizes([8, 8, 8, 8, 8, 2 ** 30, 2 ** 31, 8], 20), [4, 2, 1, 1]);
  assert.deepEqual(["cufft", "fftw"].map((backend) => sizes([2 ** 25, 8], 20, backend)), [[2], [1, 1]]);
  assert.deepEqual(sizes([8, 8, 8], 100_000), [1, 1, 1]);
});

const EXPECTED = { libraries: [], trials: 2, hipskip: true };
const answer = (token) => `Token: ${token}\nTiming: cold\nExecution gpu time: 12.5 12.5 ms\nExecution gflops: 1 1\n`;

Deno.test("wherever a crash cuts a list's output, no time is wrong and at most one problem fails", () => {
  const tokens = ["a", "b", "a", "c"];
  const whole = tokens.map(answer).join("");
  forAll(fc.nat(whole.length), (cut) => {
    const result = {
      code: 139,
      signal: "SIGSEGV",
      timedOut: false,
      stdout: whole.slice(0, cut),
      stderr: "",
      wallMs: 1,
    };
    const outcomes = [...readListOutput(result, tokens, EXPECTED)];
    assert.deepEqual(outcomes.map(([place]) => place), [...Array(Math.max(1, outcomes.length)).keys()]);
    for (const [place, [outcome]] of outcomes) {
      if (place === outcomes.length - 1 && outcome.cause === "crash") continue;
      assert.deepEqual(outcome, { status: "ok", samples: [12.5, 12.5], timing: "cold" });
    }
  });
});

Deno.test("a bench that times only the last token of a list leaves the others for a new process", () => {
  const read = (stdout) => readListOutput({ code: 0, timedOut: false, stdout, stderr: "" }, ["a", "b"], EXPECTED);
  assert.deepEqual([...read(answer("b")).keys()], [1]);
  assert.match(read(answer("x")).get(0)[0].detail, /--per-process 1/);
});
