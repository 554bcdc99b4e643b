import assert from "node:assert/strict";
import { falseAlarms, parseNoise, slowerRates } from "../../bench/noise_trials.ts";
import { MADE_UP } from "../../bench/replays.ts";
import { compareAll, compareSets } from "../../lib/compare/compare.ts";
import { worstFirst } from "../../lib/compare/order.ts";
import { seededRandom } from "../../lib/core/random.ts";
import { assertClose } from "../support/close.ts";
import { fixture, read } from "../support/harness.ts";
import { fc, forAll } from "../support/property.ts";

/** A set from `{ name: [one time for each process, or "failed" or "skipped"] }`. */
function set(cases, { label = "set", observation = {}, ...rest } = {}) {
  return {
    label,
    source: label,
    kind: "other",
    unit: "ms",
    ...rest,
    cases: Object.entries(cases).map(([name, all]) => ({
      name,
      observations: all.flatMap((time, round) =>
        typeof time === "string" ? [] : { samples: [time].flat(), round, ...observation }
      ),
      failures: all.filter((time) => typeof time === "string").map((status) => ({ status, cause: "crash" })),
    })),
  };
}

const random = seededRandom(7);
const noisy = (centre, spread, count = 10, draw = random) =>
  Array.from({ length: count }, () => centre * (1 + spread * (2 * draw() - 1)));
const only = (a, b, options, about) => compareSets(set({ x: a }, about), set({ x: b }, about), options).cases[0];
const together = { observation: { run: "r" } };

for (const { name } of [...Deno.readDirSync(fixture("noise"))].filter(({ name }) => name.endsWith(".tsv"))) {
  Deno.test(`on the real noise of ${name}, false alarms are rare and most 3% slowdowns are caught`, () => {
    const noise = parseNoise(read(fixture("noise", name)));
    for (const interleaved of [true, false]) {
      assert.ok(slowerRates(noise, 300, { rounds: 10, interleaved, factor: () => 1 }).comparisons <= 0.03);
      assert.ok(slowerRates(noise, 50, { rounds: 10, interleaved, factor: () => 1.03 }).cases >= 0.55);
    }
    const once = { rounds: 1, interleaved: true, factor: () => 1 };
    assert.equal(slowerRates(noise, 100, once).comparisons, 0);
    assert.ok(slowerRates(noise, 100, { ...once, options: { by: "sample" } }).comparisons > 0.1);
  });
}

Deno.test("a change is called, a tight interval is the same, and a wide one is inconclusive", () => {
  const reference = noisy(10, 0.005);
  assert.equal(only(reference, noisy(11, 0.005)).verdict, "slower");
  assertClose(only(reference, noisy(5, 0.005)).speedup, 2, 0.01);
  assert.equal(only(reference, reference).verdict, "same");
  const wide = noisy(10, 0.2);
  assert.equal(only(wide, wide).verdict, "inconclusive");
});

Deno.test("the advised rounds mostly settle a case, and far fewer would not", () => {
  const draw = seededRandom(3);
  const trial = (rounds) => only(noisy(10, 0.1, rounds, draw), noisy(10, 0.1, rounds, draw));
  const pilot = noisy(10, 0.1, 10, draw);
  const { roundsNeeded } = only(pilot, pilot);
  const settled = (rounds) =>
    Array.from({ length: 100 }, () => trial(rounds)).filter(({ verdict }) => verdict !== "inconclusive").length;
  assert.ok(settled(roundsNeeded) > 50, String(roundsNeeded));
  assert.ok(settled(Math.round(roundsNeeded / 4)) < 25, String(roundsNeeded));
});

Deno.test("a threshold hides smaller changes and widens the same", () => {
  const a = noisy(10, 0.002);
  const b = noisy(10.3, 0.002);
  assert.deepEqual([0, 0.02, 0.05].map((threshold) => only(a, b, { threshold }).verdict), ["slower", "slower", "same"]);
});

Deno.test("many samples from one process are still one observation", () => {
  const item = only([noisy(10, 0.001, 1000)], [noisy(11, 0.001, 1000)]);
  assert.deepEqual([item.verdict, item.p, item.roundsNeeded], ["inconclusive", undefined, 10]);
});

Deno.test("with few processes only a change far beyond real noise is called", () => {
  const verdicts = [[1, 1.35], [1, 1.45], [1.45, 1], [0.02, 0.045], [0.02, 0.055]].map(([a, b]) =>
    only([a], [b]).verdict
  );
  assert.deepEqual(verdicts, ["inconclusive", "slower", "faster", "inconclusive", "slower"]);
  const item = only([1, 1.3], [10, 19]);
  assert.ok(item.verdict === "slower" && item.high < 1);
});

