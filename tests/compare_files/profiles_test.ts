// Profiles as a total with parts. The fixtures are from an NVIDIA H200, and the other figures are made up.
import assert from "node:assert/strict";
import { compareSets } from "../../lib/compare/mod.ts";
import { HistoryBuilder } from "../../lib/compare/trend/history.ts";
import { UserError } from "../../lib/core/errors.ts";
import { withPartsAsCases } from "../../lib/core/parts.ts";
import { parseResults } from "../../lib/results/mod.ts";
import { JsonItems } from "../../lib/results/profile/json_items.ts";
import { asRound, mergeRounds } from "../../lib/results/rounds.ts";
import { fixture, read, runScript, test, writeFiles } from "../support/harness.ts";
import { fc } from "../support/property.ts";

/** Ten rounds of nsys's trace. A kernel is `[name, launches, µs, blocks]`. */
async function rounds(label, kernels) {
  const sets = [];
  for (let round = 0; round < 10; round++) {
    const rows = kernels.flatMap(([name, launches, us, blocks = 64]) =>
      Array(launches).fill(`1,${Math.round(us * (1000 + round % 3))},${blocks},${name}\n`)
    );
    const [set] = await parseResults(`Start (ns),Duration (ns),GrdX,Name\n${rows.join("")}`, label);
    sets.push(asRound(set, round));
  }
  return mergeRounds(sets, label);
}

async function judge(before, after) {
  const { overall, cases: [total] } = compareSets(await rounds("old", before), await rounds("new", after));
  const { parts } = total.breakdown;
  const added = parts.reduce((sum, { addedMs }) => sum + addedMs, 0);
  assert.ok(Math.abs(added - (total.candidate.centre - total.reference.centre)) < 1e-9);
  return [overall, ...parts.map(({ name, change, verdict }) => `${name}: ${change ?? verdict}`)];
}

for (
  const [what, before, after, expected] of [
    [
      "more launches and a new kernel are slower",
      [["gemm", 2, 100], ["copy", 2, 10]],
      [["gemm", 2, 100], ["copy", 9, 10], ["flip", 1, 300]],
      ["slower", "flip: new", "copy: more", "gemm: same"],
    ],
    [
      "a fusion passes, although one kernel goes and another is slower",
      [["gemm", 2, 100], ["bias", 2, 60]],
      [["gemm", 2, 110]],
      ["faster", "bias: gone", "gemm: slower"],
    ],
    [
      "a slower kernel fails a total that is the same",
      [["a", 1, 100], ["b", 1, 100], ["c", 1, 1]],
      [["a", 1, 120], ["b", 1, 81]],
      ["slower", "a: slower", "b: faster", "c: gone"],
    ],
    ["half the launches at twice the time are no slower", [["a", 4, 10]], [["a", 2, 20]], ["same", "a: fewer"]],
    [
      "Inductor's numbers and the hashes of namespaces make no kernel new",
      [["triton_poi_add_0", 1, 90], ["_GLOBAL__N__aa_4_a_cu_bb::k()", 1, 10]],
      [["triton_poi_add_3", 1, 50], ["_GLOBAL__N__cc_4_a_cu_dd::k()", 1, 10]],
      ["faster", "triton_poi_add: faster", "(anonymous namespace)::k(): same"],
    ],
    [
      "sizes are kept apart, also when their grids change",
      [["k", 9, 1, 8], ["k", 1, 100, 4096]],
      [["k", 9, 1, 32], ["k", 1, 150, 16384]],
      ["slower", "k threads≤16384: slower", "k threads≤32: same"],
    ],
    [
      "a kernel that gains a parameter is the same kernel",
      [["k(float*)", 1, 100], ["z", 1, 100]],
      [["k(long*)", 1, 150], ["z", 1, 51]],
      ["slower", "k(long*): slower", "z: faster"],
    ],
    [
      "a tenth of a microsecond in a short launch fails nothing",
      [["gemm", 1, 9000], ["fill", 2, 0.94]],
      [["gemm", 1, 9000], ["fill", 2, 1.06]],
      ["same", "fill: inconclusive", "gemm: same"],
    ],
    [
      "more launches at the larger of two sizes make no kernel slower",
      [["k", 4, 10, 100], ["k", 4, 30, 300], ["z", 1, 121]],
      [["k", 4, 10, 100], ["k", 8, 30, 300], ["y", 1, 1]],
      ["same", "z: gone", "k: more", "y: new"],
    ],
    [
      "more launches that are each slower still fail",
      [["k", 4, 10, 100], ["k", 4, 30, 300], ["z", 1, 106]],
      [["k", 4, 15, 100], ["k", 5, 41, 300], ["y", 1, 1]],
      ["slower", "z: gone", "k: more", "y: new"],
    ],
    [
      "a further size is new",
      [["k", 1, 100, 4096]],
      [["k", 1, 100, 4096], ["k", 9, 1, 8]],
      ["slower", "k threads≤8: new", "k threads≤4096: same"],
    ],
  ]
) Deno.test(what, async () => assert.deepEqual(await judge(before, after), expected));

