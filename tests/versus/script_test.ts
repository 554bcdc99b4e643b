import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { read, run, runScript, test, writeFiles } from "../support/harness.ts";
import { processesIn, standIn, verdictsOf, versus } from "./support.ts";

const TWO = { old: standIn("row add 10; row mul 10"), new: standIn("row add 10 5; row mul 12 5") };

test("a table's cases are judged in rounds of its own choosing, and compare gives the same verdicts", async (cwd) => {
  writeFiles(cwd, TWO);
  const { code, stderr, verdicts, json } = await versus(cwd, ["./old", "./new", "-o", "out", "--markdown", "c.md"]);
  assert.deepEqual([code, verdicts], [1, { add: "same", mul: "slower" }], stderr);
  assert.equal(stderr.match(/Reading the figures from a case,value,unit table/g).length, 1);
  assert.match(read(cwd, "c.md"), /mul/);
  const again = await runScript("compare", ["out", "--json", "-"], { cwd });
  assert.deepEqual([again.code, JSON.parse(again.stdout).cases], [1, json.cases]);
});

test("each process is told its round and the open cases", async (cwd) => {
  const log = 'echo "$WAVEKIT_ROUND:$(cat "${WAVEKIT_CASES:-/dev/null}" | tr "\\n" " ")" >>seen';
  writeFiles(cwd, {
    old: standIn(`${log}; row 'a b' 10; row wild 10`),
    new: standIn("row 'a b' 10 5; row wild $((WAVEKIT_ROUND % 2 * 15 + 5))"),
  });
  const { stdout } = await runScript("versus", ["./old", "./new", "--max-rounds", 20], { cwd });
  const seen = read(cwd, "seen").split("\n");
  assert.deepEqual([seen[0], seen[1], seen[19], seen.length], ["0:", "1:a b wild ", "19:wild ", 21]);
  const [, advice] = /^ +(.* \.\/old \.\/new --resume --max-rounds) 80$/m.exec(stdout);

  const typed = await run(["sh", "-c", `${advice} 22 --json -`], { cwd });
  assert.deepEqual(verdictsOf(JSON.parse(typed.stdout)), { "a b": "same", wild: "inconclusive" });
  assert.deepEqual(read(cwd, "seen").split("\n").slice(20), ["20:wild ", "21:wild ", ""]);
});

test("with one command each --env or --cwd is a side, and --case fills arguments as text", async (cwd) => {
  const bench = '#!/bin/sh\necho "$PWD $TILE $1" >>../seen; echo "GFLOP/s: $TILE"\n';
  writeFiles(cwd, { "a/mm": bench, "b/mm": bench });
  const sides = ["--cwd", "a", "--cwd", "b", "--env", "TILE=64", "--env", "TILE=128"];
  const reading = ["--metric", "GFLOP/s:", "--higher-is-better", "--rounds", 3];
  const { code, cases, json } = await versus(cwd, ["./mm {N}", "--case", "N=1,$(touch x)", ...sides, ...reading]);
  assert.equal(code, 0);
  assert.deepEqual(Object.values(verdictsOf(json)), ["faster", "faster"]);
  assert.deepEqual([cases["N=1"].speedup.toFixed(3), cases["N=1"].higherIsBetter], ["2.000", true]);
  assert.ok(read(cwd, "seen").includes(`${cwd}/b 128 $(touch x)\n`) && !existsSync(join(cwd, "b/x")));
  assert.deepEqual(processesIn(cwd).slice(0, 2).map(({ sides }) => sides[0]), ["a TILE=64", "b TILE=128"]);
});

test("a metric's groups make cases, and different problems under one name give no answer", async (cwd) => {
  writeFiles(cwd, { b: '#!/bin/sh\necho "size 1: $1 us"; echo "size 2: 50 us"; echo "size 3: 900 us"\n' });
  const args = ["./b 1", "./b 13", "--rounds", 3, "--unit", "us", "--metric"];
  const named = await versus(cwd, [...args, "(?<case>size (\\d)): (?<value>\\S+)"]);
  assert.deepEqual([named.code, named.verdicts["size 1"], named.cases["size 3"].reference.value], [1, "slower", 0.9]);
  const pooled = await versus(cwd, [...args, ": "]);
  assert.equal(pooled.code, 3);
  assert.match(pooled.stderr, /plainly different problems share a name/);
});

