import assert from "node:assert/strict";
import { compareSets } from "../../lib/compare/compare.ts";
import { stoppingRuleOf } from "../../lib/compare/stopping.ts";
import { tune } from "../../lib/compare/tuning.ts";
import { headline } from "../../lib/report/pairs/headline.ts";
import { formatBaseline, formatComparison, formatPairs } from "../../lib/report/pairs/terminal.ts";
import { describeLimit } from "../../lib/report/wording.ts";
import { formatRanking } from "../../lib/swap/ranking.ts";
import { fc, forAll } from "../support/property.ts";
import { caseOf, failedCase, failingOnce, mixedSet, reportAs, resultsOf, setOf, timedCase } from "./samples.ts";

/** Everything that people read as text, by format. */
async function textsOf(results) {
  return {
    terminal: formatPairs(results, false),
    markdown: (await reportAs("markdown", results)).replaceAll("\u00a0", " "),
    html: (await reportAs("html", results)).split("<script")[0],
    junit: await reportAs("junit", results),
  };
}

function autoRun(more = {}) {
  const side = (label, noisy) =>
    setOf(label, [
      timedCase("steady", Array(20).fill(1)),
      timedCase("noisy", Array.from({ length: 20 }, (_, round) => noisy[round % 2])),
    ], { rule: stoppingRuleOf(), notes: ["2 disturbed rounds were run again."], ...more });
  return resultsOf(side("old", [1, 1.05]), side("new", [1.05, 1]));
}

Deno.test("under a stopping rule every report gives the margin, what is ruled out, the rule and the notes", async () => {
  for (const [format, text] of Object.entries(await textsOf(autoRun()))) {
    assert.match(text, /same, within 2%/, format);
    assert.match(text, /no change above [\d.]+%/, format);
    assert.equal(text.split("2 disturbed rounds were run again.").length, 2, format);
    assert.doesNotMatch(text, /would settle/, format);
    assert.equal(/the stopping rule sequential-t-and-sign/.test(text), !["junit", "terminal"].includes(format), format);
    if (format === "terminal") assert.match(text, /noise is unlikely to explain; same means within 2%; inconclusive/);
  }
});

Deno.test("an open case gets the run's own command, ready to paste, or else the script's advice", async () => {
  const resumeCommand = "versus 'a `x` *b*' ```c --resume";
  const { terminal, markdown, html } = await textsOf(autoRun({ resumeCommand }));
  assert.ok(terminal.endsWith(`run:\n  ${resumeCommand}\n`));
  assert.ok(markdown.includes("\n````sh\n" + resumeCommand + "\n````\n"));
  assert.ok(html.includes(`>${resumeCommand}</pre>`));
  assert.match((await textsOf({ ...autoRun(), moreRounds: "Add --rounds 50." })).terminal, /Add --rounds 50\./);
  assert.doesNotMatch((await textsOf(autoRun())).terminal, /--rounds|--resume/);
  assert.doesNotMatch(formatPairs(resultsOf(mixedSet("a", 1, { resumeCommand }), mixedSet("b", 2)), false), /--resume/);
});

Deno.test("a tie between variants says what is ruled out, and how to go on", () => {
  const results = autoRun({ resumeCommand: "kernel_swap --resume" });
  const { sets, comparisons } = results;
  const sides = sets.map(({ label }) => ({ name: label, values: {} }));
  const text = formatRanking(tune(sets, { sides, cases: [], compare: {} }), comparisons, "metric");
  assert.match(text, /^TIE: .* There is no change above [\d.]+% between them\.$/m);
  assert.ok(text.endsWith("run:\n  kernel_swap --resume\n"));
});