Deno.test("one tick of a coarse timer is no certain change", () => {
  assert.equal(only([1.000, 1.000], [1.001, 1.001]).verdict, "same");
});

Deno.test("one disturbed process in ten does not hide a change", () => {
  assert.equal(only([...noisy(10, 0.005, 9), 40], noisy(10.5, 0.005)).verdict, "slower");
});

Deno.test("interleaving cancels drift", () => {
  const drift = Array.from({ length: 10 }, (_, round) => 10 + round);
  const slower = drift.map((time) => time * noisy(1.03, 0.003, 1)[0]);
  assert.equal(only(drift, slower, {}, together).verdict, "slower");
  assert.equal(only(drift, slower).verdict, "inconclusive");
});

Deno.test("many gains do not lower the bar for a loss", () => {
  const gains = (centre) => Object.fromEntries(Array.from({ length: 50 }, (_, i) => [`gain${i}`, noisy(centre, 0.01)]));
  const a = [10, 10.1, 10.2, 10.3, 10.4];
  const b = a.map((time) => time + 0.3);
  const [reference, candidate] = [set({ x: a, ...gains(10) }), set({ x: b, ...gains(5) })];
  assert.equal(compareSets(reference, candidate, { correction: "bh" }).counts.slower, 1);
  assert.equal(compareSets(reference, candidate).counts.slower, 0);
});

Deno.test("where higher is better, a higher figure is faster", () => {
  const item = only(noisy(100, 0.01), noisy(200, 0.01), {}, { unit: "GB/s", higherIsBetter: true });
  assert.ok(item.verdict === "faster" && item.low > 1.9 && item.low < item.speedup && item.speedup < item.high);
  assert.throws(() => compareSets(set({}), set({}, { unit: "GB/s" })), /different things/);
});

Deno.test("failed, skipped and unmatched cases are kept, and only a new failure counts against the change", () => {
  const fine = [1, 1, 1];
  const comparison = compareSets(
    set({ fine, broke: fine, flaky: fine, always: ["failed"], mended: ["failed"], big: fine, old: fine }),
    set({
      fine,
      broke: ["failed"],
      flaky: [1, 1, "failed"],
      always: ["failed"],
      mended: fine,
      big: ["skipped"],
      new: fine,
    }),
  );
  assert.deepEqual(
    worstFirst(comparison.cases).map(({ name, verdict, nowFails }) => `${name} ${verdict}${nowFails ? "!" : ""}`),
    [
      "broke failed!",
      "flaky failed!",
      "fine same",
      "always failed",
      "mended failed",
      "big skipped",
      "old unmatched",
      "new unmatched",
    ],
  );
  assert.equal(comparison.overall, "failed");
  assert.deepEqual(comparison.holdups.map(({ cause }) => cause), ["skipped", "missing"]);
  assert.equal(compareSets(set({ a: fine }), set({ b: fine })).overall, "empty");
  assert.equal(compareSets(set({ a: fine }), set({ b: fine }), { pairSingles: true }).overall, "same");
});

Deno.test("it says when the sides ran apart or on different devices", () => {
  const x = noisy(1, 0.01);
  const warnings = (a, b) => compareSets(set({ x }, a), set({ x }, b)).warnings.join();
  const on = (device, run = "r") => ({ observation: { run, host: "node", device } });
  assert.equal(warnings(on("0"), on("0")), "");
  assert.match(warnings(on("0"), on("0", "later")), /not interleaved/);
  assert.match(warnings(on("0"), on("1")), /different devices \(node GPU 0 against node GPU 1\)/);
  assert.match(warnings({ specs: "device: MI250" }, { specs: "device: MI300" }), /MI250 against MI300/);
});

Deno.test("swapping the sides inverts the result, and a verdict agrees with its interval", () => {
  const processes = fc.array(fc.integer({ min: 90, max: 140 }), { minLength: 1, maxLength: 12 });
  forAll(processes, processes, fc.constantFrom(0.5, 1, 1.1), fc.boolean(), (a, raw, factor, paired) => {
    const b = raw.map((time) => time * factor);
    const about = paired ? together : {};
    const there = only(a, b, {}, about);
    const back = only(b, a, {}, about);
    assertClose(there.speedup * back.speedup, 1);
    assertClose(there.low * back.high, 1);
    assert.equal(back.verdict, { slower: "faster", faster: "slower" }[there.verdict] ?? there.verdict);
    if (there.verdict === "slower") assert.ok(there.high <= 1);
    if (there.verdict === "same") assert.ok(there.low >= 1 / 1.02 && there.high <= 1.02);
  });
});

