import assert from "node:assert/strict";
import { seededRandom } from "../../lib/core/random.ts";
import { significant } from "../../lib/stats/corrections.ts";
import { moreOftenP } from "../../lib/stats/counts.ts";
import { erfc, studentCritical, studentTwoSided } from "../../lib/stats/distributions.ts";
import { bootstrapInterval, bootstrapRatioInterval, deviationInterval } from "../../lib/stats/intervals.ts";
import { sequentialInterval, sequentialP, Tally } from "../../lib/stats/sequential.ts";
import { estimateShift, shiftP } from "../../lib/stats/shift.ts";
import { median } from "../../lib/stats/summary.ts";
import { mannWhitneyTest, moodsTest, studentTest } from "../../lib/stats/tests.ts";
import { assertClose } from "../support/close.ts";
import { fixture, read } from "../support/harness.ts";
import { fc, forAll } from "../support/property.ts";

const vectors = JSON.parse(read(fixture("fft/stats_vectors.json")));
const times = fc.array(fc.integer({ min: 1, max: 40 }).map((n) => n / 8), { minLength: 2, maxLength: 30 });

Deno.test("p-values equal scipy's", () => {
  assert.equal(vectors.cases.length, 150);
  for (const { kind, a, b, moods_p, ttest_p, welch_p, mwu_p } of vectors.cases) {
    assertClose(moodsTest(a, b).p, moods_p ?? 1, 1e-9, `moods, ${kind}`);
    assertClose(mannWhitneyTest(a, b).p, mwu_p, 1e-9, `mwu, ${kind}`);
    if (ttest_p === null) assert.ok(Number.isNaN(studentTest(a, b).p), kind);
    else assertClose(studentTest(a, b).p, ttest_p, 1e-9, `ttest, ${kind}`);
    if (welch_p !== null) assertClose(shiftP(estimateShift(a, b)), welch_p, 1e-9, `welch, ${kind}`);
  }
});

Deno.test("corrections make the textbook's decisions", () => {
  assert.equal(vectors.multitest.length, 20);
  for (const list of vectors.multitest) {
    for (const name of ["bonferroni", "holm", "bh"]) {
      assert.deepEqual(significant(list.p, list.alpha, name), list[name]);
    }
  }
  for (const name of ["none", "bonferroni", "holm", "bh"]) {
    assert.deepEqual(significant([NaN, 1e-9], 0.05, name), [false, true]);
  }
});

Deno.test("trimmed and paired tests equal scipy's ttest_ind(trim=0.1, equal_var=False) and ttest_rel", () => {
  const a = [10.1, 9.8, 10.4, 10.0, 9.9, 10.2, 14.0, 10.3, 9.7, 10.05];
  const b = [10.6, 10.2, 10.9, 10.4, 10.8, 10.5, 11.0, 10.7, 8.0, 10.45];
  assertClose(shiftP(estimateShift(a, b, { trim: 0.1 })), 0.004144460040286466);
  assertClose(shiftP(estimateShift(a, b, { paired: true })), 0.8236621053932307);
});

Deno.test("the tails stay accurate far out", () => {
  assertClose(erfc(30 / Math.SQRT2) / 2, 4.906713927147908e-198);
  assertClose(studentTwoSided(20, 200) / 2, 6.678883529193873e-50);
  forAll(fc.integer({ min: 1, max: 3000 }), fc.integer({ min: 1, max: 90 }), (tenths, exponent) => {
    const df = 0.9 + tenths / 10;
    const p = 10 ** (-exponent / 10);
    assertClose(studentTwoSided(studentCritical(p, df), df), p, 1e-7);
  });
});

Deno.test("swapping the samples keeps p and turns the direction", () => {
  forAll(times, times, (a, b) => {
    for (const test of [moodsTest, studentTest, mannWhitneyTest]) {
      const there = test(a, b);
      const back = test(b, a);
      assert.equal(there.direction + back.direction, 0);
      if (Number.isNaN(there.p)) continue;
      assertClose(there.p, back.p);
      assert.ok(there.p >= 0 && there.p <= 1);
    }
  });
});