test("--prepare and --warmup are run and not timed, and one command alone is a baseline", async (cwd) => {
  writeFiles(cwd, { b: "#!/bin/sh\nprintf b >>order\n", p: "#!/bin/sh\nprintf p >>order; sleep 0.3\n" });
  const args = ["./b", "--prepare", "./p", "--warmup", 1, "--rounds", 2];
  const { code, stdout, stderr } = await runScript("versus", args, { cwd });
  assert.deepEqual([code, read(cwd, "order")], [0, "pbpbpb"], stderr);
  assert.match(stdout + stderr, /wall time/);
  const times = processesIn(cwd).map(({ results }) => results[0].samples[0]);
  assert.ok(times.length === 2 && Math.min(...times) < 300, String(times));

  const failing = await runScript("versus", ["./b", "--prepare", "false"], { cwd });
  assert.deepEqual([failing.code, read(cwd, "order")], [1, "pbpbpb"]);
  assert.match(failing.stderr, /--prepare failed: exit status 1/);
});

test("--filter keeps the other cases from holding up the run, and a mask is told from another", async (cwd) => {
  writeFiles(cwd, TWO);
  const { code, verdicts } = await versus(cwd, ["./old", "./new", "--filter", "^a"], { CUDA_VISIBLE_DEVICES: "5" });
  assert.deepEqual([code, verdicts], [0, { add: "same" }]);
  assert.equal(processesIn(cwd)[0].device, "5");
});

test("a mistake is one line, before anything runs", async (cwd) => {
  writeFiles(cwd, { b: "#!/bin/sh\ntouch ran\n" });
  const mistakes = [
    [["./b", "./gone"], /Cannot run the benchmark ".\/gone": no such file/],
    [["./b | tee x", "./b"], /no shell runs it/],
    [["./b", "./b", "./b", "--env", "A=1", "--env", "A=2"], /--env is given 2 times for 3 sides/],
    [["./b", "--env", "A"], /--env: cannot read "A"/],
    [["./b", "--env", "AUTH=Bearer madeup"], /--env: cannot read "AUTH=…"/],
    [["./b", "--cwd", "gone"], /--cwd "gone" is no folder/],
    [["./b {M}", "--case", "N=1"], /\{M\} has no values/],
    [["./b", "--case", "N=1"], /no command holds \{N\}/],
    [["./b", "--metric", "("], /no regular expression/],
    [["./b", "--metric", "GB/s:"], /looks like a rate/],
    [["./b", "--rounds", 3, "--max-rounds", 5], /--max-rounds needs --rounds auto/],
    [["./b", "--max-time", "soon"], /--max-time: cannot read "soon"/],
    [["./b", "--rounds", "many"], /or auto, not "many"/],
    [["./b", "./b", "--html", "gone/r.html"], /gone\/r.html/],
  ];
  await Promise.all(mistakes.map(async ([args, message]) => {
    const { code, stderr } = await runScript("versus", args, { cwd });
    assert.match(stderr, message);
    assert.deepEqual([code, stderr.trim().split("\n").length], [2, 1], stderr);
  }));
  assert.ok(!existsSync(join(cwd, "ran")));
});

test("values that --filter rules out are not run again, and a new run sets all earlier results aside", async (cwd) => {
  const values = ["true {N}", "--case", "N=1,2", "--rounds", 3];
  const ran = () => processesIn(cwd).filter(({ work }) => work === "N=2").length;
  await versus(cwd, values);
  await versus(cwd, [...values, "--filter", "N=1", "--format", "wall"]);
  assert.equal(ran(), 0);
  await versus(cwd, [...values, "--filter", "N=1"]);
  assert.equal(ran(), 1);
});

test("sides that differ in their mask are refused where --gpus would put them on one GPU", async (cwd) => {
  const masks = ["--env", "CUDA_VISIBLE_DEVICES=0", "--env", "CUDA_VISIBLE_DEVICES=1"];
  const { code, stderr } = await versus(cwd, ["true", ...masks, "--gpus", "0"]);
  assert.equal(code, 2);
  assert.match(stderr, /--gpus chooses the GPU for all sides, and --env sets CUDA_VISIBLE_DEVICES/);
});
