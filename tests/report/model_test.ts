import assert from "node:assert/strict";
import { compareSets } from "../../lib/compare/compare.ts";
import { fftBlocks } from "../../lib/fft/report/blocks.ts";
import { countScale, scaleOf } from "../../lib/report/charts/axes.ts";
import { svgFiles } from "../../lib/report/charts/svg.ts";
import { buildReport, contentOfPairs } from "../../lib/report/pairs/content.ts";
import { histogramBlocks } from "../../lib/report/pairs/leading_chart.ts";
import { namesOfSets } from "../../lib/report/set_names.ts";
import { fc, forAll } from "../support/property.ts";
import {
  caseOf,
  convSet,
  everyVerdict,
  failedCase,
  fftSet,
  noiseSet,
  resultsOf,
  scalingSet,
  setOf,
  token,
} from "./samples.ts";

const ofKind = (blocks, kind) => blocks.filter((block) => block.kind === kind);
const after = (blocks, heading) => blocks.slice(blocks.findIndex(({ text }) => text?.startsWith(heading)) + 1);
const cellsUnder = (blocks, heading) => ofKind(after(blocks, heading), "table")[0].rows.map(({ cells }) => cells);
const figureOf = (results, index = 0) => buildReport(results).sections[0].blocks[index];

Deno.test("a report opens with the verdict, its counts, its doubts and its worst cases", () => {
  const { opening } = buildReport(everyVerdict());
  assert.deepEqual(opening[0], {
    kind: "banner",
    tone: "slower",
    title: "▼ Slower, but see the warnings",
    text: "new is slower than old in 1 of 7 cases, and now fails in 1. The worst case, slows, is 20.0% slower.",
  });
  assert.deepEqual(opening[1].tiles.slice(0, -1).map(({ value }) => value), Array(7).fill("1"));
  assert.match(opening[1].tiles.at(-1).detail, /^95% interval [\d.]+ to [\d.]+$/);
  assert.match(ofKind(opening, "warning").at(-1).text, /H200 against H100/);
  assert.deepEqual(cellsUnder(opening, "Failed"), [["× now fails", "breaks"]]);
  assert.deepEqual(cellsUnder(opening, "Worst")[0].slice(0, 5), [
    "▼ 20.0% slower",
    "slows",
    "10.00 ms",
    "12.00 ms",
    "0.833",
  ]);
  assert.deepEqual(cellsUnder(opening, "Best")[0].slice(0, 2), ["▲ 3.0× faster", "gains"]);
  assert.deepEqual(cellsUnder(opening, "Unmatched"), [["– skipped", "too big"], ["≠ unmatched", "gone"]]);
  assert.deepEqual(cellsUnder(opening, "Differences"), [["device", "H200", "H100"]]);
});

Deno.test("the histogram puts a loss left of the middle and a gain right of it", () => {
  const { series } = ofKind(histogramBlocks(everyVerdict().comparisons[0]), "chart")[0].chart.option;
  const tips = (name) => series.find((one) => one.name === name).data.flatMap(([at, , tip]) => tip ? [[at, tip]] : []);
  assert.deepEqual(tips("slower"), [[3.5, "1 slower case, measured 10 to 20% slower"]]);
  assert.deepEqual(tips("faster"), [[13.5, "1 faster case, measured over 100% faster"]]);
});

Deno.test("in a unit where higher is better, a higher figure is a gain", () => {
  const side = (label, value) => setOf(label, [caseOf("gemm", value)], { unit: "TFLOP/s", higherIsBetter: true });
  const results = resultsOf(side("a", 100), side("b", 150));
  assert.match(buildReport(results).cases.rows[0].cells.join("|"), /^▲ (49|50).\d% faster\|gemm\|[\d.]+ TFLOP\/s/);
  assert.equal(figureOf(results).chart.option.xAxis[0].name, "TFLOP/s (higher is better)");
});

