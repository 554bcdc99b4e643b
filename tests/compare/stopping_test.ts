import assert from "node:assert/strict";
import { MADE_UP, madeUpSource, measuredSource, readProcesses, replayRates } from "../../bench/replays.ts";
import { compareAll, compareSets, settleCase, stoppingRuleOf } from "../../lib/compare/mod.ts";
import { seededRandom } from "../../lib/core/random.ts";
import { assertClose } from "../support/close.ts";
import { fc, forAll } from "../support/property.ts";

const rule = stoppingRuleOf({});

/** A case from one time for each round. `null` is a round that gave no figure. */
function result(times, { run = "r", ...rest } = {}) {
  const observations = times.flatMap((time, round) => time === null ? [] : { samples: [time].flat(), run, round });
  return { name: "x", observations, failures: [], ...rest };
}

function noisy(centre, spread, count, seed = centre) {
  const random = seededRandom(seed);
  return Array.from({ length: count }, () => centre * (1 + spread * (2 * random() - 1)));
}

const settle = (a, b, context) => settleCase(result(a), result(b), { rule, comparisons: 1, ...context });
const set = (label, cases, rest) => ({ label, source: label, kind: "other", unit: "ms", rule, cases, ...rest });
const compare = (a, b, options) => compareSets(set("old", [result(a)]), set("new", [result(b)]), options);

Deno.test("on real noise, unchanged cases soon end the same and 3% slowdowns are caught", () => {
  const source = measuredSource(readProcesses("queued"));
  const unchanged = replayRates(source, 100, { factor: 1 });
  assert.ok(unchanged.alarms <= 0.01 && unchanged.same >= 0.98 && unchanged.rounds <= 14, JSON.stringify(unchanged));
  assert.ok(replayRates(source, 20, { factor: 1.03 }).slower >= 0.99);
});

Deno.test("looking after every round keeps false alarms rare, whatever the noise", () => {
  for (const [name, noise] of Object.entries(MADE_UP)) {
    const { alarms, covered } = replayRates(madeUpSource(noise, 1), 200, { factor: 1 });
    assert.ok(alarms <= 0.025 && covered >= 0.95, `${name}: ${alarms}, ${covered}`);
  }
});

Deno.test("a huge change settles in a few rounds, and more comparisons ask for more", () => {
  const rounds = [1, 24, 1000].map((comparisons) =>
    settle(noisy(1, 0.01, 20), noisy(9, 0.01, 20), { comparisons }).rounds
  );
  assert.deepEqual(rounds, [4, 6, 9]);
});

Deno.test("identical figures end the same, with an interval that has a width", () => {
  const { verdict, rounds, low, high, p } = settle(Array(20).fill(3), Array(20).fill(3));
  assert.deepEqual([verdict, rounds, p], ["same", 6, 1]);
  assert.ok(low < 1 && high > 1);
});

Deno.test("one disturbed process does not hide a change for long", () => {
  const { verdict, rounds, speedup } = settle([500, ...noisy(10, 0.005, 99)], noisy(10.5, 0.005, 100));
  assert.ok(verdict === "slower" && rounds <= 20, `${verdict} after ${rounds}`);
  assertClose(speedup, 1 / 1.05, 0.01);
});

Deno.test("a side with stragglers is never the same, even if they come late", () => {
  const steady = noisy(1, 0.002, 100);
  const withStraggler = (place) => noisy(1, 0.002, 100, "other").map((time, i) => i % 10 === place ? 50 : time);
  const [early] = compare(steady, withStraggler(2)).cases;
  assert.deepEqual([early.verdict, early.changeAtMost], ["inconclusive", undefined]);
  const [late] = compare(steady, withStraggler(9)).cases;
  assert.deepEqual([late.verdict, late.holdup], ["inconclusive", "slow"]);
  for (const { note } of [early, late]) assert.match(note, /10 of 100 processes in new took up to 50 times as long/);
});