Deno.test("each correction rejects at least what a stricter one does", () => {
  forAll(fc.array(fc.integer({ min: 0, max: 999 }).map((n) => (n / 1000) ** 4)), (ps) => {
    const [bonferroni, holm, bh] = ["bonferroni", "holm", "bh"].map((name) => significant(ps, 0.05, name));
    return ps.every((_, i) => bonferroni[i] <= holm[i] && holm[i] <= bh[i]);
  });
});

Deno.test("a bootstrap interval holds the median and does not depend on the order or the call", () => {
  forAll(times, (values) => {
    const { low, high } = bootstrapInterval(values, "median");
    assert.ok(low <= median(values) && median(values) <= high);
    assert.deepEqual(bootstrapInterval(values.toReversed(), "median"), { low, high });
  });
});

Deno.test("the interval of a speedup covers the truth 19 times in 20, and narrows with more samples", () => {
  const random = seededRandom(1);
  const draw = (count, scale) => Array.from({ length: count }, () => scale * (1 + 0.1 * random()));
  for (const measure of ["median", "mean"]) {
    const intervals = Array.from({ length: 400 }, () => bootstrapRatioInterval(draw(20, 2), draw(20, 1), measure));
    const covered = intervals.filter(({ low, high }) => low <= 2 && 2 <= high).length / 400;
    assert.ok(covered > 0.9 && covered < 0.99, `${measure} ${covered}`);
    const many = bootstrapRatioInterval(draw(500, 2), draw(500, 1), measure);
    assert.ok(many.high - many.low < median(intervals.map(({ low, high }) => high - low)) / 3);
  }
});

Deno.test("the stdev interval is the mean and two deviations", () => {
  assert.deepEqual(deviationInterval([9, 10, 11]), { low: 8, high: 12 });
});

Deno.test("on normal noise the trimmed tests give small p-values no more often than they should", () => {
  const random = seededRandom(5);
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const ten = () => Array.from({ length: 10 }, normal);
  for (const paired of [true, false]) {
    let small = 0;
    for (let i = 0; i < 100_000; i++) small += shiftP(estimateShift(ten(), ten(), { trim: 0.1, paired })) < 0.005;
    assert.ok(small > 350 && small < 550, `${small} where 500 are due`);
  }
});

Deno.test("Fisher's one-sided test equals scipy's", () => {
  assertClose(moreOftenP({ count: 1, of: 10 }, { count: 8, of: 10 }), 0.002738747320790664);
  assertClose(moreOftenP({ count: 30, of: 200 }, { count: 5, of: 40 }), 0.7355717170226672);
});

Deno.test("a sequential interval leaves out 0 just when its p-value is below the level", () => {
  const values = fc.array(fc.integer({ min: -20, max: 100 }), { minLength: 1, maxLength: 60, size: "max" });
  forAll(values, fc.constantFrom(0.05, 0.001), (list, alpha) => {
    const tally = new Tally();
    for (const value of list) tally.add(value);
    const { low, high } = sequentialInterval(tally, alpha);
    assert.equal(low > 0 || high < 0, sequentialP(tally) < alpha);
  });
});

Deno.test("over 200 looks a sequential interval misses the centre of normal values less often than its level", () => {
  const random = seededRandom("looks");
  const everMisses = () => {
    const tally = new Tally();
    for (let look = 0; look < 200; look++) {
      tally.add(Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random()));
      const { low, high } = sequentialInterval(tally, 0.2);
      if (low > 0 || high < 0) return true;
    }
    return false;
  };
  const rate = Array.from({ length: 1000 }, everMisses).filter(Boolean).length / 1000;
  assert.ok(rate > 0.05 && rate <= 0.2, String(rate));
});