Deno.test("an axis is logarithmic from a span of ten, and holds its values and at least two ticks", () => {
  assert.deepEqual([scaleOf([1, 9.9]).isLog, scaleOf([1, 10]).isLog], [false, true]);
  assert.deepEqual(countScale([2, 4, 8, 16, 64, 1024]).ticks, [4, 16, 64, 256, 1024]);
  const value = fc.integer({ min: -9000, max: 9000 }).map((power) => 10 ** (power / 1000));
  forAll(fc.array(value, { minLength: 1, maxLength: 4 }), fc.boolean(), (values, fromZero) => {
    const { min, max, ticks } = scaleOf(values, { fromZero });
    assert.ok(values.every((value) => min < value && value < max));
    assert.ok(new Set(ticks).size === ticks.length && ticks.length >= 2 && ticks.length <= 8, String(ticks));
  });
});

Deno.test("every speedup has an error bar that spans its interval", () => {
  const results = resultsOf(noiseSet("a", 0), noiseSet("b", 1));
  const { series } = figureOf(results).chart.option;
  const ends = series.filter((one) => one.yAxisIndex === 1 && one.data.includes(null)).flatMap(({ data }) =>
    data.filter(Boolean)
  );
  const wanted = results.comparisons[0].cases.filter(({ group }) => group === "h200_single").flatMap((
    { low, high },
  ) => [low, high]);
  assert.deepEqual(ends.map(([, y]) => y).sort(), wanted.map((end) => Number(end.toPrecision(5))).sort());
});

Deno.test("a tag's ivariable, figtype and caption shape its figure", () => {
  const cases = [[8, 100], [8, 1], [64, 1]].map(([length, batch]) =>
    caseOf(token(length, { batch }), 1, { group: "t" })
  );
  const figure = (meta) => figureOf(resultsOf(fftSet("a", cases, { t: meta })));
  const across = (meta) => figure(meta).chart.option.series[0].data.map((point) => point?.[0]);
  assert.deepEqual(across({}), [8, 64, 800, undefined]);
  assert.deepEqual(across({ ivariable: "batch" }), [1, 100, undefined, 1, undefined]);
  assert.deepEqual(
    figure({ figtype: "bargraph" }).chart.option.yAxis[0].axisLabel.formatter.map((name) => name.split(" s")[0]),
    ["8 b1", "64 b1", "8 b100"],
  );
  assert.equal(figure({ caption: "length $N$ batch size $N$." }).caption, "length N batch size N.");
});

Deno.test("scaling tags show efficiency against the number of devices", () => {
  const efficiencies = (scaling, times) => {
    const { chart } = figureOf(resultsOf(scalingSet("a", scaling, times)), 1);
    assert.equal(chart.option.xAxis[0].name, "devices");
    return chart.option.series[0].data.filter(Boolean).map(([devices, share]) => [devices, Number(share.toFixed(2))]);
  };
  assert.deepEqual(efficiencies("strong", [8, 4, 4]), [[1, 1], [2, 1], [4, 0.5]]);
  // Twice the length of a square is 4 times the points and 18/16 of the logarithm, shared by 2 devices.
  assert.deepEqual(efficiencies("weak", [1, 2.25, 10]), [[1, 1], [2, 1], [4, 0.5]]);
});

Deno.test("convolutions are ranked by calls times time, and changed solvers are listed", () => {
  const { opening } = buildReport(resultsOf(
    convSet("a", [["fwd big", 10, 1, "Igemm"], ["fwd often", 1, 30, "Igemm"], ["bwd gone", 2, 1, "Igemm"]]),
    convSet("b", [["fwd big", 10, 1, "Igemm"], ["fwd often", 3, 30, "Naive"]]),
  ));
  const rough = (text) => text.replace(/[\d.]+/g, (number) => Math.round(number));
  assert.deepEqual(cellsUnder(opening, "Time by layer").map((cells) => cells.map(rough)), [
    ["fwd often", "30", "30 ms", "75%", "90 ms", "90%"],
    ["fwd big", "1", "10 ms", "25%", "10 ms", "10%"],
    ["bwd gone", "1", "2 ms", "", "-", ""],
  ]);
  assert.match(
    rough(ofKind(after(opening, "Time by layer"), "text")[0].text),
    /40 ms in a, 100 ms in b, over the 2 of 3/,
  );
  assert.deepEqual(cellsUnder(opening, "Changed solvers"), [["▼ 3.0× slower", "fwd often", "Igemm", "Naive"]]);
});

