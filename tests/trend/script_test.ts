import assert from "node:assert/strict";
import { joinLines } from "../../lib/core/text.ts";
import { read, runScript, test, writeFiles } from "../support/harness.ts";
import { commitOf, figuresOf } from "./histories.ts";

const SLOWED = figuresOf(1, [9, 10], [3, 11]);
const STEADY = figuresOf(2, [12, 4]);
const NIGHTS = [...SLOWED.keys()].map((night) => `n${night}`);

/** A folder for each night, with a journal of two sides, of which only `new` slows down. */
function writeJournals(folder) {
  const journalOf = (night) => {
    const startedAt = `2026-03-${10 + night}T02:00:00Z`;
    const header = { format: "wavekit-journal", version: 1, type: "run", id: "r", tool: "kernel_swap", startedAt };
    const line = (side, name, time) => (
      {
        type: "measurement",
        run: "r",
        case: name,
        side,
        round: 0,
        status: "ok",
        samples: [time],
        startedAt,
        host: "h",
        device: "0",
        wallMs: 1,
      }
    );
    return joinLines([
      {
        ...header,
        sides: ["old", "new"],
        planned: 4,
        unit: "ms",
        settings: {},
        commits: { old: commitOf(99), new: commitOf(night) },
      },
      line("old", "gemm", STEADY[night]),
      line("old", "copy", STEADY[night]),
      line("new", "gemm", SLOWED[night]),
      line("new", "copy", STEADY[night]),
    ].map((record) => JSON.stringify(record)));
  };
  writeFiles(folder, Object.fromEntries(NIGHTS.map((name, night) => [`${name}/journal.jsonl`, journalOf(night)])));
}

test("under wavekit, the command that finds the commit begins with wavekit", async (cwd) => {
  writeJournals(cwd);
  writeFiles(cwd, { "bin/wavekit": "#!/bin/sh\n" });
  const { stdout } = await runScript("wavekit", ["trend", ...NIGHTS], { cwd, env: { PATH: `${cwd}/bin` } });
  assert.match(stdout, / wavekit bisect 080808080808 090909090909 /);
});

test("a recent slowdown of each night's last side exits 1, and is in every report", async (cwd) => {
  writeJournals(cwd);
  const reports = ["json", "markdown", "html", "bencher", "github-benchmark"].flatMap((name) => [`--${name}`, name]);
  const { code, stdout, stderr } = await runScript("trend", [...NIGHTS, ...reports], { cwd });
  assert.equal(code, 1, stderr);
  assert.match(stdout, /^SLOWER: .* 1 of 2 cases\n\nn9.*: 1 case slower\n.*\n {2}gemm .* slower {2}stands\n/);
  assert.ok(stdout.includes("bisect 080808080808 090909090909 --filter '^(gemm)$' --build CMD --bench CMD\n"), stdout);
  assert.equal(stderr.match(/Following the last, new/g).length, 1);

  const { format, version, changes: [change, other] } = JSON.parse(read(cwd, "json"));
  assert.deepEqual([format, version, change.name, change.at, other], ["wavekit-trend", 1, "gemm", 9, undefined]);
  assert.ok(Math.abs(change.speedup - 10 / 11) < 0.005);
  assert.match(read(cwd, "markdown"), /\| gemm \|/);
  assert.match(read(cwd, "html"), /Chart: gemm.*Chart: copy/s);
  assert.deepEqual(Object.keys(JSON.parse(read(cwd, "bencher"))), ["gemm", "copy"]);
  assert.ok(Math.abs(JSON.parse(read(cwd, "github-benchmark"))[0].value / SLOWED.at(-1) - 1) < 1e-9);
});

test("the side, the filter, the threshold and --recent each narrow what exits 1", async (cwd) => {
  writeJournals(cwd);
  for (const flags of [["--side", "old"], ["--filter", "copy"], ["--threshold", "15%"], ["--recent", 2]]) {
    const { code, stderr } = await runScript("trend", [...NIGHTS, ...flags], { cwd });
    assert.equal(code, 0, `${flags}: ${stderr}`);
  }
});