Deno.test("a threshold is the margin of the same, also below 2%, and no smaller change is called", () => {
  const verdict = (threshold) =>
    settle(noisy(10, 0.003, 100), noisy(10.15, 0.003, 100), { rule: stoppingRuleOf({ threshold }) }).verdict;
  assert.deepEqual([0, 0.01, 0.02, 0.05].map(verdict), ["slower", "slower", "same", "same"]);
  const rounds = (threshold) =>
    settle(noisy(10, 0.01, 100), noisy(10, 0.01, 100, "other"), { rule: stoppingRuleOf({ threshold }) }).rounds;
  assert.ok(rounds(0.005) > 2 * rounds(0));
});

Deno.test("where higher is better, a higher figure is faster, and a case's own direction comes first", () => {
  const [a, b] = [noisy(100, 0.01, 10), noisy(200, 0.01, 10)];
  assert.equal(settle(a, b, { higherIsBetter: true }).verdict, "faster");
  const own = { higherIsBetter: false };
  assert.equal(
    settleCase(result(a, own), result(b, own), { rule, comparisons: 1, higherIsBetter: true }).verdict,
    "slower",
  );
});

Deno.test("rounds are paired by number, whatever is missing and in whatever order they were stored", () => {
  const drift = Array.from({ length: 12 }, (_, round) => 2 ** round);
  const reference = result(drift.map((time, round) => round === 1 ? null : time));
  const candidate = result(drift.map((time, round) => round === 3 ? null : time));
  candidate.observations.reverse();
  const { verdict, speedup } = settleCase(reference, candidate, { rule, comparisons: 1 });
  assert.deepEqual([verdict, speedup], ["same", 1]);
  assert.equal(settleCase(reference, result(drift, { run: "other" }), { rule, comparisons: 1 }).rounds, 0);
});

Deno.test("the first verdict stands, agrees with its interval, and turns round with the sides", () => {
  const rounds = fc.array(fc.tuple(fc.integer({ min: 990, max: 1010 }), fc.integer({ min: 990, max: 1010 })), {
    minLength: 1,
    maxLength: 40,
    size: "max",
  });
  forAll(rounds, fc.constantFrom(0.9, 0.99, 1, 1.02), fc.constantFrom(0, 0.01), (pairs, factor, threshold) => {
    const a = pairs.map(([time]) => time);
    const b = pairs.map(([, time]) => time * factor);
    const context = { rule: stoppingRuleOf({ threshold }), comparisons: 5 };
    const found = settle(a, b, context);
    assert.ok(found.low < found.speedup && found.speedup < found.high);
    assert.equal(settle(b, a, context).verdict, { slower: "faster", faster: "slower" }[found.verdict] ?? found.verdict);
    if (found.verdict === "inconclusive") return;
    assert.deepEqual(settle([...a, 1, 1e6], [...b, 1e6, 1], context), found);
    assert.equal(settle(a.slice(0, found.rounds - 1), b, context).verdict, "inconclusive");
    if (found.verdict === "slower") assert.ok(found.high < 1 / (1 + threshold) && found.p < 0.01);
    if (found.verdict === "same") assert.ok(Math.max(1 / found.low, found.high) <= 1 + (threshold || 0.02) + 1e-12);
  });
});

Deno.test("stored sets get the run's verdicts, even with the other cases filtered out", () => {
  const [a, b] = [noisy(1, 0.002, 5), noisy(1.2, 0.002, 5)];
  const stored = (comparisons) =>
    compareAll(set("old", [result(a, { comparisons })]), [set("new", [result(b, { comparisons })])])[0];
  assert.equal(stored(1).overall, "slower");
  const { overall, settings } = stored(24);
  assert.deepEqual([overall, settings.rule, settings.margin], ["inconclusive", rule, 0.02]);
});

Deno.test("an open case says what is ruled out, or that its noise is unknown", () => {
  const [a, b] = [noisy(1, 0.05, 12), noisy(1, 0.05, 12, "other")];
  const [open] = compare(a, b).cases;
  assert.ok(open.verdict === "inconclusive" && open.roundsNeeded > 12 && !open.noiseUnknown);
  assertClose(1 + open.changeAtMost, Math.max(open.high, 1 / open.low));
  const { cases: [early], noiseUnknown } = compare(a.slice(0, 2), b);
  assert.ok(noiseUnknown && early.noiseUnknown && early.changeAtMost === undefined && Number.isFinite(early.high));
});