Deno.test("a test of ranks says when it has too few processes to call any lone change, and how many would do", () => {
  const others = Object.fromEntries(Array.from({ length: 199 }, (_, i) => [`steady ${i}`, i + 1]));
  const compare = (rounds, method) => {
    const side = (x) =>
      set(Object.fromEntries(Object.entries({ x, ...others }).map(([name, ms]) => [name, noisy(ms, 0.01, rounds)])));
    const { cases: [x], warnings } = compareSets(side(1), side(1.2), { method, correction: "bonferroni" });
    return [x.verdict, x.roundsNeeded, warnings.some((text) => text.includes("cannot find a lone change"))];
  };
  // At best Mood's p is 4.7e-4 for 8 against 8, and 0.05 / 200 is 2.5e-4.
  assert.deepEqual(compare(8, "moods"), ["inconclusive", 9, true]);
  assert.deepEqual(compare(9, "moods"), ["slower", undefined, false]);
  assert.deepEqual(compare(5, "mwu"), ["inconclusive", 8, true]);
  assert.deepEqual(compare(7, undefined), ["slower", undefined, false]);
});

Deno.test("candidates share one significance, and a slower one does not lower the bar for the others", () => {
  const a = [10, 10.1, 10.2, 10.3, 10.4];
  const reference = set({ x: a });
  const marginal = set({ x: a.map((time) => time + 0.3) });
  const slower = set({ x: a.map((time) => time * 2) });
  const overall = (candidates, options) => compareAll(reference, candidates, options).map(({ overall }) => overall);
  assert.deepEqual(overall([marginal]), ["slower"]);
  assert.deepEqual(overall([marginal, slower, slower, slower]), ["inconclusive", "slower", "slower", "slower"]);
  assert.equal(overall([marginal, slower, slower, slower], { correction: "none" })[0], "slower");
});

Deno.test("each case has its own unit and direction, and sides that differ in them are not judged", () => {
  const withScales = (label, centre, scales) => {
    const plain = set({ time: noisy(centre, 0.01), rate: noisy(centre, 0.01), odd: noisy(centre, 0.01) }, { label });
    return { ...plain, cases: plain.cases.map((result) => ({ ...result, ...scales[result.name] })) };
  };
  const rate = { unit: "GB/s", higherIsBetter: true };
  const { cases } = compareSets(withScales("old", 1, { rate }), withScales("new", 2, { rate, odd: rate }));
  assert.deepEqual(cases.map(({ verdict, unit, higherIsBetter }) => [verdict, unit, higherIsBetter]), [
    ["slower", "ms", false],
    ["faster", "GB/s", true],
    ["unmatched", "ms", false],
  ]);
  assert.deepEqual([cases[2].note, cases[2].speedup], ["ms in old, but GB/s in new", undefined]);
  assert.equal(cases[2].holdup, "unit");
});

Deno.test("ten processes against two keep false alarms rare", () => {
  for (const processes of [[10, 2], [2, 10]]) {
    assert.ok(falseAlarms(MADE_UP["normal, 1%"], { processes, cases: 24, trials: 150 }) <= 0.03);
  }
});

Deno.test("a change that a few processes on two levels could fake is not called", () => {
  for (
    const name of ["two levels, 10% apart", "a timer that ticks every 10%", "one process in 20 takes 3 times as long"]
  ) {
    for (const processes of [[2, 2], [3, 3], [4, 4], [10, 2]]) {
      assert.ok(falseAlarms(MADE_UP[name], { processes, cases: 24, trials: 100 }) <= 0.05, `${name}: ${processes}`);
    }
  }
  const judge = (factor, rounds, options) => only(noisy(1, 0.001, rounds), noisy(factor, 0.001, rounds), options);
  const verdicts = [judge(1.1, 3), judge(1.1, 3, { method: "ttest" }), judge(1.1, 4), judge(5, 2)];
  assert.deepEqual(verdicts.map(({ verdict }) => verdict), ["inconclusive", "inconclusive", "slower", "slower"]);
  assert.match(verdicts[0].note, /so few processes can differ like this by chance/);
  assert.equal(verdicts[0].roundsNeeded, 4);
  const wild = compareSets(set({ x: [1, 1.001], y: [1, 6] }, together), set({ x: [5, 5.001], y: [1, 1] }, together));
  assert.deepEqual([wild.cases[0].verdict, wild.overall], ["inconclusive", "no-answer"]);
});

