// The formats that other programs read.
import assert from "node:assert/strict";
import { parseCsv } from "../../lib/core/csv.ts";
import { caseOf, failedCase, failingOnce, mixedSet, reportAs, resultsOf, setOf, timedCase } from "./samples.ts";

const json = async (format, results, options = {}) => JSON.parse(await reportAs(format, results, options));
const RATE = { unit: "GB/s", higherIsBetter: true };

async function csvRows(results) {
  const [header, ...rows] = parseCsv(await reportAs("csv", results), "csv", ",").map(({ cells }) => cells);
  return rows.map((row) => Object.fromEntries(header.map((name, i) => [name, row[i]])));
}

Deno.test("the JSON stays at version 1 while one unit holds for every value, whatever the sets' own", async () => {
  const side = (label) => setOf(label, [caseOf("copy", 900, RATE), failedCase("broken")]);
  const { version, unit, higherIsBetter, cases } = await json("json", resultsOf(side("a"), side("b")));
  assert.deepEqual({ version, unit, higherIsBetter }, { version: 1, ...RATE });
  assert.deepEqual([cases[0].unit, cases[0].higherIsBetter], ["GB/s", true]);
});

Deno.test("mixed units make the JSON version 2, and each case and CSV row has its own", async () => {
  const sets = [mixedSet("a", 1), mixedSet("b", 1.2), mixedSet("c", 1)];
  const results = resultsOf(sets[0], sets[1]);
  const { version, unit, higherIsBetter, cases } = await json("json", results);
  assert.deepEqual([version, unit, higherIsBetter], [2, null, null]);
  assert.deepEqual(cases.map((item) => [item.name, item.unit, item.higherIsBetter]).sort(), [
    ["copy", "GB/s", true],
    ["gemm", "ms", false],
    ["softmax", "ms", false],
  ]);
  assert.equal((await json("json", resultsOf(...sets))).version, 2);
  const copy = (await csvRows(results)).find(({ name }) => name === "copy");
  assert.deepEqual([copy.unit, copy.higher_is_better, Math.round(copy.new_value / 10)], ["GB/s", "1", 75]);
  assert.equal(
    Object.keys(copy).slice(0, 15).join(),
    "name,group,verdict,speedup,low,high,p,unit,reference,reference_value,reference_processes,new,new_value," +
      "new_processes,note",
  );
});

Deno.test("a set alone is in the JSON, the CSV and JUnit", async () => {
  const results = resultsOf(setOf("alone", [timedCase("a", [2, 2]), failedCase("b")]));
  const { comparisons, baselines: [{ label, cases }] } = await json("json", results);
  assert.deepEqual([comparisons, label, cases.map(({ value }) => value && Math.round(value))], [[], "alone", [
    2,
    null,
  ]]);
  assert.deepEqual((await csvRows(results)).map((row) => [row.name, row.reference_processes, row.note]), [
    ["a", "2", ""],
    ["b", "0", "failed (crash: signal 11)"],
  ]);
  assert.match(await reportAs("junit", results), /<testsuite name="alone" tests="2" failures="1"/);
});

function dashboardSet(label, factor) {
  return setOf(label, [
    timedCase("gemm", [1, 2, 4].map((time) => time * factor)),
    { ...timedCase("copy", [100]), ...RATE },
    failedCase("broken"),
    failingOnce(caseOf("flaky", 1), 0),
  ]);
}

/** Rounds away the last bits that logarithms leave. */
const tidy = (value) =>
  JSON.parse(JSON.stringify(value), (_, item) => typeof item === "number" ? Number(item.toPrecision(9)) : item);

Deno.test("Bencher gets the new side's times in ns, a measure for each other unit, and no failed case", async () => {
  const warnings = [];
  const alone = await json("bencher", resultsOf(dashboardSet("new", 1)), { warn: (text) => warnings.push(text) });
  assert.deepEqual(tidy(alone), {
    gemm: { latency: { value: 2e6, lower_value: 1e6, upper_value: 4e6 } },
    copy: { "GB/s": { value: 100, lower_value: 100, upper_value: 100 } },
  });
  assert.deepEqual(warnings, ["The dashboard's file leaves out 2 failed or skipped cases: broken, flaky."]);
  assert.deepEqual(await json("bencher", resultsOf(dashboardSet("old", 5), dashboardSet("new", 1))), alone);
});

Deno.test("a dashboard's names stay apart across sets, tags and Bencher's limit on length", async () => {
  const three = ["a", "b", "c"].map((label) => setOf(label, [caseOf("x", 1)]));
  assert.deepEqual(Object.keys(await json("bencher", resultsOf(...three))), ["x [a]", "x [b]", "x [c]"]);
  const long = ["1", "2"].map((end) => caseOf("漢".repeat(400) + end, 1));
  const cases = [...["s", "t"].map((group) => caseOf("x", 1, { group })), caseOf("__proto__", 1), ...long];
  const names = Object.keys(await json("bencher", resultsOf(setOf("a", cases))));
  assert.deepEqual([names.slice(0, 3), names.length], [["s/x", "t/x", "__proto__"], 5]);
  assert.ok(names.every((name) => new TextEncoder().encode(name).length <= 1024));
});

Deno.test("github-action-benchmark gets one direction for its file", async () => {
  const warnings = [];
  const warn = (text) => warnings.push(text);
  assert.deepEqual(tidy(await json("github-benchmark", resultsOf(dashboardSet("new", 1)), { warn })), [
    { name: "gemm", value: 2, unit: "ms", range: "1.000 to 4.000", extra: "3 processes; lower is better" },
    { name: "copy", value: 0.01, unit: "1/(GB/s)", extra: "1 process; lower is better" },
  ]);
  assert.match(warnings.at(-1), /customSmallerIsBetter/);
  const [rate] = await json("github-benchmark", resultsOf(setOf("a", [timedCase("copy", [100])], RATE)));
  assert.deepEqual(tidy([rate.value, rate.unit]), [100, "GB/s"]);
});
