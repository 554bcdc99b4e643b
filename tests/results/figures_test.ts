import assert from "node:assert/strict";
import { compareSets } from "../../lib/compare/compare.ts";
import { parseCommand } from "../../lib/core/command_text.ts";
import { defineMetric, readMetric } from "../../lib/results/metric.ts";
import { parseResults } from "../../lib/results/mod.ts";
import { mergeRounds } from "../../lib/results/rounds.ts";
import { findUnreadFigure } from "../../lib/results/unread_figures.ts";
import { figures, lines, sample } from "./formats/support.ts";

function read(pattern, stdout, unit = "") {
  return readMetric({ stdout, stderr: "" }, defineMetric(pattern, unit).metric).map((outcome) => {
    const figure = outcome.cause ?? `${outcome.samples.map((value) => Number(value.toPrecision(9)))} ${outcome.unit}`;
    return [outcome.name, figure, outcome.higherIsBetter && "up"].filter(Boolean).join(" ");
  }).join("; ");
}

Deno.test("a metric takes the unit after its number, and a number that goes on is read whole or refused", () => {
  const expected = {
    "2.7 ms": "2.7 ms",
    "900": "0.9 ms",
    "1.5 ± 0.2 s": "1500 ms",
    "1m10.5s": "70500 ms",
    "1 h 2 min 3 s": "3723000 ms",
    "1:10.50": "70500 ms",
    "1'200 us": "1.2 ms",
    "6.3 TFLOPS": "6.3 TFLOPS up",
    "12 min 10 max 14": "0.012 ms",
    "12 GB/s: 300": "0.012 ms",
    "1 200 us": "bad_metric",
    "12:30": "bad_metric",
    "1.2k": "bad_metric",
    "3 B/cycle": "bad_metric",
  };
  for (const [text, figure] of Object.entries(expected)) {
    assert.equal(read("time:", `time: ${text}`, "us"), figure, text);
  }
  assert.equal(read("([\\d.]+)s", "real 1m10.5s"), "70500 ms");
  assert.equal(read("(\\d+) us", "time: 1 200 us"), "bad_metric");
  assert.equal(read("^(?<case>.*) took (?<value>\\S+)", "7: a took 1 s\n7: b took 2 s"), "a 1000 ms; b 2000 ms");
});

Deno.test("a metric takes a unit from the label, the next cell or a field, and assumes no direction for a rate", () => {
  const expected = [
    ["time \\(\\w+\\):", "time (us): 900", "ms", "0.9 ms"],
    ["elapsed_\\w+=", "n=4 elapsed_s=1.5", "ms", "1500 ms"],
    ["GB/s:", "GB/s: 630", "ms", "630 GB/s up"],
    ["(?<case>.*): ", "gemm TFLOPS: 6.3", "", "gemm TFLOPS 6.3 TFLOPS up"],
    ['"t":', '{"t": 2.7, "unit": "ms"}', "us", "2.7 ms"],
    ["time \\|", "| time | 2.7 | ms |", "us", "2.7 ms"],
    ["gemm \\w+:", "gemm throughput: 630", "", "bad_metric"],
    ["gemm.*:", "gemm 4096 TFLOPS: 6.3", "", "bad_metric"],
    ["result:", "result: 3.1x", "", "bad_metric"],
    // These name the problem, or belong to another number.
    ["load.*:", "load 100 req/s: 12", "ms", "12 ms"],
    ["copy.*:", "copy 256 MB: 12", "ms", "12 ms"],
    ["pop:", "pop: 12", "ms", "12 ms"],
    ["us (\\d+)", "5 us 12", "ms", "12 ms"],
    ["time:", "time: 12, min, 3", "ms", "12 ms"],
  ];
  for (const [pattern, text, unit, figure] of expected) assert.equal(read(pattern, text, unit), figure, text);
});

Deno.test("output that looks like measurements gets a metric that reads it, and other output none", () => {
  const expected = [
    ["lookup ... 104 ns/iter (+/- 3)", "0.000104 ms"],
    ["gemm: 1.5 ms\ncopy: 900 us", "gemm 1.5 ms; copy 0.9 ms"],
    ["step 3 elapsed_ms=12.5", "12.5 ms"],
    ['{"n": 4, "latency_us": 250}', "0.25 ms"],
    ["Bandwidth = 812.5 GB/s", "812.5 GB/s up"],
    ["Elapsed: 0:01.53", "1530 ms"],
    ["N 1024 cycles 88231", "88231 cycles"],
    ["10.413", "10.413 "],
    ["1024 0.531\n2048 1.922", "1024 0.531 ; 2048 1.922 "],
    ["real\t1m10.5s", "70500 ms"],
    ["| ns/op | op/s | benchmark\n|--:|--:|:--\n| 1,007.52 | 992,536.13 | `sort`", "`sort` 0.00100752 ms"],
    ["size  time (us)\n256  12.5\n512  50.0", "256 0.0125 ms; 512 0.05 ms"],
  ];
  for (const [output, figure] of expected) {
    const [, pattern, , unit] = parseCommand(findUnreadFigure(output).flags, "flags");
    assert.equal(read(pattern, output, unit), figure, pattern);
  }
  const plain = ["", "done", "sum = 12345", "wrote 3 files, 12 MB\nall 4 checks passed", "Xeon at 2.4 GHz", "1\n2\n3"];
  plain.push("start time: 12:30:05", "pi is about\n3.14159");
  assert.deepEqual(plain.filter(findUnreadFigure), []);
});