Deno.test("the words never rule out more than the data does", () => {
  assert.deepEqual([0.0521, 0.06, 0.0213, 1.42].map((changeAtMost) => describeLimit({ changeAtMost })), [
    "no change above 6%",
    "no change above 6%",
    "no change above 2.2%",
    "no change above 2.5×",
  ]);
  forAll(fc.double({ min: 1e-4, max: 500, noNaN: true }), (changeAtMost) => {
    const [, number, sign] = /([\d.]+)([%×])$/.exec(describeLimit({ changeAtMost }));
    assert.ok((sign === "%" ? number / 100 : number - 1) >= changeAtMost - 1e-9);
  });
});

Deno.test("with one process a side people see no 95% interval, and programs still get its ends", async () => {
  const side = (label, time) => setOf(label, ["a", "b"].map((name) => timedCase(name, [time])));
  const results = resultsOf(side("old", 1), side("new", 3));
  for (const [format, text] of Object.entries(await textsOf(results))) {
    assert.match(text, /0\.333/, format);
    assert.doesNotMatch(text, /95% (interval|confidence)/, format);
  }
  const [{ low, high, noiseUnknown }] = JSON.parse(await reportAs("json", results)).cases;
  assert.ok(low < 1 / 3 && high > 1 / 3 && noiseUnknown);
});

Deno.test("each case is shown in its own unit and direction, under whole labels", async () => {
  const results = resultsOf(mixedSet("main", 1), mixedSet("gemm without prefetch", 1.25));
  const { terminal, ...others } = await textsOf(results);
  assert.match(terminal, /^verdict +case +main +gemm without prefetch +speedup/m);
  assert.match(terminal, /^slower +copy +[\d.]+ GB\/s +7[12]\d\.\d GB\/s +0\.(799|80)/m);
  assert.match(terminal, /^slower +gemm +[\d.]+ ms +12\.\d+ ms +0\.(799|80)/m);
  assert.match(terminal, /Higher is better in GB\/s, and lower in the rest/);
  assert.match(others.markdown, /to call the sides the same\.\n/);
  for (const [format, text] of Object.entries(others)) assert.match(text, /7[12]\d\.\d GB\/s/, format);
});

Deno.test("a figure keeps its own unit where the sides differ in it", () => {
  const side = (unit) => setOf(unit, [caseOf("copy", 5, { unit }), caseOf("b", 1)]);
  assert.match(formatComparison(compareSets(side("GB/s"), side("tok/s"))), /copy +[\d.]+ GB\/s +[\d.]+ tok\/s +-/);
});

Deno.test("a set alone is a table of its cases, with their failures", () => {
  const set = setOf("alone", [failingOnce(timedCase("a", [2, 2, 2]), 1), failedCase("b")]);
  assert.deepEqual(formatBaseline(set).trimEnd().split("\n").map((line) => line.split(/ {2,}/)), [
    ["BASELINE: alone has figures for 1 of 2 cases"],
    [""],
    ["case", "result", "range of samples", "n"],
    ["a", "2.000 ms", "2.000 ms to 2.000 ms", "2", "failed in 1 of 3 processes (crash: signal 11)"],
    ["b", "-", "0", "failed (crash: signal 11)"],
  ]);
});

Deno.test("an open case that looks changed is not headed as no change, unless chance explains it", () => {
  const headlineOf = (times, quietCases = 0) => {
    const quiet = Array.from({ length: quietCases }, (_, i) => timedCase(`q${i}`, times.map(() => 1)));
    const side = (label, own) => setOf(label, [timedCase("a", own), ...quiet], { rule: stoppingRuleOf() });
    return headline(compareSets(side("old", times.map(() => 1)), side("new", times)));
  };
  assert.match(headlineOf([1.3, 1.31, 1.3]), /^NO ANSWER: new looks at least 25% slower than old in 1 of 1 case/);
  assert.match(headlineOf([0.9, 0.901, 0.9, 0.902], 3), /^INCONCLUSIVE: new looks faster than old in 1 of 4 cases/);
  assert.match(headlineOf([0.9, 0.901, 0.9, 0.902], 100), /^INCONCLUSIVE: no change was found/);
  assert.match(headlineOf([0.9, 1.1, 1.2]), /^NO ANSWER: new may still be 25% slower/);
});
