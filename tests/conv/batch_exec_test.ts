import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { fixture, read, test, waitFor, writeFiles } from "../support/harness.ts";
import { batch, csvRows, LOGGED, SEARCHED, STAND_IN, startBatch, starts } from "./support.ts";

const times = ({ fwd_ms, bwd_ms, f2_ms, f4_ms, status }) => [fwd_ms, bwd_ms, f2_ms, f4_ms, status];
const CK_LINE = "grouped_conv_bwd_data 1 1 1 2 0 0 2 1 8 32 16 3 3 28 28 1 1 1 1 1 1 1 1 -1";

test("the original's columns and rows, with each distinct job run once", async (folder) => {
  const lines = [
    "# stem",
    "  conv -n 10 -F 1 ",
    "./bin/MIOpenDriver convfp32 --batchsize 10 --forw 4 -t 0",
    "SCALE=2 conv -n 10",
  ];
  const { code } = await batch(folder, lines);
  assert.equal(code, 0);
  assert.match(
    read(folder, "results.csv"),
    /^command,fwd_ms,bwd_ms,f2_ms,f4_ms,status,.*\r\nconv -n 10 -F 1,1.0,6.0,2.0,4.0,ok,/,
  );
  const rows = csvRows(folder);
  assert.deepEqual(rows.map(({ command }) => command), lines.slice(1).map((line) => line.trim()));
  assert.deepEqual(rows.map(({ f4_ms, f4_calls }) => [f4_ms, f4_calls]), [["4.0", "0"], ["4.0", "1"], ["8.0", "1"]]);
  // 2 x 10 x 3 x 32 x 9 x 900 FLOPs in 1 ms.
  assert.deepEqual([rows[0].fwd_solver, rows[0].fwd_tflops], ["StandInSolver", "0.015552"]);
  assert.equal(starts(folder).length, 6);
});

test("a hang, a crash, a wrong result or a bad flag costs only its own cell", async (folder) => {
  const lines = ["conv -n 62", "conv -n 63", "conv -n abc", "conv -n 64", "/absent/MIOpenDriver conv -n 10"];
  const [{ code, stdout, stderr }, hung] = await Promise.all([
    batch(folder, lines),
    batch(`${folder}/hang`, ["conv -n 61 -F 2"], ["--asked-only", "--timeout", "0.3"]),
  ]);
  assert.deepEqual([code, hung.code, csvRows(`${folder}/hang`)[0].status], [1, 1, "bwd:timeout"]);
  const rows = csvRows(folder);
  assert.deepEqual(rows.map(times), [
    ["6.2", "", "", "24.8", "bwd:crash"],
    ["6.3", "", "12.6", "", "wrw:verify"],
    ["", "", "", "", "fwd:usage bwd:usage wrw:usage"],
    ["6.4", String(12.8 + 25.6), "12.8", "25.6", "ok"],
    ["", "", "", "", "fwd:start bwd:start wrw:start"],
  ]);
  assert.match(stderr, /list.txt:3: flag: /);
  assert.match(stdout, /^ +- +- +1 x \(start\)/m);
  assert.match(read(folder, /log: (.*)/.exec(rows[1].detail)[1]), /FAILED: 0.5 > 0.01/);
});

test("other operations run as written, and ckProfiler's time goes in its direction's column", async (folder) => {
  const replay = `#!/bin/sh\ncat '${fixture("conv/outputs/ck_no_instance.txt")}'\n`;
  writeFiles(folder, { "empty/ckProfiler": replay });
  await batch(folder, ["bnorm -n 8 -F 0 -b 1", "pool -n 8 -m '$(touch x)'", CK_LINE, `empty/ckProfiler ${CK_LINE}`]);
  assert.deepEqual(csvRows(folder).map(times), [
    ["", "", "0.125", "", "ok"],
    ["0.25", "", "0.5", "", "ok"],
    ["", "", "1.0", "", "ok"],
    ["", "", "", "", "bwd:no_instance"],
  ]);
  assert.equal(csvRows(folder)[2].f2_solver, "StandIn<1, 2>");
  assert.deepEqual(starts(folder).map((line) => line.replace(/ gpu=.*/, "")), [
    "MIOpenDriver bnorm -n 8 -F 0 -b 1 -t 1",
    "MIOpenDriver pool -n 8 -m $(touch x) -t 1",
    `ckProfiler ${CK_LINE.replace("2 0 0", "2 0 1")}`,
  ]);
});

test("an RNN's passes go in their own columns, and one refusal is said once", async (folder) => {
  const passes = [["Forward", 2], ["Backward Data", 3], ["Backward Weights", 5]];
  const prints = passes.map(([pass, ms]) =>
    `echo '${pass} RNN time results:'; echo 'GPU Kernel Time Elapsed: ${ms} ms'`
  );
  writeFiles(folder, { stand_in: `#!/bin/sh\n${prints.join("\n")}\n` });
  const lines = ["rnn -n 8 -F 0", "conv -n 1 -K 2", "conv -n 2 -K 2", "conv -n 2 -K 2"];
  const { stderr } = await batch(folder, lines, ["--driver", "./stand_in"]);
  assert.deepEqual(times(csvRows(folder)[0]), ["2.0", "8.0", "3.0", "5.0", "ok"]);
  assert.equal(csvRows(folder)[0].total_ms, "10");
  assert.match(stderr, /^list.txt:2: flag: .* \(3 lines: 2, 3, 4\)\n4 commands/);
});

