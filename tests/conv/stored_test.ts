// The fixture is a run on two sides that version 0.1.0 was stopped in, with its stand-in driver.
import assert from "node:assert/strict";
import { parseBatchCsv } from "../../lib/conv/results/csv.ts";
import { setsOfJournalLines } from "../../lib/results/journal/sets.ts";
import { SUBJECTS } from "../../lib/subjects/readers.ts";
import { fixture, read } from "../support/harness.ts";

const STORED = fixture("formats", "batch_exec-1-half-done");

const gist = ({ cases }) =>
  cases.map(({ calls, observations, failures }) => [calls, observations[0]?.samples[0] ?? failures[0].cause]);

Deno.test("a CSV and a journal of version 1 open, and give the same figures", () => {
  const sets = setsOfJournalLines(read(STORED, "results.journal.jsonl").split("\n"), "j", SUBJECTS);
  const expected = [[[3, 1], [1, 0.75], [1, "verify"]], [[3, 2], [1, 0.75], [1, "verify"]]];
  assert.deepEqual(sets.map(gist), expected);
  const csvs = ["results.csv", "results.new.csv"].map((name) => parseBatchCsv(read(STORED, name), name));
  assert.deepEqual(csvs.map(gist), expected);
  for (const { warnings } of [...sets, ...csvs]) assert.match(warnings.join(), /--resume/);
});
