import assert from "node:assert/strict";
import { decodeText } from "../../lib/core/encoding.ts";
import { parseResults } from "../../lib/results/mod.ts";
import { withoutBareNumbers } from "../../lib/results/formats/embedded_json.ts";
import { readGoogleBenchmarkJson } from "../../lib/results/formats/google_benchmark_json.ts";
import { readHyperfine } from "../../lib/results/formats/hyperfine.ts";
import { parseProcesses } from "../../lib/results/journal/journal.ts";
import { setsOfJournal } from "../../lib/results/journal/sets.ts";
import { mergeRounds } from "../../lib/results/rounds.ts";
import { SUBJECTS } from "../../lib/subjects/readers.ts";
import { fixture, read, savedForms } from "../support/harness.ts";
import { fc, forAll, survivesDamage } from "../support/property.ts";
import { googleJson, hyperfineJson, journalText, originalCsv } from "./inputs.ts";

const GOOGLE = read(fixture("report/google_benchmark.json"));
const casesOf = async (text) => (await parseResults(text, "f"))[0].cases;
const samplesOf = ({ observations }) => observations.map(({ samples }) => samples);

Deno.test("Google Benchmark's real output: NaN, aggregates, errors and mixed units", async () => {
  assert.match(GOOGLE, /: NaN/);
  const raw = JSON.parse(GOOGLE.replaceAll(": NaN", ": null")).benchmarks;
  const timesOf = (name, factor) => raw.filter((run) => run.name === name).map((run) => run.real_time * factor);
  const cases = await casesOf(GOOGLE);
  assert.deepEqual(cases.map((item) => [item.name, samplesOf(item)]), [
    ["sum/64", [timesOf("sum/64", 1e-6)]],
    ["sum/4096", [timesOf("sum/4096", 1e-6)]],
    ["repeated/100000/repeats:3", [timesOf("repeated/100000/repeats:3", 1e-3)]],
    ["aggregates/1000000/repeats:3", [timesOf("aggregates/1000000/repeats:3_median", 1)]],
    ["broken", []],
  ]);
  assert.equal(cases[2].observations[0].samples.length, 3);
  assert.deepEqual(cases[4].failures, [{ status: "failed", cause: "error", detail: 'no device, NaN "here"' }]);
});

Deno.test("Google Benchmark: old aggregates, skips, names used twice and times that are none", async () => {
  const cases = await casesOf(
    googleJson(
      ...[["old", 2], ["old", 4], ["old_mean", 3], ["old_stddev", 1]].map(([name, real_time]) => ({
        name,
        real_time,
        time_unit: "s",
      })),
      { name: "take_mean", run_type: "iteration", real_time: 5, time_unit: "ms" },
      ...[0, 1].map((family_index) => ({ name: "twice", family_index, real_time: 1 + family_index, time_unit: "ms" })),
      { name: "skip", skipped: true, skip_message: "no GPU", real_time: 0 },
      { name: "zero", real_time: 0 },
      { name: "nan", real_time: "@" },
    ).replace('"@"', "-nan"),
  );
  assert.deepEqual(cases.map((item) => [item.name, item.failures[0]?.status ?? samplesOf(item)]), [
    ["old", [[2000, 4000]]],
    ["take_mean", [[5]]],
    ["twice", [[1]]],
    ["twice (2)", [[2]]],
    ["skip", "skipped"],
    ["zero", "failed"],
    ["nan", "failed"],
  ]);
  await assert.rejects(casesOf(googleJson({ name: "a", real_time: 1, time_unit: "min" })), /f: the "time_unit" of "a"/);
});

Deno.test("valid JSON passes the repair of bare numbers unchanged", () => {
  const text = fc.array(fc.constantFrom("NaN", " ", '"', "\\", "-Infinity", "\n", "inf")).map((parts) =>
    parts.join("")
  );
  forAll(
    fc.dictionary(text, text),
    (value) => assert.equal(withoutBareNumbers(JSON.stringify(value)), JSON.stringify(value)),
  );
});

Deno.test("a journal gives a set for each side, in its unit", async () => {
  const sets = await parseResults(journalText({ base: 1, tiled: 2 }, { unit: "GB/s", higherIsBetter: true }), "j");
  assert.deepEqual(
    sets.map(({ label, unit, higherIsBetter, cases }) => [label, unit, higherIsBetter, samplesOf(cases[0])[0]]),
    [
      ["base", "GB/s", true, [1]],
      ["tiled", "GB/s", true, [2]],
    ],
  );
});

Deno.test("the runs of one journal are never pooled", async () => {
  for (const tool of ["rocfft_perf", "kernel_swap"]) {
    const [result] = await casesOf(
      journalText({ a: 1 }, { tool }) + journalText({ a: 2 }, { tool }).replaceAll('"r"', '"s"'),
    );
    assert.deepEqual([result.observations.length, samplesOf(result)[0]], [10, [2]]);
  }
});

Deno.test("each file of a set is a round, and what does not add up is said", async () => {
  const file = async (name, ...names) =>
    (await parseResults(googleJson(...names.map((name) => ({ name, real_time: 1e6 }))), name))[0];
  const merged = mergeRounds([await file("1", "a", "b"), await file("2", "a")], "all");
  assert.deepEqual(merged.cases.map(samplesOf), [[[1], [1]], [[1]]]);
  assert.match(merged.warnings[0], /1 is missing from some \(b\)/);
  const [conv] = await parseResults(originalCsv(1), "c.csv");
  assert.throws(() => mergeRounds([merged, conv], "all"), /all and c\.csv measure different things/);
});

Deno.test("every format is known by its content, however it was saved", async () => {
  for (const text of [GOOGLE, hyperfineJson({ a: 1 }), journalText({ a: 1 }), originalCsv(0.5)]) {
    const clean = await parseResults(text, "f");
    for (const [form, bytes] of Object.entries(savedForms(text))) {
      assert.deepEqual(await parseResults(decodeText(bytes), "f"), clean, form);
    }
  }
});

Deno.test("what is no result is refused with its cause", async () => {
  for (
    const [text, cause] of [
      ["", /f: the file is empty/],
      ["hello\n", /not results that wavekit knows/],
      ['{"benchmarks": []}', /holds no case/],
      [GOOGLE.slice(0, 2000), /f:\d+: not valid JSON/],
    ]
  ) await assert.rejects(parseResults(text, "f"), cause);
});

Deno.test("damaged files give usable samples or a clear error", () => {
  const check = (cases) => {
    for (const samples of cases.flatMap(samplesOf)) {
      assert.ok(samples.length > 0 && samples.every((time) => time >= 0 && time < Infinity));
    }
  };
  const parse = (reader) => (text) => reader({ text, source: "f", options: {}, origin: "file" })?.cases ?? [];
  survivesDamage(GOOGLE, parse(readGoogleBenchmarkJson), check);
  survivesDamage(hyperfineJson({ a: 1, b: 2 }), parse(readHyperfine), check);
  survivesDamage(
    journalText({ a: 1, b: 2 }),
    (text) => setsOfJournal(parseProcesses(text, "f"), "f", SUBJECTS).flatMap(({ cases }) => cases),
    check,
  );
});
