import assert from "node:assert/strict";
import { seededRandom } from "../../lib/core/random.ts";
import { stoppingRuleOf } from "../../lib/compare/stopping.ts";
import { tune } from "../../lib/compare/tuning.ts";

/** The one case of a sweep, from each side's time in each round. `rule` says that the sides raced. */
function sweepOf(timesBySide, rule, unit) {
  const sets = Object.entries(timesBySide).map(([label, times]) => {
    const observations = times.map((time, round) => ({ samples: [time], run: "r", round }));
    const cases = times.length > 0 ? [{ name: "gemm", unit, observations, failures: [] }] : [];
    return { label, source: "run", kind: "other", unit: "ms", rule, cases };
  });
  const sides = sets.map(({ label }) => ({ name: label, values: {} }));
  return tune(sets, { sides, cases: [], compare: {} }).cases[0];
}

Deno.test("with fixed rounds every round counts, and a bad start puts no side out", () => {
  const steady = (time) => Array.from({ length: 20 }, (_, round) => time + round % 3 / 100);
  const { win } = sweepOf({ a: steady(2), b: steady(1).with(0, 9).with(1, 9), c: steady(3) });
  assert.deepEqual([win.winner.side.name, win.tied, win.isOpen, win.lead.over.name], ["b", [], false, "a"]);
});

Deno.test("of equal sides one seldom wins alone, whether the rounds were fixed or ran out", () => {
  const random = seededRandom(7);
  for (const [rounds, rule] of [[5], [10], [3, stoppingRuleOf({})], [8, stoppingRuleOf({})]]) {
    const times = () => Array.from({ length: rounds }, () => 0.9 + 0.2 * random());
    const wins = Array.from({ length: 200 }, () => sweepOf({ a: times(), b: times(), c: times() }, rule).win);
    const alone = wins.filter(({ tied }) => tied.length === 0).length;
    assert.ok(alone <= 10, `${alone} of 200 in ${rounds} rounds`);
  }
});

Deno.test("a side without a figure for a case has failed it", () => {
  const { placings, win } = sweepOf({ a: [2, 2.1, 2], b: [] });
  assert.deepEqual([win.winner.side.name, placings[1].failure.cause], ["a", "missing"]);
});

Deno.test("beside a count of zero the sides are ranked, and have no ratio", () => {
  const ranked = (...counts) => {
    const sides = Object.fromEntries(counts.map((count) => [`s${count}`, Array(8).fill(count)]));
    return sweepOf(sides, undefined, "B").placings.map(({ rank, ratio }) => [rank, ratio]);
  };
  assert.deepEqual(ranked(512, 0, 256), [[3, undefined], [1, 1], [2, undefined]]);
  assert.deepEqual(ranked(512, 256), [[2, 2], [1, 1]]);
});