test("--unique ranks by calls x time, charges no search or unasked pass, and flags naive solvers", async (folder) => {
  const lines = [
    `${SEARCHED} conv -n 10 -F 2`,
    ...Array(3).fill(`${LOGGED} conv -n 10 -F 1`),
    `    4 conv -n 65 -F 1`,
    "miopenConvolutionForward: ./bin/MIOpenDriver conv -n 10 -t 1",
  ];
  const { code, stdout } = await batch(folder, lines, ["--unique"]);
  assert.equal(code, 0);
  assert.deepEqual(csvRows(folder).map((row) => [row.fwd_calls, row.f2_calls, row.f4_calls, row.total_ms, row.share]), [
    ["4", "0", "0", "4", "0.1333"],
    ["4", "0", "0", "26", "0.8667"],
  ]);
  assert.match(stdout, /30.00 ms in all[^]*86.7%.* n65 .*NAIVE: wrw\n *13.3%.* n10 [^]*ConvDirectNaiveConvWrw/);
});

test("a dry run prints the jobs and touches nothing", async (folder) => {
  const { code, stdout } = await batch(folder, ["A='x y' conv -V 1 -F 5", "A='x y' conv -V 0 -F 1"], [
    "-n",
    "--asked-only",
    "--no-verify",
  ]);
  const job = (bit) => `A='x y' ${folder}/path/MIOpenDriver conv -F ${bit} -t 1 -V 0\n`;
  assert.deepEqual([code, stdout, readdirSync(folder).sort()], [0, job(1) + job(4), ["list.txt", "path"]]);
});

test("the program is --driver, else the line's own, else the one under ROCm", async (folder) => {
  writeFiles(folder, { "own/MIOpenDriver": STAND_IN, "rocm/bin/MIOpenDriver": STAND_IN, "path/none": "" });
  const lines = ["own/MIOpenDriver conv -F 1", `${LOGGED} conv -F 1`];
  const env = { ROCM_PATH: `${folder}/rocm` };
  const programs = async (args) =>
    (await batch(folder, lines, ["-n", "--asked-only", ...args], env)).stdout.match(/\w+(?:\/bin)?\/MIO/g);
  assert.deepEqual(await programs([]), ["own/MIO", "rocm/bin/MIO"]);
  assert.deepEqual(await programs(["--driver", "own/MIOpenDriver"]), ["own/MIO"]);
});

test("after a kill the CSV is whole, and --resume runs only the rest, with the same build", async (folder) => {
  const lines = ["conv -n 10", "conv -n 61"];
  const { child, done } = startBatch(folder, lines);
  await waitFor(() => existsSync(`${folder}/hanging`) && csvRows(folder)[1].fwd_ms);
  child.kill("SIGKILL");
  await done;
  assert.deepEqual(csvRows(folder).map(times), [["1.0", "6.0", "2.0", "4.0", "ok"], [
    "6.1",
    "",
    "",
    "",
    "bwd:pending wrw:pending",
  ]]);
  writeFiles(folder, { released: "", "path/MIOpenDriver": STAND_IN + "# rebuilt\n" });
  assert.match((await batch(folder, lines, ["--resume"])).stderr, /Cannot resume.*builds/);
  writeFiles(folder, { "path/MIOpenDriver": STAND_IN, "starts.txt": "" });
  assert.equal((await batch(folder, lines, ["--resume"])).code, 0);
  assert.deepEqual([starts(folder).length, csvRows(folder).map(({ status }) => status)], [2, ["ok", "ok"]]);
});

test("an earlier CSV is set aside, and a bad output is refused before any job", async (folder) => {
  for (const [out, message] of [["absent/out.csv", /Cannot write/], ["list.txt", /it is the list/]]) {
    const { code, stderr } = await batch(folder, ["conv"], ["--out_csv", out]);
    assert.deepEqual([code, existsSync(`${folder}/starts.txt`)], [2, false]);
    assert.match(stderr, message);
  }
  for (const [earlier, line] of [["first", "conv -n 10"], ["second", "conv -n abc"]]) {
    writeFiles(folder, { "results.csv": earlier });
    const { stderr } = await batch(folder, [line]);
    assert.equal(read(folder, /set aside in (.*)\./.exec(stderr)[1], "results.csv"), earlier);
    assert.equal(csvRows(folder)[0].command, line);
  }
});

test("each GPU gets its own jobs, whatever a line says", async (folder) => {
  await batch(folder, ["HIP_VISIBLE_DEVICES=0 conv -n 10"], ["--gpus", "all"], { HIP_VISIBLE_DEVICES: "4,6" });
  assert.deepEqual(new Set(starts(folder).map((line) => /gpu=(\d)/.exec(line)[1])), new Set(["4", "6"]));
});