Deno.test("flags may change the rule's figures but not its test, and either way it is said", () => {
  const [a, b] = [noisy(10, 0.002, 8), noisy(10.3, 0.002, 8)];
  const outcome = (options) => {
    const { overall, warnings } = compare(a, b, options);
    return `${overall}. ${warnings.join()}`;
  };
  assert.equal(outcome({}), "slower. ");
  assert.equal(outcome({ threshold: 0, significance: 0.05, measure: "median" }), "slower. ");
  assert.match(outcome({ threshold: 0.05 }), /^same.*another --threshold/);
  assert.match(outcome({ significance: 1e-9 }), /^inconclusive.*another --significance/);
  assert.match(
    outcome({ method: "mwu", correction: "none" }),
    /^slower.*--method mwu and --multitest none were not used/,
  );
  const later = { rule: { ...rule, name: "newer" } };
  assert.match(compareSets(set("a", [result(a)], later), set("b", [result(b)], later)).warnings.join(), /"newer"/);
});

Deno.test("a run that took means is judged by means again", () => {
  const means = { rule: stoppingRuleOf({ measure: "mean" }) };
  const sides = [[1, 1, 1], [1, 1, 4]].map((samples) => result(Array(8).fill(samples)));
  assert.equal(settleCase(...sides, { ...means, comparisons: 1 }).verdict, "slower");
  assert.equal(compareSets(set("a", [sides[0]], means), set("b", [sides[1]], means)).overall, "slower");
});

Deno.test("sets of two runs are judged by the test of fixed rounds", () => {
  const { overall, settings, warnings } = compareSets(
    set("old", [result(noisy(1, 0.01, 6))]),
    set("new", [result(noisy(2, 0.01, 6), { run: "later" })]),
  );
  assert.deepEqual([overall, settings.rule], ["slower", undefined]);
  assert.match(warnings.join(), /not interleaved/);
});

Deno.test("the geometric mean's interval holds the truth when cases stop at different rounds", () => {
  const random = seededRandom("geomean");
  const side = (label) =>
    set(label, [0.002, 0.01, 0.03, 0.05].map((spread, i) => result(noisy(1, spread, 40, random()), { name: `c${i}` })));
  const means = Array.from({ length: 200 }, () => compareSets(side("a"), side("b")).geomean);
  assert.ok(means.filter(({ low, high }) => low < 1 && 1 < high).length >= 190);
  assert.ok(means.every(({ low, high }) => high / low < 1.05));
});

Deno.test("a plainly large change is called although the rounds ran out, unless it is within the threshold", () => {
  for (const rounds of [1, 2, 3]) {
    const [a, b] = [noisy(1, 0.01, rounds), noisy(3, 0.01, rounds)];
    assert.deepEqual([compare(a, b).overall, compare(b, a).overall], ["slower", "faster"]);
    assert.notEqual(compare(a, b, { threshold: 3 }).overall, "slower");
  }
});

Deno.test("the same is withdrawn where later rounds plainly contradict it, however late", () => {
  const steady = noisy(1, 0.002, 100);
  const turning = (from, factor) => noisy(1, 0.002, 100, "other").map((time, i) => i < from ? time : time * factor);
  assert.equal(settle(steady, turning(100, 1)).verdict, "same");
  assert.equal(settle(steady, turning(99, 1.3)).verdict, "same");
  assert.equal(settle(steady, turning(8, 1.1)).verdict, "slower");
  for (const from of [8, 50, 85]) {
    assert.match(compare(steady, turning(from, 1.3)).overall, /slower|no-answer/, `${from}`);
  }
});

Deno.test("a row's times, speedup and remarks come from the rounds that settled it", () => {
  const later = noisy(2, 0.002, 30).map((time, round) => round < 8 ? time : round === 20 ? 90 : 2 * time);
  const [{ reference, candidate, speedup, rounds, note }] = compare(noisy(1, 0.002, 30), later).cases;
  assertClose(reference.centre / candidate.centre, speedup, 0.001);
  assert.deepEqual([reference.observations.length, candidate.values.length, note], [rounds, rounds, undefined]);
});