Deno.test("every comparison and every lone set is kept", () => {
  const sets = [1, 2, 1, 0.5, 3].map((time, i) => setOf("abcde"[i], [caseOf("x", time, { seed: i })]));
  const comparisons = [[0, 1], [2, 3]].map(([a, b]) => compareSets(sets[a], sets[b]));
  const { opening, sections } = buildReport({ sets, comparisons, subject: fftBlocks });
  assert.deepEqual(ofKind(opening, "banner").map(({ title }) => title), [
    "▼ Slower",
    "▼ Slower",
    "▲ Faster",
    "One run, no verdict",
  ]);
  assert.deepEqual(sections.map(({ title }) => title), ["Cases (b against a)", "Cases (d against c)", "Cases (e)"]);
});

Deno.test("empty and all-failed results say so, and draw nothing", () => {
  for (const cases of [[], [failedCase("x")]]) {
    const results = resultsOf(setOf("a", cases), setOf("b", cases));
    const blocks = contentOfPairs(results).blocks("paper");
    assert.equal(blocks[0].title, "× Nothing to compare");
    assert.deepEqual([...svgFiles(contentOfPairs(results).blocks("svg"))], []);
  }
});

Deno.test("charts get file names of their own, inside their folder", () => {
  const cases = ["../up", "/up", "UP", "histogram"].map((group) => caseOf("x", 1, { group }));
  const names = [...svgFiles(contentOfPairs(resultsOf(setOf("a", cases), setOf("b", cases))).blocks("svg"))].map((
    [name],
  ) => name);
  assert.deepEqual(names, ["histogram.svg", "speedups.svg", "_up.svg", "_up-2.svg", "UP.svg", "histogram-2.svg"]);
});

Deno.test("a label stays whole where it fits, and else keeps what tells it from the others", () => {
  const names = (...labels) => namesOfSets(labels.map((label) => setOf(label, [])));
  for (const labels of [["main", "gemm without prefetch"], ["old/", "results/nightly-2026-12-25/"]]) {
    assert.deepEqual(names(...labels), labels);
  }
  assert.equal(names("old/", "/home/me/projects/gemm/results/nightly-2026-12-25/")[1], "…results/nightly-2026-12-25/");
  assert.deepEqual(names(...["old", "new"].map((side) => `/data/runs/of/this/week/${side}/results/all.json`)), [
    "…this/week/old/results/all.json",
    "…this/week/new/results/all.json",
  ]);
  assert.deepEqual(names(...["with", "without"].map((word) => `gemm with a tile of 128 by 64 and ${word} prefetch`)), [
    "…of 128 by 64 and with prefetch",
    "…128 by 64 and without prefetch",
  ]);
  assert.deepEqual(names(...["old", "new"].map((side) => `build-${side}/bin/bench --size 4096 --iterations 100`)), [
    "build-old/bin/bench --size 4096…",
    "build-new/bin/bench --size 4096…",
  ]);
});

Deno.test("cut labels are short, differ from each other, and are more than an ellipsis", () => {
  const word = fc.constantFrom("a", "results", "nightly-2026", "/", "/", " ", "_", "漢", "😀", "x".repeat(20));
  const label = fc.array(word, { minLength: 1, maxLength: 12 }).map((words) => `r${words.join("")}`);
  forAll(fc.array(label, { minLength: 1, maxLength: 5 }), (labels) => {
    const names = namesOfSets(labels.map((label) => setOf(label, [])));
    assert.equal(new Set(names).size, labels.length);
    for (const name of names) assert.ok(name.length <= 32 + 3 && /[^…]/.test(name) && name.isWellFormed(), name);
  });
});

Deno.test("a tag's geometric mean is never taken over several runs", () => {
  const side = (label, time) => setOf(label, ["x", "y"].map((group) => caseOf(group, time, { group, seed: 1 })));
  const firstRow = (...sets) => cellsUnder(buildReport(resultsOf(...sets)).contents, "Figures")[0];
  assert.deepEqual(firstRow(side("a", 2), side("b", 4)), ["x", "1", "▼ 1", "0.500"]);
  assert.deepEqual(firstRow(side("a", 2), side("b", 4), side("c", 1)), ["x", "1", "▼ 1", "▲ 1"]);
});
