import assert from "node:assert/strict";
import { groupBy } from "../../lib/core/collections.ts";
import { jobsInOrder } from "../../lib/run/schedule.ts";
import { linesOf, oneTag, perf, rowsOf, STAND_IN, TAG } from "../support/fft_runs.ts";
import { read, run, scriptArgv, test, writeFiles } from "../support/harness.ts";
import { recordsIn, resultsIn } from "../support/journals.ts";
import { fc, forAll } from "../support/property.ts";

const TWO_SIDES = ["-w", STAND_IN, "-o", "a", "-w", `${STAND_IN} --scale=2`, "-o", "b"];
const callsIn = (folder) =>
  linesOf(folder, "calls").map((line) => `${line.includes("--scale") ? "b" : "a"}${/--length (\d+)/.exec(line)[1]}`);

Deno.test("over a block of rounds every side takes every place once", () => {
  forAll(fc.integer({ min: 1, max: 5 }), fc.integer(), fc.string(), (count, seed, id) => {
    const item = { id, jobs: Array.from({ length: count }, (_, i) => i) };
    const orders = item.jobs.map((round) => jobsInOrder(item, count + round, seed));
    for (const place of item.jobs) assert.deepEqual(orders.map((order) => order[place]).sort(), item.jobs);
  });
});

test("every round runs every case on every side, the sides adjacent in an order that the seed decides", async (folder) => {
  const orderOf = async (seed) => {
    writeFiles(folder, { calls: "" });
    await perf(folder, ["run", ...oneTag(), ...TWO_SIDES, "--rounds", 6, "--seed", seed], { CALLS: "calls" });
    return callsIn(folder);
  };
  const order = await orderOf(1);
  assert.equal(order.length, 36);
  for (let i = 0; i < 18; i++) {
    const length = [2, 4, 8][i % 3];
    assert.deepEqual(order.slice(2 * i, 2 * i + 2).sort(), [`a${length}`, `b${length}`]);
  }
  assert.deepEqual(await orderOf(1), order);
  assert.notDeepEqual(await orderOf(2), order);
  assert.deepEqual(
    rowsOf(`${folder}/b/${TAG}.dat`).map((row) => [row[1], row.length, row[2]]),
    Array(3).fill(["120", 122, "2.0"]),
  );
});

test("GPUs work at once, each on one job, and a case stays on its GPU", async (folder) => {
  // A job fails if its GPU is taken, and the first on each GPU waits until the other GPU has begun.
  const HOOK =
    `mkdir busy$device || exit 9; touch began$device; until [ -e began0 -a -e began1 ]; do sleep 0.01; done; rmdir busy$device`;
  const args = ["run", ...oneTag(64), ...TWO_SIDES, "--rounds", 3, "--gpus", "0,1", "-T", 60];
  assert.equal((await perf(folder, args, { HOOK, CUDA_VISIBLE_DEVICES: "4,5" })).code, 0);
  const all = [...recordsIn(folder, "a"), ...recordsIn(folder, "b")];
  assert.equal(all.length, 36);
  for (const ofCase of groupBy(all, ({ work }) => work).values()) {
    assert.equal(new Set(ofCase.map(({ device }) => device)).size, 1);
  }
  assert.match((await perf(folder, args, { CUDA_VISIBLE_DEVICES: "4" })).stderr, /there is no GPU 1/);
});

