import assert from "node:assert/strict";
import { readProcesses } from "../../bench/replays.ts";
import { changesInDealt, foundAt } from "../../bench/trend/nights.ts";
import { findChangePoints } from "../../lib/compare/mod.ts";
import { seededRandom } from "../../lib/core/random.ts";
import { bestLevels, levelOf } from "../../lib/stats/levels.ts";
import { fc, forAll } from "../support/property.ts";
import { figuresOf } from "./histories.ts";

const find = (...levels) => findChangePoints(figuresOf(1, ...levels));
const places = ({ changes }) => changes.map(({ at }) => at);

Deno.test("a step is found at its first figure, with both levels", () => {
  const [change, other] = find([20, 5], [10, 5.5]).changes;
  assert.deepEqual([change.at, change.earliest, change.latest, change.undoneAt, other], [
    20,
    20,
    20,
    undefined,
    undefined,
  ]);
  assert.ok(Math.abs(change.before - 5) < 0.02 && Math.abs(change.after - 5.5) < 0.02);
});

Deno.test("a step back undoes a step, and a step part of the way back does not", () => {
  const undoings = (found) => found.changes.map(({ at, undoneAt }) => [at, undoneAt]);
  assert.deepEqual(undoings(find([24, 1], [2, 1.1], [24, 1])), [[24, 26], [26, undefined]]);
  assert.deepEqual(undoings(find([9, 1], [5, 1.2], [9, 1.1])), [[9, undefined], [14, undefined]]);
  assert.deepEqual(undoings(find([9, 1], [5, 1.2], [5, 1.1], [5, 1])), [[9, 19], [14, undefined], [19, undefined]]);
});

Deno.test("one odd figure is an outlier wherever it is, and unconfirmed if it is the last", () => {
  for (let place = 0; place < 14; place++) {
    const found = find([place, 1], [1, 1.5], [13 - place, 1]);
    assert.deepEqual([places(found), found.outliers], [[], [place]]);
    assert.equal(found.unconfirmed?.at, place === 13 ? 13 : undefined);
  }
});

Deno.test("huge outliers neither hide a small step nor change its size", () => {
  const found = find([5, 1], [1, 9], [9, 1], [1, 0.1], [4, 1], [6, 1.04], [1, 30], [6, 1.04]);
  assert.deepEqual(places(found), [20]);
  assert.ok(Math.abs(found.changes[0].after / found.changes[0].before - 1.04) < 0.005);
});

Deno.test("two bad figures at the end confirm each other, even if one is much worse", () => {
  assert.deepEqual(places(find([12, 1], [1, 1.1], [1, 1.5])), [12]);
  assert.deepEqual(places(find([12, 1], [1, 1.5], [1, 1.1])), [12]);
  assert.deepEqual(places(find([12, 1], [1, 0.7], [1, 1.5])), []);
});

Deno.test("where outliers are common, two of them in a row are no change", () => {
  const jumpy = [[4, 1], [1, 1.1], [5, 1], [1, 1.1], [3, 1], [1, 1.1], [6, 1], [1, 1.1], [5, 1]];
  assert.deepEqual(places(find(...jumpy, [2, 1.1], [9, 1])), []);
  assert.deepEqual(places(find(...jumpy, [9, 1.1])), [27]);
});

Deno.test("a step under the threshold is not called, but several of them add up", () => {
  const figures = figuresOf(1, [20, 1], [20, 1.012]);
  assert.deepEqual(places(findChangePoints(figures)), []);
  assert.deepEqual(places(findChangePoints(figures, { threshold: 0.005 })).length, 1);
  assert.notDeepEqual(places(find([10, 1], [10, 1.015], [10, 1.03], [10, 1.045], [10, 1.06])), []);
  assert.deepEqual(places(findChangePoints([100, 100, 100, 102, 102, 102])), [3]);
});

Deno.test("the more cases are searched, the more evidence a change needs", () => {
  const figures = [100, 102, 98, 101, 99, 107, 109, 105, 108];
  assert.deepEqual([1, 1000].map((cases) => places(findChangePoints(figures, { cases }))), [[5], []]);
});

Deno.test("noise far above the threshold seldom passes for a change, in short histories too", () => {
  const random = seededRandom("noise");
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  for (const length of [4, 8, 14, 50]) {
    const histories = Array.from({ length: 500 }, () => Array.from({ length }, () => Math.exp(0.1 * normal())));
    const falseOnes = histories.filter((figures) => findChangePoints(figures).changes.length > 0).length;
    assert.ok(falseOnes <= 35, `${falseOnes} of 500 histories of ${length}`);
  }
});

Deno.test("in real GPU noise, 5% steps are found and nothing else is", () => {
  const medians = readProcesses("queued");
  const seeds = [...medians.keys()];
  const results = seeds.map((seed) => {
    const factor = (index, night) => index === seed && night >= 20 && night < 30 ? 1.05 : 1;
    const changes = changesInDealt(medians, { seed, inOrder: true, factor });
    return {
      found: foundAt(changes, seed, [20, 30]),
      wrong: changes.some(({ series }) => series.name !== String(seed)),
    };
  });
  assert.ok(results.filter(({ found }) => found).length >= 23);
  assert.ok(results.filter(({ wrong }) => wrong).length <= 1);
});

Deno.test("any positive figures give ordered changes of at least the threshold, whatever their unit", () => {
  const figure = fc.oneof(fc.constantFrom(1, 1.001, 1.3, 2), fc.double({ min: 1e-6, max: 1e6, noNaN: true }));
  const runs = fc.array(fc.tuple(fc.integer({ min: 1, max: 6 }), figure), { maxLength: 10 });
  forAll(runs, (levels) => {
    const figures = figuresOf(2, ...levels);
    const found = findChangePoints(figures);
    for (const [index, { at, earliest, latest, before, after }] of found.changes.entries()) {
      assert.ok(0 < earliest && earliest <= at && at <= latest && latest < figures.length);
      assert.ok(at > (found.changes[index - 1]?.at ?? 0));
      assert.ok(Math.max(before / after, after / before) > 1.0199);
    }
    assert.deepEqual(places(findChangePoints(figures.map((value) => value * 1024))), places(found));
  });
  for (const bad of [0, -1, NaN, Infinity]) assert.throws(() => findChangePoints([1, bad]), RangeError);
});

Deno.test("no way to cut a series costs less than the best levels", () => {
  const costOf = (levels) => levels.reduce((total, { squares }) => total + squares + 3, 0);
  forAll(fc.array(fc.tuple(fc.integer({ min: 0, max: 9 }), fc.boolean()), { minLength: 1 }), (items) => {
    const values = items.map(([value]) => value);
    const starts = [...items.keys()].filter((index) => index === 0 || items[index][1]);
    const other = starts.map((start, index) => levelOf(values, start, starts[index + 1] ?? values.length));
    assert.ok(costOf(bestLevels(values, 3)) <= costOf(other) + 1e-9);
  });
});