Deno.test("a history follows the total alone", async () => {
  const builder = new HistoryBuilder();
  for (const name of ["a", "b"]) builder.add(await rounds(name, [[name, 1, 100]]));
  assert.deepEqual(builder.history().series.map(({ name, figures }) => [name, figures.length]), [["GPU time", 2]]);
});

test("two traces of PyTorch give the kernels and operators that add up to the change", async (cwd) => {
  const traces = ["plain", "edited"].map((name) => fixture("profiles", `${name}.json.gz`));
  const { stdout } = await runScript("compare", [...traces, "--json", "out.json", "--html", "out.html"], { cwd });
  const [total, first, second] = JSON.parse(read(cwd, "out.json")).cases;
  // PyTorch's own table of this trace ends in 18.027ms.
  assert.deepEqual([total.name, total.new.value.toFixed(3)], ["GPU time", "18.027"]);
  for (const { name, change } of [first, second]) assert.deepEqual([/MulFunctor/.test(name), change], [true, "new"]);
  assert.equal(total.operators[0].name, "aten::mul [8, 1024, 3072], [8, 1024, 3072]");
  assert.match(stdout, /other parts\n\+0\.739 ms +in all/);
  assert.match(read(cwd, "out.html"), /What each kernel adds to GPU time/);

  Deno.writeFileSync(`${cwd}/cut.json.gz`, Deno.readFileSync(traces[0]).subarray(0, 99_999));
  const cut = await runScript("compare", ["cut.json.gz", traces[1]], { cwd });
  assert.deepEqual([cut.code, /cut\.json\.gz: .*cut short/.test(cut.stderr)], [2, true]);
});

Deno.test("PyTorch's table gives its total, and only its kernels as parts", async () => {
  const [{ cases, warnings }] = await parseResults(read(fixture("profiles", "profiler_table.txt")), "table");
  const [total, ...kernels] = withPartsAsCases(cases);
  assert.equal(total.observations[0].samples[0].toFixed(3), "18.027");
  assert.deepEqual(kernels.map(({ name, calls }) => [name.slice(0, 5), calls]), [["nvjet", 38], ["cudnn", 12]]);
  assert.match(warnings[0], /leaves out kernels with 83%/);
});

test("a kernel outside the gate neither fails its total nor makes up for another, and rules are shown", async (cwd) => {
  const sides = { base: [1000, 500, 10], waits: [1000, 900, 10.6], hides: [1300, 100, 10] };
  for (const [side, times] of Object.entries(sides)) {
    for (let round = 0; round < 6; round++) {
      const rows = ["gemm", "allreduce", "tiny"].map((name, i) => `1,${times[i] * (1000 + round % 3)},64,${name}\n`);
      writeFiles(cwd, { [`${side}/${round}.csv`]: `Start (ns),Duration (ns),GrdX,Name\n${rows.join("")}` });
    }
  }
  const rules = "[{match: ^allreduce, gate: false}, {match: ^tiny, threshold: 10%}]";
  writeFiles(cwd, { "wavekit.yaml": `version: 1\ncases: ${rules}\n` });
  const waits = await runScript("compare", ["base", "waits"], { cwd });
  assert.equal(waits.code, 0, waits.stdout + waits.stderr);
  assert.match(waits.stdout, /^slower +allreduce .*rule \^allreduce: outside the gate$/m);
  assert.match(waits.stdout, / tiny +same; rule \^tiny: threshold 10%/);
  assert.doesNotMatch(waits.stdout + waits.stderr, /matches no case/);
  const hides = await runScript("compare", ["base", "hides"], { cwd });
  assert.equal(hides.code, 1);
  assert.match(hides.stdout, /^SLOWER: hides takes 29\.7% more gated GPU time/);
  const history = ["base", "waits"].flatMap((side) => [0, 1, 2, 3, 4].map((round) => `${side}/${round}.csv`));
  const trend = await runScript("trend", history, { cwd });
  assert.equal(trend.code, 0, trend.stdout + trend.stderr);
  assert.match(trend.stdout, /^NO NEW SLOWDOWN: .* stands in the gate$/m);
  assert.match(trend.stdout, /allreduce .* stands; rule \^allreduce: outside the gate$/m);
});