test("a bench that hangs, crashes, or prints nothing or nonsense fails alone, with its cause and log", async (folder) => {
  const HOOK = `case $length in
    4) sleep 600;; 8) echo dying >&2; kill -ABRT $$;; 16) exit 0;;
    32) echo 'Execution gpu time: 1 ms'; exit;; 64) echo 'Execution gpu time: 0 0 ms'; exit;;
    128) echo 'Execution gpu time: 1.5e-05 2e+06 ms'; exit;; esac`;
  const { code, stdout, stderr } = await perf(folder, ["run", ...oneTag(128), "-w", STAND_IN, "-N", 2, "-T", 3], {
    HOOK,
  });
  assert.equal(code, 1);
  assert.match(stdout, /\n\.xxxxx\.\nfailed tokens:\nlen_4_single_0\nlen_8_single_0\n/);
  const results = resultsIn(folder, "out0");
  assert.deepEqual(results.map(({ cause }) => cause), [
    undefined,
    "timeout",
    "crash",
    "no_time",
    "bad_output",
    "bad_time",
    undefined,
  ]);
  assert.match(read(folder, "out0", recordsIn(folder, "out0")[2].log), /--length 8 .*SIGABRT.*dying/s);
  assert.equal(stderr.match(/^failed: .*log: out0\/logs\//gm).length, 5);
  assert.deepEqual(rowsOf(`${folder}/out0/${TAG}.dat`).map((row) => row.slice(2)), [["1.0", "1.001"], [
    "1.5e-05",
    "2000000.0",
  ]]);
});

test("a later run sets aside what it replaces, and keeps the rest", async (folder) => {
  await perf(folder, ["run", ...oneTag(), "-w", STAND_IN, "--rounds", 2]);
  const { code, stderr } = await perf(folder, ["run", ...oneTag(4), "-w", `${STAND_IN} --scale=2`], {
    HOOK: "[ $length != 4 ] || exit 1",
  });
  assert.equal(code, 1);
  const aside = /2 cases are replaced, and set aside in (\S+); those of 1 other case stay/.exec(stderr)[1];
  const summary = (directory) =>
    rowsOf(`${folder}/${directory}/${TAG}.dat`).map((row) => row.slice(0, 3).join(" ")).sort();
  assert.deepEqual(summary("out0"), ["len_2_single_0 20 2.0", "len_8_single_0 40 1.0"]);
  assert.deepEqual(summary(aside), ["len_2_single_0 40 1.0", "len_4_single_0 40 1.0"]);
  assert.match((await perf(folder, ["test", aside, "out0"])).stderr, /failed: len_4_single_0/);
});

test("rows that the original wrote are set aside too", async (folder) => {
  writeFiles(folder, { [`out0/${TAG}.dat`]: `# title: ${TAG}\nlen_2_single_0\t1\t7.0\nother\t1\t8.0\n` });
  const { stderr } = await perf(folder, ["run", ...oneTag(2), "-w", STAND_IN, "-N", 1]);
  assert.deepEqual(rowsOf(`${folder}/out0/${TAG}.dat`), [["other", "1", "8.0"], ["len_2_single_0", "1", "1.0"]]);
  assert.deepEqual(rowsOf(`${folder}/${/set aside in (\S+)\./.exec(stderr)[1]}/${TAG}.dat`), [[
    "len_2_single_0",
    "1",
    "7.0",
  ]]);
});

test("paths, programs and options are checked before any job", async (folder) => {
  writeFiles(folder, { file: "", "lib.so": "", "dyna-bench": "#!/bin/sh\n", "damaged/x.dat": "junk" });
  const faults = [
    [[], /No bench/],
    [["-w", STAND_IN, "-w", "./missing"], /"\.\/missing": no such file/],
    [["-w", "./file"], /not executable/],
    [["-w", "./dyna-bench"], /--lib/],
    [["-w", STAND_IN, "-i", "missing.so"], /missing\.so: no such file/],
    [["-w", STAND_IN, "-i", "lib.so", "-i", "lib.so", "-o", "a"], /one -o for each/],
    [["-w", STAND_IN, "-w", STAND_IN, "-o", "a", "-o", "./a"], /given twice/],
    [["-w", STAND_IN, "-o", "file/out"], /file\/out.*not a folder/],
    [["-w", STAND_IN, "-o", "damaged"], /damaged\/x\.dat:1/],
    [["-w", STAND_IN, "-x", 16, "-X", 8], /No problem/],
    [["-w", STAND_IN, "--rounds", 0], /--rounds/],
  ];
  for (const [args, message] of faults) {
    const { code, stderr } = await perf(folder, ["run", ...args], { CALLS: "calls" });
    assert.equal(code, 2, stderr);
    assert.match(stderr, message);
    assert.equal(stderr.trimEnd().split("\n").length, 1, stderr);
  }
  assert.throws(() => read(folder, "calls"), Deno.errors.NotFound);
});

test("a closed pipe does not stop a run", async (folder) => {
  const argv = [...scriptArgv("rocfft_perf"), "run", ...oneTag(1024), "-w", STAND_IN];
  const { stderr } = await run(["sh", "-c", '"$@" | true', "sh", ...argv], { cwd: folder });
  assert.match(stderr, /^10\/10 processes done/m);
});

test("on a terminal, marks break before the last column", async (folder) => {
  const command = [...scriptArgv("rocfft_perf"), "run", ...oneTag(1024), "-w", STAND_IN].map((word) => `'${word}'`);
  const { stdout } = await run(
    ["script", "-qec", `stty cols 5 rows 9; ${command.join(" ")} 2>/dev/null`, "/dev/null"],
    { cwd: folder },
  );
  assert.match(stdout, /problems\r\n\.{4}\r\n\.{4}\r\n\.{2}\r\n/);
}, { needs: ["script"] });

test("a terminal shows counts and the time left", async (folder) => {
  const command = [...scriptArgv("rocfft_perf"), "run", ...oneTag(), "-w", STAND_IN].map((word) => `'${word}'`).join(
    " ",
  );
  const { stdout } = await run(["script", "-qec", command, "/dev/null"], { cwd: folder, env: { HOOK: "sleep 0.5" } });
  assert.match(stdout, /1\/3 processes done, \d+s so far, about \d+s left/);
}, { needs: ["script"] });