test("sets that pass only against their dates have no answer, and --order date sorts them", async (cwd) => {
  const nightOf = (time, night) =>
    JSON.stringify({
      context: { date: `2026-03-${10 + night}T02:00:00+00:00` },
      benchmarks: [{ name: "gemm", run_type: "iteration", real_time: time, time_unit: "ms" }],
    });
  writeFiles(cwd, Object.fromEntries(SLOWED.map((time, night) => [NIGHTS[night], nightOf(time, night)])));
  const disordered = [...NIGHTS.slice(9), ...NIGHTS.slice(0, 9)];
  const doubted = await runScript("trend", disordered, { cwd });
  assert.match(doubted.stdout, /^NO ANSWER.*would not pass: gemm\. Add --order date/s);
  const given = await runScript("trend", [...disordered, "--order", "given"], { cwd });
  const asTheShellSorts = await runScript("trend", NIGHTS.toSorted(), { cwd });
  assert.deepEqual([doubted.code, given.code, asTheShellSorts.code], [3, 0, 1]);
  const flags = ["--order", "date", "--json", "-", "--github-benchmark", "newest"];
  const { stdout } = await runScript("trend", [...disordered, ...flags], { cwd });
  const { sets, changes } = JSON.parse(stdout);
  assert.deepEqual([sets.map(({ label }) => label), changes.map(({ at }) => at)], [NIGHTS, [9]]);
  assert.ok(Math.abs(JSON.parse(read(cwd, "newest"))[0].value / SLOWED.at(-1) - 1) < 1e-9);
});

test("a case that now fails exits 1, and a history too short exits 3, in every report", async (cwd) => {
  const times = [10, 10.1, 9.9, 10, "nan"];
  writeFiles(
    cwd,
    Object.fromEntries(times.map((time, night) => [NIGHTS[night], `case,value,unit\ngemm,${time},ms\n`])),
  );
  const failed = await runScript("trend", [...NIGHTS.slice(0, 5), "--junit", "-"], { cwd });
  assert.deepEqual([failed.code, /<failure .*type="failed"/.test(failed.stdout)], [1, true]);
  const { code, stdout } = await runScript("trend", ["n0", "n1", "--junit", "xml", "--json", "json"], { cwd });
  assert.match(stdout, /^NO ANSWER: .*: gemm\. .*compare n0 n1\n/s);
  const { verdict, holdups: [{ cause, cases }] } = JSON.parse(read(cwd, "json"));
  assert.deepEqual([code, verdict, cause, cases], [3, "no-answer", "short", ["gemm"]]);
  assert.match(read(cwd, "xml"), /<error message="NO ANSWER/);
});

test("a command that was timed alone is followed though its path changes each night", async (cwd) => {
  const nightOf = (time, night) => JSON.stringify({ results: [{ command: `build-${night}/bench`, times: [time] }] });
  writeFiles(cwd, Object.fromEntries(SLOWED.map((time, night) => [NIGHTS[night], nightOf(time, night)])));
  const { changes } = JSON.parse((await runScript("trend", [...NIGHTS, "--json", "-"], { cwd })).stdout);
  assert.deepEqual(changes.map(({ name, at }) => [name, at]), [["build-11/bench", 9]]);
});

test("one problem that was given another size has not changed", async (cwd) => {
  const nightOf = (time, night) =>
    `Problem,Provider,OperationKind,Operation,Disposition,Status,m,Runtime\n1,CUTLASS,gemm,a,passed,success,${
      night < 9 ? 64 : 128
    },${time}\n`;
  writeFiles(cwd, Object.fromEntries(SLOWED.map((time, night) => [NIGHTS[night], nightOf(time, night)])));
  const { changes } = JSON.parse((await runScript("trend", [...NIGHTS, "--json", "-"], { cwd })).stdout);
  assert.deepEqual(changes, []);
});

test("bad input gives one clear message and status 2", async (cwd) => {
  writeJournals(cwd);
  writeFiles(cwd, { "a.csv": "case,value,unit\na,1,ms\n", "b.csv": "case,value,unit\nb,1,ms\nc,1,ms\n" });
  Deno.symlinkSync("n1", `${cwd}/latest`);
  const messages = [
    [["a.csv"], /a\.csv is one set of results\. Give a set for each night or commit\./],
    [["n0/"], /run `trend n0\/\*`/],
    [["*.csv"], /no case has a figure in two sets/],
    [["n0", "n1", "latest"], /n1 and latest are the same results/],
    [["a.csv", "b.csv"], /no case has a figure in two sets/],
    [["a.csv", "absent"], /absent/],
    [["a.csv", "b.csv", "--order", "date"], /a\.csv stores no date/],
    [["a.csv", "b.csv", "--filter", "zzz"], /matches no case/],
    [["a.csv", "b.csv", "--side", "old"], /No set has several sides/],
    [["n0", "n1", "--side", "mid"], /Give --side one of "old", "new"/],
    [["a.csv", "b.csv", "--json", "b.csv"], /would overwrite an input/],
  ];
  for (const [args, message] of messages) {
    const { code, stdout, stderr } = await runScript("trend", args, { cwd });
    assert.deepEqual([code, stdout], [2, ""], String(args));
    assert.match(stderr, /^trend: .*\n$/);
    assert.match(stderr, message);
  }
});
