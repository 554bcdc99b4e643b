import assert from "node:assert/strict";
import { toFftSet } from "../../lib/fft/results/run_set.ts";
import { journalPieces, parseProcesses } from "../../lib/results/journal/journal.ts";
import { setsOfJournalLines } from "../../lib/results/journal/sets.ts";
import { standingResults } from "../../lib/results/journal/standing.ts";
import { SUBJECTS } from "../../lib/subjects/readers.ts";
import { fixture, read } from "../support/harness.ts";
import { survivesDamage } from "../support/property.ts";

// Written by version 1 of the format. Every later release must read it as it is.
const TEXT = read(fixture("formats/journal-1.jsonl"));
const journal = parseProcesses(TEXT, "j");
const TAG = journal.processes[0].results[0].group;

/** A process as version 1 wrote it. */
const asLine = ({ work: _work, sides: _sides, results: [result], ...process }) =>
  JSON.parse(JSON.stringify({ ...process, ...result, type: "measurement" }));

Deno.test("a version 1 journal opens whole, and loses nothing when it is written as version 2", () => {
  assert.deepEqual(journal.processes.map(({ round, results: [{ name, status }] }) => `${name} ${round} ${status}`), [
    "len_2_single_0 0 ok",
    "len_4_single_0 0 failed",
    "len_2_single_0 1 ok",
    "len_4_single_0 1 failed",
  ]);
  assert.deepEqual(journal.processes[0].results[0].samples, [1, 1.001]);
  const lines = TEXT.trim().split("\n").map((line) => JSON.parse(line)).filter(({ type }) => type === "measurement");
  assert.deepEqual(journal.processes.map(asLine), lines);
  const rewritten = [...journalPieces(parseProcesses(TEXT, "j"))].join("");
  assert.match(rewritten, /"version":2.*\n\{"type":"process"/);
  const reread = parseProcesses(rewritten, "j");
  assert.deepEqual([reread.runs, reread.processes.map(asLine)], [journal.runs, lines]);
});

Deno.test("a journal cut anywhere keeps every whole line", () => {
  for (let end = 0; end <= TEXT.length; end++) {
    const cut = TEXT.slice(0, end);
    const whole = TEXT.slice(0, end + 1).split("\n").slice(0, -1);
    assert.equal(
      parseProcesses(cut, "j").processes.length,
      whole.filter((line) => line.includes('"measurement"')).length,
    );
  }
});

Deno.test("other damage, and a later version, are refused with the line", () => {
  assert.throws(
    () => parseProcesses(TEXT.replace('"samples":[1,', '"samples":[,'), "j"),
    /j:2: the journal is damaged/,
  );
  assert.throws(
    () => parseProcesses(TEXT.replace('"samples":[1,', '"samples":[-1,'), "j"),
    /j:2: .*a sample is no time/,
  );
  assert.throws(() => parseProcesses(TEXT.replace('"version":1', '"version":3'), "j"), /j:1: .*newer wavekit/);
  survivesDamage(TEXT, (text) => toFftSet({ dats: new Map(), journal: parseProcesses(text, "j") }, "run"));
});

function readWith(rows, text = TEXT) {
  const dats = new Map([[TAG, {
    meta: { title: TAG },
    rows: rows.map((timesMs) => ({ token: "len_2_single_0", timesMs })),
  }]]);
  const { cases, warnings } = toFftSet({ dats, journal: parseProcesses(text, "j") }, "run");
  const processes = cases.find(({ name }) => name === "len_2_single_0")?.observations.map(({ samples }) => samples);
  return { processes, warnings: warnings.join() };
}

Deno.test("the journal splits a .dat row into its processes", () => {
  assert.deepEqual(readWith([[1, 1.001, 1, 1.001]]), { processes: [[1, 1.001], [1, 1.001]], warnings: "" });
});

Deno.test("after a kill the journal makes up for a .dat file that lags", () => {
  const killed = TEXT.replace(/\{"type":"end".*\n/, "");
  for (const rows of [[], [[1, 1.001]]]) assert.equal(readWith(rows, killed).processes.length, 2);
  assert.match(readWith([], killed.replace(/.*\n$/, "")).warnings, /not complete: it has 3 of 4 results/);
});

Deno.test("a process that a lost job never ran leaves the run incomplete", () => {
  const lost = TEXT.replace('"status":"failed"', '"unfinished":true,"status":"failed"');
  assert.match(readWith([[1, 1.001, 1, 1.001]], lost).warnings, /it has 3 of 4 results/);
  const unfinishedIn = (text) => setsOfJournalLines(text.split("\n"), "j")[0].unfinished;
  assert.deepEqual([unfinishedIn(lost), unfinishedIn(TEXT)], [1, undefined]);
});

Deno.test("a later process replaces only the results of its own run, round, side and cases", () => {
  const record = (id, run, round, side, ...cases) => {
    return { run, work: "list", sides: [side], round, results: cases.map((name) => ({ id, case: name, side })) };
  };
  const records = [
    record(1, "r", 0, "a", "x", "y"),
    record(2, "r", 1, "a", "x"),
    record(3, "r", 0, "b", "x"),
    record(4, "r", 0, "a", "x"),
    record(5, "s", 0, "a", "y"),
  ];
  assert.deepEqual(standingResults(records).map((one) => one.id + one.case), ["1y", "2x", "3x", "4x", "5y"]);
});

Deno.test("the engine reads any tool's journal, and only a subject adds its kind, labels and way of timing", () => {
  const factsWith = (subjects) => {
    const [{ kind, timing, cases }] = setsOfJournalLines(TEXT.split("\n"), "j", subjects);
    return [kind, timing, cases.length, cases[0].label !== undefined];
  };
  assert.deepEqual(factsWith([]), ["other", undefined, 2, false]);
  assert.deepEqual(factsWith(SUBJECTS), ["fft", "launch", 2, true]);
});

Deno.test("a row that the original appended later is not pooled with ours, and the reader says so", () => {
  const { processes, warnings } = readWith([[1, 1.001, 1, 1.001], [2, 2]]);
  assert.deepEqual(processes, [[2, 2]]);
  assert.match(warnings, /Only the last row.*counts as one process/);
});

Deno.test("a row that the user deleted stays deleted, with a warning", () => {
  const { processes, warnings } = readWith([]);
  assert.equal(processes, undefined);
  assert.match(warnings, /lack 1 case/);
});

Deno.test("a direction, or the facts of a convolution, that cannot be read are damage", () => {
  const header = (more) => JSON.stringify({ ...JSON.parse(TEXT.split("\n")[0]), ...more });
  const convolutions = (cases) => setsOfJournalLines([header({ tool: "batch_exec", extra: { cases } })], "j", SUBJECTS);
  assert.equal(convolutions([["id", "label", 2]])[0].kind, "conv");
  assert.throws(() => convolutions([["id", "label", "2"]]), /j:1: .*"extra" is missing or wrong/);
  assert.throws(() => parseProcesses(header({ higherIsBetter: "false" }), "j"), /j:1: .*"higherIsBetter"/);
});

Deno.test("a process may be longer than the lines of other files", () => {
  const long = TEXT.replace('"samples":[1,', `"detail":"${"x".repeat(17 * 2 ** 20)}","samples":[1,`);
  assert.equal(parseProcesses(long, "j").processes.length, 4);
});

Deno.test("a journal of version 1 loses the secrets of its variables as it is read", () => {
  const stored = read(fixture("formats/batch_exec-1-half-done/results.journal.jsonl"));
  const { runs } = parseProcesses(stored.replace('"SCALE":"2"', '"SCALE":"2","HF_TOKEN":"madeup"'), "journal");
  assert.deepEqual(runs[0].settings["--env"][1], { SCALE: "2", HF_TOKEN: "<secret:HF_TOKEN>" });
});
