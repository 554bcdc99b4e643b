import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { looksLikeBatchCsv, parseBatchCsv } from "../../lib/conv/results/csv.ts";
import { parseProcesses } from "../../lib/results/journal/journal.ts";
import { setsOfJournal } from "../../lib/results/journal/sets.ts";
import { SUBJECTS } from "../../lib/subjects/readers.ts";
import { read, runScript, test, waitFor, writeFiles } from "../support/harness.ts";
import { survivesDamage } from "../support/property.ts";
import { batch, csvRows, LOGGED, STAND_IN, startBatch, starts } from "./support.ts";

test("two sets of variables run interleaved, for a verdict and a CSV each", async (folder) => {
  const args = ["--env", "", "--env", "SCALE=2", "--rounds", "4", "--asked-only", "--json", "verdict.json"];
  const { code, stdout } = await batch(folder, ["conv -n 10 -F 1"], args);
  assert.deepEqual([code, JSON.parse(read(folder, "verdict.json")).cases[0].verdict], [1, "slower"]);
  assert.match(stdout, /slower +fwd fp32 NCHW n10 /);
  assert.deepEqual([csvRows(folder)[0].fwd_ms, csvRows(folder, "results.new.csv")[0].fwd_ms], ["1.0", "2.0"]);
  assert.match(starts(folder).map((line) => Number(line.endsWith("=2"))).join(""), /^(01|10){4}$/);
});

test("--rounds auto stops each case once it has its verdict, as compare finds too", async (folder) => {
  const lines = ["conv -n 10 -F 1", "conv -n 63 -F 4"];
  const sides = ["--env", "", "--env", "SCALE=2", "--env", "SCALE=3"];
  const args = [...sides, "--rounds", "auto", "--max-rounds", "40", "--asked-only", "--json", "ours.json"];
  const { code, stdout } = await batch(folder, lines, args);
  assert.equal(code, 1);
  assert.equal(stdout.match(/slower +fwd fp32 NCHW n10 /g).length, 2);
  const rounds = (batchSize) => starts(folder).filter((line) => line.includes(`-n ${batchSize} `)).length / 3;
  assert.ok(rounds(10) > 1 && rounds(10) < 40 && rounds(63) <= 3, `${rounds(10)} and ${rounds(63)} rounds`);
  const rows = csvRows(folder, "results.new2.csv");
  assert.deepEqual(rows.map(({ fwd_ms, status }) => [fwd_ms, status]), [["3.0", "ok"], ["", "wrw:verify"]]);
  await runScript("compare", ["results.journal.jsonl", "--json", "theirs.json"], { cwd: folder });
  assert.deepEqual(JSON.parse(read(folder, "ours.json")), JSON.parse(read(folder, "theirs.json")));
});

test("a case stays pending in the CSV while --rounds auto may add to it", async (folder) => {
  const { child, done } = startBatch(folder, ["conv -n 10 -F 1", "conv -n 61 -F 2"], [
    "--rounds",
    "auto",
    "--asked-only",
  ]);
  await waitFor(() => existsSync(`${folder}/hanging`));
  child.kill("SIGTERM");
  await done;
  assert.deepEqual(csvRows(folder).map(({ fwd_ms, status }) => [fwd_ms, status]), [["1.0", "fwd:pending"], [
    "",
    "bwd:pending",
  ]]);
});

test("--fail-on makes an open case fail the run", async (folder) => {
  const args = ["--env", "", "--env", "SCALE=1", "--asked-only"];
  const [plain, strict] = await Promise.all([
    batch(`${folder}/plain`, ["conv -F 1"], args),
    batch(`${folder}/strict`, ["conv -F 1"], [...args, "--fail-on", "inconclusive"]),
  ]);
  assert.deepEqual([plain.code, strict.code], [0, 1]);
});

test("two drivers give a verdict under their labels", async (folder) => {
  writeFiles(folder, { old: STAND_IN.replace("SCALE:-1", "SCALE:-3"), fixed: STAND_IN });
  const args = [
    "--driver",
    "./old",
    "--driver",
    "./fixed",
    "-l",
    "main",
    "-l",
    "../fix",
    "--rounds",
    "4",
    "--asked-only",
  ];
  const { code, stdout } = await batch(folder, ["conv -n 10 -F 1"], args);
  assert.deepEqual([code, csvRows(folder, "results._fix.csv")[0].fwd_ms], [0, "1.0"]);
  assert.match(stdout, /faster +fwd fp32/);
});