Deno.test("the same does not hide a side on which one process in ten takes far longer", () => {
  const steady = noisy(1, 0.002, 100);
  const straggling = (far) => steady.map((time, i) => i % 10 === 0 ? far : time);
  const rates = { unit: "GB/s", higherIsBetter: true };
  for (
    const item of [
      only(steady, straggling(50)),
      only(straggling(50), steady),
      only(steady, straggling(0.02), {}, rates),
    ]
  ) {
    assert.equal(item.verdict, "inconclusive");
    assert.match(item.note, /10 of 100 processes in set took up to 50 times as long/);
  }
  assert.equal(only(straggling(50), straggling(40)).verdict, "same");
});

Deno.test("failing far more often than the reference counts as now failing", () => {
  const failing = (count) => Array.from({ length: 10 }, (_, i) => i < count ? "failed" : 1);
  const nowFails = ([before, after]) => only(failing(before), failing(after)).nowFails;
  assert.deepEqual([[1, 8], [1, 3], [8, 1], [0, 1], [9, 10]].map(nowFails), [true, false, false, true, true]);
});

Deno.test("one missing process hardly moves the geometric mean's interval", () => {
  const [a, b] = [[1, 1, 1], [1, 1.1, 1.3]].map(([x, y, z]) => ({
    x: noisy(x, 0.004),
    y: noisy(y, 0.004),
    z: noisy(z, 0.004),
  }));
  const width = (candidate) => {
    const { low, high } = compareSets(set(a, together), set(candidate, together)).geomean;
    return Math.log(high / low);
  };
  const ratio = width({ ...b, y: b.y.with(4, "skipped") }) / width(b);
  assert.ok(width(b) < 0.01 && ratio > 0.6 && ratio < 1.6, String(ratio));
});

Deno.test("with one process a side the noise is unknown, and nothing is ruled out", () => {
  for (const by of ["process", "sample"]) {
    const sides = [1, 1.001].map((centre) => set({ x: [noisy(centre, 0.1)], y: [noisy(centre, 0.1)] }));
    const { cases: [x], noiseUnknown, warnings } = compareSets(...sides, { by });
    assert.deepEqual([noiseUnknown, x.noiseUnknown, x.changeAtMost], [true, true, undefined]);
    assert.doesNotMatch(warnings.join(), /--rounds/);
  }
  assert.equal(only([1, 1.1], [1, 1.1]).noiseUnknown, undefined);
});

Deno.test("GPUs are told apart by their identity, whatever number a mask gave them", () => {
  const x = noisy(1, 0.01);
  const on = (device, gpu, host = "node") => set({ x }, { observation: { run: "r", host, device, gpu } });
  assert.match(compareSets(on("0", "GPU-a"), on("0", "GPU-b")).warnings.join(), /GPU-a against GPU-b/);
  assert.match(
    compareSets(on("0", "0000:3b:00.0"), on("0", "0000:3b:00.0", "far")).warnings.join(),
    /against far 0000/,
  );
  assert.deepEqual(compareSets(on("0", "GPU-a"), on("5", "GPU-a", "container")).warnings, []);
  assert.deepEqual(compareSets(on("0", "GPU-a"), on("0", undefined)).warnings, []);
});

Deno.test("sides that were timed in different ways are not judged, and an FFT with none stored included the launch", () => {
  const timed = (label, kind, timing) => {
    const plain = set({ x: noisy(1, 0.01) }, {
      ...together,
      label,
      kind,
      timing: kind === "fft" ? "launch" : undefined,
    });
    return { ...plain, cases: plain.cases.map((result) => ({ ...result, timing })) };
  };
  const compare = (kind, a, b) => compareSets(timed("old", kind, a), timed("new", kind, b));
  const { overall, cases: [x] } = compare("fft", undefined, "queued");
  assert.deepEqual([overall, x.verdict, x.note], [
    "no-answer",
    "unmatched",
    "timed as launch in old, but as queued in new",
  ]);
  for (const { holdups } of [compare("fft", undefined, "launch"), compare("other", undefined, "queued")]) {
    assert.deepEqual(holdups, []);
  }
});
