// The fixture is a run on two sides that version 0.1.0 was stopped in, with its stand-in driver.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { parseBatchCsv } from "../../lib/conv/results/csv_set.ts";
import { setsOfJournalLines } from "../../lib/results/journal/sets.ts";
import { sha256 } from "../../lib/system/fingerprint.ts";
import { fixture, read, runScript, test, writeFiles } from "../support/harness.ts";
import { csvRows, starts } from "./support.ts";

const STORED = fixture("formats", "batch_exec-1-half-done");
const STORED_IN = "/tmp/model";
const CASES = [["conv -n 10", "fwd"], ["pool -n 8", "other"], ["conv -n 63", "wrw"], ["conv -n 61", "bwd"], [
  "conv -n 20",
  "fwd",
]];

/** The journal as that version would have written it in another folder: a case's id depends on its program's path. */
function journalIn(folder) {
  const hashesIn = (place) => {
    const ids = CASES.map(([name, part]) => sha256(`${name}\ntrue\n${place}/MIOpenDriver\n${part}`).slice(0, 16));
    return [...ids, sha256(ids.join("\n")).slice(0, 12), place];
  };
  const moved = hashesIn(folder);
  return hashesIn(STORED_IN).reduce((text, old, i) => {
    assert.ok(text.includes(old), old);
    return text.replaceAll(old, moved[i]);
  }, read(STORED, "results.journal.jsonl"));
}

const gist = ({ cases }) =>
  cases.map(({ calls, observations, failures }) => [calls, observations[0]?.samples[0] ?? failures[0].cause]);

Deno.test("a CSV and a journal of version 1 open, and give the same figures", () => {
  const sets = setsOfJournalLines(read(STORED, "results.journal.jsonl").split("\n"), "j");
  const expected = [[[3, 1], [1, 0.75], [1, "verify"]], [[3, 2], [1, 0.75], [1, "verify"]]];
  assert.deepEqual(sets.map(gist), expected);
  const csvs = ["results.csv", "results.new.csv"].map((name) => parseBatchCsv(read(STORED, name), name));
  assert.deepEqual(csvs.map(gist), expected);
  for (const { warnings } of [...sets, ...csvs]) assert.match(warnings.join(), /--resume/);
});

test("a run that version 1 left half done resumes, and runs only the rest", async (folder) => {
  const files = Object.fromEntries(readdirSync(STORED).map((name) => [name, read(STORED, name)]));
  writeFiles(folder, { ...files, "results.journal.jsonl": journalIn(folder), "released": "" });
  const args = ["--cmd_list", "list.txt", "--driver", "./MIOpenDriver", "--asked-only", "--rounds", "3", "--resume"];
  const resume = () =>
    runScript("batch_exec", [...args, "--env", "", "--env", "SCALE=2", "--json", "-"], { cwd: folder });
  const { code, stdout, stderr } = await resume();
  assert.equal(code, 1, stderr);
  assert.equal(starts(folder).length, 30 - 6);
  assert.deepEqual(csvRows(folder).map(({ status }) => status), ["ok", "ok", "wrw:verify", "ok", "ok"]);
  const verdicts = JSON.parse(stdout).cases.map(({ name, verdict }) => [name, verdict]);
  assert.equal(verdicts.length, 5);
  assert.equal(Object.fromEntries(verdicts)["conv -n 10 -F 1"], "slower");

  // Version 1 gave the first line the same id with and without its -M 1.
  writeFiles(folder, { "list.txt": files["list.txt"].replace(" -M 1", "") });
  assert.match((await resume()).stderr, /Cannot resume.*the commands/);
});