test("--ck gives both times, the winner and the saving", async (folder) => {
  const lines = [
    ...Array(5).fill(`${LOGGED} conv -n 40 -F 1`),
    `${LOGGED} conv -n 5 -F 1 -m trans`,
    `${LOGGED} conv -n 10 -F 4 -O NHWC`,
    `${LOGGED} bnorm -n 8`,
  ];
  const { code, stdout, stderr } = await batch(folder, lines, ["--ck", "--rounds", "3"], { CK_MS: "1.5" });
  // 5 x (4 - 1.5) of 5 x 4 + 0.5 + 4 + 0.125.
  assert.match(stdout, /CK wins 1 of 2 cases.* save 12.50 ms of 24.63 ms \(50.8%\)/);
  assert.match(
    stdout,
    /12.50 ms +5 +4.000 ms +1.500 ms +CK .*\n.* 4.000 ms +\(layout\) +- .*\n.*500.0 µs +1.500 ms +MIOpen /,
  );
  assert.match(stderr, /list.txt:7: layout: /);
  assert.equal(code, 1);
  assert.deepEqual(csvRows(folder, "results.ck.csv").map(({ fwd_ms, status }) => [fwd_ms, status]).slice(0, 3), [
    ["1.5", "ok"],
    ["1.5", "ok"],
    ["", "wrw:layout"],
  ]);
  assert.ok(starts(folder).some((line) => line.startsWith("ckProfiler grouped_conv_bwd_data 0 3 1 2 0 1 2 1 5 3 32 ")));
});

const gist = ({ cases }) =>
  cases.map(({ name, label, group, calls, observations, failures }) => ({
    name,
    label,
    group,
    calls,
    causes: failures.map(({ cause }) => cause),
    figures: observations.map(({ samples, solver }) => [samples, solver]),
  }));

test("the journal and the CSV give the same cases", async (folder) => {
  writeFiles(folder, { "slow/MIOpenDriver": STAND_IN.replace("SCALE:-1", "SCALE:-3") });
  await batch(folder, ["conv -n 20"]);
  const ck = "grouped_conv_fwd 1 1 0 1 2 0 1 2 1 8 32 16 3 3 28 28 1 1 1 1 1 1 1 1";
  await batch(folder, [
    "3 conv -n 63 -F 1",
    "conv --batchsize 63",
    "slow/MIOpenDriver conv -n 10",
    "conv -n 10",
    "2 pool -n 8",
    ck,
  ]);
  const [set, ...others] = setsOfJournal(parseProcesses(read(folder, "results.journal.jsonl"), "j"), "j", SUBJECTS);
  const byName = (cases) => cases.sort((a, b) => a.name.localeCompare(b.name));
  assert.deepEqual(byName(gist(parseBatchCsv(read(folder, "results.csv"), "c"))), byName(gist(set)));
  assert.deepEqual([others, set.cases.length, set.cases[0].name, set.cases[0].calls], [[], 11, "conv -n 63 -F 1", 4]);
});

const ORIGINAL = "command,fwd_ms,bwd_ms,f2_ms,f4_ms\r\n./bin/MIOpenDriver conv -n 8 -F 1 -t 1,0.25,,1234.5,\r\n" +
  "/opt/MIOpenDriver convfp16 -n 8 -t 1,1.5e-05,3.0,1.0,2.0\r\n";

Deno.test("the original's CSV reads alike as spreadsheets save it", () => {
  const clean = gist(parseBatchCsv(ORIGINAL, "a.csv"));
  assert.deepEqual(clean.slice(0, 3).map(({ figures, causes, calls }) => [figures[0]?.[0][0] ?? causes[0], calls]), [
    [0.25, 1],
    [1234.5, 0],
    ["no_time", 0],
  ]);
  const semicolons = ORIGINAL.replaceAll(",", ";").replace(/(?<=\d)\./g, ",");
  const forms = [
    semicolons,
    semicolons.replace("1234,5", "1.234,5"),
    ORIGINAL.replace("1234.5", '"1,234.5"'),
    ORIGINAL.replaceAll(",", "\t"),
    `"Run of Monday\r\n,,,,\r\n${ORIGINAL.replace("command,fwd_ms", '"Command", FWD_MS')},,,,\r\n`,
  ];
  for (const text of forms) {
    assert.ok(looksLikeBatchCsv(text));
    assert.deepEqual(gist(parseBatchCsv(text, "a.csv")), clean, text);
  }
  assert.ok(!looksLikeBatchCsv("name,time\na,1\n"));
  assert.throws(
    () => parseBatchCsv("command;fwd_ms;f2_ms;f4_ms\nconv;1,234;1;2", "a.csv"),
    /a.csv:2: "1,234" could have/,
  );
  assert.throws(() => parseBatchCsv(ORIGINAL.replace("0.25", "0,25"), "a.csv"), /a.csv:2: the row has more cells/);
  const cut = "command,fwd_ms,bwd_ms,f2_ms,f4_ms,status\nconv -n 8,12";
  assert.throws(() => parseBatchCsv(cut, "a.csv"), /a.csv:2: the row is cut short/);
});

Deno.test("a damaged CSV gives positive times or a clear error", () => {
  survivesDamage(ORIGINAL, (text) => parseBatchCsv(text, "a.csv"), ({ cases }) => {
    for (const { observations } of cases) assert.ok(observations.every(({ samples }) => samples[0] > 0));
  });
});