test("a new kernel in the gate fails it, although the reference has none there", async (cwd) => {
  const header = "Start (ns),Duration (ns),GrdX,Name\n";
  writeFiles(cwd, {
    "wavekit.yaml": "version: 1\ncases: [{match: ^allreduce, gate: false}]\n",
    "old.csv": `${header}1,500000,64,allreduce\n`,
    "new.csv": `${header}1,500000,64,allreduce\n1,900000,64,gemm\n`,
  });
  const { code, stdout } = await runScript("compare", ["old.csv", "new.csv", "--html", "a.html"], { cwd });
  assert.equal(code, 1, stdout);
  assert.match(stdout, /^SLOWER: [^]*^slower +gated GPU time .*new in the gate: gemm$/m);
  assert.equal((await runScript("compare", ["old.csv", "old.csv"], { cwd })).code, 0);
});

test("traces from two models of GPU give no answer, and the terminal names both", async (cwd) => {
  const traceEvents = [{ ph: "X", cat: "kernel", name: "gemm", ts: 0, dur: 100 }];
  const trace = (name) => JSON.stringify({ deviceProperties: [{ name }], traceEvents });
  writeFiles(cwd, { "old.json": trace("A100"), "new.json": trace("H100") });
  const { code, stdout, stderr } = await runScript("compare", ["old.json", "new.json"], { cwd });
  assert.equal(code, 3, stdout);
  assert.match(stdout, /different hardware \(A100 against H100\)/);
  assert.match(stderr, /^Judged by wavekit \S+ GPU: A100, H100\.$/m);
});

Deno.test("an older trace finds its operators by the time of the launch, and no cut of it gives a total", async () => {
  const event = (cat, name, ts, dur, args) => ({ ph: "X", cat, name, pid: 1, tid: 1, ts, dur, args });
  const text = JSON.stringify({
    traceEvents: [
      event("cpu_op", "outer", 0, 100),
      event("cpu_op", "inner", 10, 10, { "Input Dims": [[2, 3], []] }),
      ...[15, 30, 200].flatMap((ts) => [
        event("cuda_runtime", "cudaLaunchKernel", ts, 1, { correlation: ts }),
        event("kernel", "k", 500, 2, { correlation: ts }),
      ]),
    ],
  });
  const [{ cases: [{ observations: [{ parts }] }] }] = await parseResults(text, "trace");
  assert.deepEqual(parts.map(({ operator }) => operator), ["inner [2, 3]", "outer", undefined]);
  for (let end = 1; end < text.length; end += 7) await assert.rejects(parseResults(text.slice(0, end), "t"), UserError);
});

Deno.test("a summary whose percentages show that it has lost rows is refused", async () => {
  const text = read(fixture("inputs", "nsys.csv")).replace(/.*\n$/, "");
  await assert.rejects(parseResults(text, "cut.csv"), /cut\.csv: its rows make up only 98\.4%/);
});

Deno.test("kernels whose records have lost their times give no smaller total, and a stray one does no harm", async () => {
  await assert.rejects(rounds("lost", [["a", 9, 10], ["b", 3, 0]]), /lost: 3 of its launches took no time/);
  assert.deepEqual(await judge([["a", 200, 10]], [["a", 200, 10], ["a", 1, 0]]), ["same", "a: more"]);
});

Deno.test("the items of a list are found wherever the text is split", () => {
  const items = fc.array(fc.dictionary(fc.string(), fc.jsonValue()));
  const property = fc.property(items, fc.integer({ min: 1, max: 9 }), (list, size) => {
    const text = JSON.stringify({ a: 'x\\"[', other: [{}], list, z: [{}] });
    const found = [];
    const reader = new JsonItems(["list"], (_key, item) => found.push(item));
    for (let at = 0; at < text.length; at += size) reader.push(text.slice(at, at + size));
    assert.deepEqual([found, reader.isWhole], [list.map((item) => JSON.stringify(item)), true]);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});
