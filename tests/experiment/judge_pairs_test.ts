import assert from "node:assert/strict";
import { parseCsv } from "../../lib/core/csv.ts";
import { judgePairs } from "../../lib/experiment/judge_pairs.ts";
import { labelSets } from "../../lib/experiment/selection.ts";
import { caseOf, failedCase, failingOnce, setOf } from "../report/samples.ts";
import { read, runScript, test, writeFiles } from "../support/harness.ts";

/** hyperfine's export, in which each time is a process. */
const hyperfine = (cases) =>
  JSON.stringify({
    results: Object.entries(cases).map(([command, times]) => ({
      command,
      mean: times[0],
      times,
      exit_codes: times.map(() => 0),
    })),
  });
const STEADY = [1, 1.001, 0.999, 1, 1.001, 0.999];
const NOISY = [1, 1.2, 0.8, 1.1, 0.9, 1];

test("--fail-on also fails a missing or an inconclusive case, says which, and marks it for CI", async (cwd) => {
  writeFiles(cwd, {
    "old.json": hyperfine({ steady: STEADY, noisy: NOISY, gone: STEADY }),
    "new.json": hyperfine({ steady: STEADY, noisy: NOISY, added: STEADY }),
  });
  const compare = (...args) => runScript("compare", ["old.json", "new.json", ...args], { cwd });
  const [plain, missing, filtered, both, mistaken] = await Promise.all([
    compare(),
    compare("--fail-on", "missing", "--junit", "missing.xml"),
    compare("--fail-on", "missing,inconclusive", "--filter", "steady|added"),
    compare("--fail-on", "inconclusive", "--fail-on", "missing", "--csv", "-"),
    compare("--fail-on", "slow", "--json", "never.json"),
  ]);
  assert.deepEqual([plain, missing, filtered, both, mistaken].map(({ code }) => code), [3, 1, 0, 1, 2]);
  assert.match(plain.stdout, /^inconclusive +noisy .* no change above \d+%$/m);
  assert.doesNotMatch(plain.stdout + plain.stderr, /would settle|compare .*--rounds/);
  assert.match(missing.stderr, /^--fail-on missing: 1 case is missing in new\.json: gone\.$/m);
  assert.deepEqual([...read(cwd, "missing.xml").matchAll(/name="(\w+)"><failure/g)].map((match) => match[1]), ["gone"]);
  assert.match(both.stderr, /^--fail-on inconclusive: 1 case is inconclusive in new\.json: noisy\.$/m);
  assert.equal(parseCsv(both.stdout, "stdout", ",").length, 1 + 4);
  assert.match(mistaken.stderr, /^compare: --fail-on: cannot read "slow"/);
});

Deno.test("sets are labelled, filtered and compared with the first of their group, under one significance", () => {
  const sets = [1, 2, 3, 4].map((time) => setOf("run", [caseOf("kept", time), caseOf("dropped", time)]));
  const gate = { filter: /kept/, compare: {} };
  const { results: { comparisons }, groups } = judgePairs(labelSets(sets, ["main"]), gate, { groupSize: 3 });
  assert.deepEqual(groups.map(({ length }) => length), [2, 0]);
  assert.deepEqual(
    comparisons.map(({ reference, candidate, cases, settings }) => [
      reference.label,
      candidate.label,
      cases.length,
      settings.candidates,
    ]),
    [["main", "run", 1, 2], ["main", "run (2)", 1, 2]],
  );
});

Deno.test("a set alone has status 1 if any process failed, and is refused if it is empty", () => {
  const judge = (...cases) => judgePairs([setOf("alone", cases)], { compare: {} });
  const statusOf = (...cases) => judge(...cases).status;
  const skipped = { name: "big", observations: [], failures: [{ status: "skipped", cause: "memory" }] };
  assert.equal(statusOf(caseOf("a", 1), skipped), 0);
  assert.equal(statusOf(failingOnce(caseOf("a", 1), 2)), 1);
  assert.equal(statusOf(caseOf("a", 1), failedCase("b")), 1);
  assert.match(judge().refusal.message, /alone holds no case/);
});