Deno.test("a table's further columns are keys, but not its measurements, and its status fails a case", async () => {
  const table = lines(
    "case,size,pid,gflops,value,unit,status,error",
    "gemm,256,41,10.5,1,ms,ok,",
    "gemm,256,42,11.5,1100,us,ok,",
    "gemm,512,43,12.5,8,ms,ok,1e-7",
    "copy,256,44,13.5,0.1,ms,failed,mismatch at 7",
  );
  assert.deepEqual(await figures(table), { "gemm size=256": "1 1.1", "gemm size=512": "8", "copy": "failed error" });
  assert.deepEqual(await figures(lines("name,time_us", "gemm,1500"), { unit: "s" }), { gemm: "1.5" });
  const both = await figures(lines("case,time_ms,peak_bytes", "gemm,2,0"), { value: ["time_ms", "peak_bytes"] });
  assert.deepEqual(both, { "gemm value=time_ms": "2", "gemm value=peak_bytes": "0" });
  await assert.rejects(figures(lines("name,cpu_ms,gpu_ms", "gemm,1,2")), /out:1: several columns could be the figure/);
  await assert.rejects(figures(lines("case,value,unit", "a,1,B/cycle"), { unit: "ms" }), /whether more is better/);
});

const setOf = async (...texts) => {
  const sets = await Promise.all(texts.map(async (text) => (await parseResults(text, "file"))[0]));
  return mergeRounds(sets, "folder");
};

async function judge(before, after, form = (row) => lines("case,value,unit", `a,${row}`)) {
  const [reference, candidate] = await Promise.all([before, after].map((row) => setOf(...Array(10).fill(form(row)))));
  return compareSets(reference, candidate).cases[0];
}

Deno.test("a figure counts no finer than it was printed, and a count is exact", async () => {
  const expected = [
    ["0.003,ms", "0.003,ms", "inconclusive"],
    ["0.012,ms", "0.013,ms", "inconclusive"],
    ["0.012,ms", "0.014,ms", "slower"],
    ["0.01200,ms", "0.01300,ms", "slower"],
    ["3.000,us", "0.003000,ms", "same"],
    ["1.5,GB/s", "480,MB/s", "slower"],
    ["0,B", "256,B", "slower"],
    ["256,B", "0,B", "faster"],
    ["0,B", "0,B", "same"],
    ["1000,bytes", "1001,B", "slower"],
  ];
  for (const [before, after, verdict] of expected) assert.equal((await judge(before, after)).verdict, verdict, after);
  assert.match((await judge("0.003,ms", "0.003,ms")).note, /steps of 1 µs; print more digits/);
  const json = (value) => `{"case": "a", "value": ${value}, "unit": "ms"}`;
  assert.deepEqual([(await judge("1.000", "1.000", json)).verdict, (await judge("1", "1", json)).verdict], [
    "same",
    "inconclusive",
  ]);
});

Deno.test("files that differ in a setting are different cases, and unmatched cases say how they differ", async () => {
  const llama = sample("llama_bench.json");
  const folder = await setOf(llama, llama, llama.replace(/"n_threads": \d+/g, '"n_threads": 3'));
  assert.deepEqual(folder.cases.map(({ observations }) => observations.length), [2, 2, 2, 1, 1, 1]);
  assert.match(folder.cases[3].name, / n_threads=3$/);
  assert.deepEqual(folder.warnings, []);
  const sized = (size) => setOf(lines("case,size,value,unit", `gemm,${size},1.000,ms`));
  const [first] = compareSets(await sized(256), await sized(512), { pairSingles: true }).cases;
  assert.match(first.note, /^only in file; it has size=256, and the nearest in file has size=512/);
});

Deno.test("a case that many of the new side's files have lost is missing", async () => {
  const whole = lines("case,value,unit", "a,1.000,ms", "b,1.000,ms");
  const withLosses = (count) => setOf(...Array(10).fill(whole).fill(lines("case,value,unit", "a,1.000,ms"), 0, count));
  const causes = async (before, after, options) =>
    compareSets(await withLosses(before), await withLosses(after), options).holdups.map(({ cause }) => cause);
  assert.deepEqual(await causes(0, 5), ["missing"]);
  assert.deepEqual([await causes(0, 1), await causes(5, 5), await causes(5, 0)], [[], [], []]);
  assert.deepEqual(await causes(0, 5, { allowMissing: true }), []);
});
