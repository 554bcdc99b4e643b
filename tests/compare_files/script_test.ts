import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { fixture, read, run, runScript, scriptArgv, test, writeFiles } from "../support/harness.ts";
import { googleJson, hyperfineJson, journalText, originalCsv } from "./inputs.ts";

const compare = (cwd, args, stdin) => runScript("compare", args, { cwd, stdin });

async function judge(cwd, args, stdin) {
  const { code, stdout, stderr } = await compare(cwd, [...args, "--json", "-"], stdin);
  assert.notEqual(code, 2, stderr);
  return { code, stderr, ...JSON.parse(stdout) };
}

const verdictsOf = ({ cases }) => cases.map(({ name, verdict }) => `${name} ${verdict}`);
const PAIR = { "old.json": hyperfineJson({ a: 1, b: 1 }), "new.json": hyperfineJson({ a: 1.2, b: 1 }) };

test("one command writes every format, under the script's own permissions", async (cwd) => {
  writeFiles(cwd, PAIR);
  const formats = ["csv", "docx", "html", "json", "junit", "markdown", "pdf", "svg"];
  const { code, stdout, stderr } = await compare(cwd, [
    "old.json",
    "new.json",
    ...formats.flatMap((name) => [`--${name}`, `r.${name}`]),
  ]);
  assert.equal(code, 1, stderr);
  assert.match(stdout, /^SLOWER: new\.json is slower than old\.json in 1 of 2 cases\n/);
  assert.deepEqual(readdirSync(cwd).filter((name) => name.startsWith("r.")).sort(), formats.map((name) => `r.${name}`));
  assert.deepEqual(readdirSync(`${cwd}/r.svg`).sort(), ["cases.svg", "histogram.svg", "speedups.svg"]);
  const { format, version, verdict, cases: [worst] } = JSON.parse(read(cwd, "r.json"));
  assert.deepEqual([format, version, verdict, worst.speedup.toFixed(3), worst.new.processes], [
    "wavekit-comparison",
    1,
    "slower",
    "0.833",
    10,
  ]);
});

test("three sets, labels, a filter and stdin", async (cwd) => {
  writeFiles(cwd, PAIR);
  const three = await judge(
    cwd,
    ["old.json", "-", "new.json", "-l", "main", "-l", "main"],
    hyperfineJson({ a: 0.5, b: 1 }),
  );
  assert.deepEqual([three.code, three.format, three.verdict], [1, "wavekit-comparisons", "slower"]);
  assert.deepEqual(three.comparisons.map((one) => [one.new.label, one.verdict]), [["main (2)", "faster"], [
    "new.json",
    "slower",
  ]]);
  const filtered = await judge(cwd, ["old.json", "new.json", "--filter", "^b"]);
  assert.deepEqual([filtered.code, verdictsOf(filtered)], [0, ["b same"]]);
});

test("a folder, a list and a pattern make rounds; repetitions in one file do not", async (cwd) => {
  for (const [side, time] of [["old", 10], ["new", 11]]) {
    for (const round of [1, 2, 3, 4]) {
      writeFiles(cwd, {
        [`${side}/${round}.json`]: googleJson(...Array(5).fill({ name: "a", real_time: time + round / 100 })),
      });
    }
  }
  const summary = async (...args) =>
    (await judge(cwd, args)).cases.map((item) => [item.verdict, item.reference.processes, item.new.processes]);
  assert.deepEqual(await summary("old/1.json", "new/1.json"), [["inconclusive", 1, 1]]);
  assert.deepEqual(await summary("old", "new/*.json"), [["slower", 4, 4]]);
  assert.deepEqual(await summary("old/1.json,old/2.json,old/3.json", "new/"), [["slower", 3, 4]]);
});

test("a journal alone compares its sides", async (cwd) => {
  writeFiles(cwd, { "j": journalText({ base: 100, tiled: 120 }, { unit: "TFLOP/s", higherIsBetter: true }) });
  const result = await judge(cwd, ["j"]);
  assert.deepEqual([result.reference.label, result.new.label, result.verdict, result.warnings], [
    "base",
    "tiled",
    "faster",
    [],
  ]);
});

test("the original batch script's CSV and FFT run directories are read", async (cwd) => {
  writeFiles(cwd, { "a.csv": originalCsv(0.5), "b.csv": originalCsv(1.5) });
  const { code, stdout } = await compare(cwd, ["a.csv", "b.csv", "--markdown", "-"]);
  assert.equal(code, 1);
  assert.match(stdout, /^## ▼ Slower[^]*3\.0×.slower\*\* \| fwd [^]*Time by layer/);
  const fft = await judge(cwd, ["ref", "new"].map((name) => fixture("fft/golden", name)));
  assert.deepEqual([fft.code, fft.cases.length, fft.counts.unmatched], [3, 22, 2]);
});

test("two commands that hyperfine timed are a pair, whatever their names", async (cwd) => {
  for (const [name, seconds] of [["a", 0.001], ["b", 0.3]]) {
    assert.equal((await run(["hyperfine", "-N", "-r", 3, "--export-json", name, `sleep ${seconds}`], { cwd })).code, 0);
  }
  const [item] = (await judge(cwd, ["a", "b"])).cases;
  assert.deepEqual([item.name, item.new.processes], ["sleep 0.001", 3]);
  // On a busy machine the note goes on to tell of a process that was held up.
  assert.equal(item.note.split("; ")[0], "against sleep 0.3");
  assert.ok(item.new.value >= 300);
}, { needs: ["hyperfine"] });

test("a mistake is one line and exit status 2, and writes nothing", async (cwd) => {
  const files = {
    ...PAIR,
    "run/t.dat": "# title: t\nx\t1\t1.0\n",
    "empty/notes.md": "",
    "one.json": hyperfineJson({ a: 1 }),
  };
  writeFiles(cwd, files);
  Deno.symlinkSync("old.json", `${cwd}/link`);
  const both = ["old.json", "new.json"];
  await Promise.all([
    [["one.json"], /one\.json is one set of results/],
    [["old.json", "none.json"], /Cannot read none\.json/],
    [["old.json", "none*"], /No file matches none\*/],
    [["old.json", "empty"], /empty holds no results/],
    [["old.json,link", "new.json"], /names link twice/],
    [[...both, "--paired"], /--paired needs several files for each set/],
    [["--paired", "old.json,one.json", "new.json"], /old\.json,one\.json has 2 files and new\.json has 1/],
    [["run", "run", "--value", "cpu_time"], /run has only one figure for each case/],
    [["-", "-"], /Only one set can come from stdin/],
    [[...both, "--filter", "("], /--filter "\(" is no regular expression/],
    [[...both, "--filter", "z"], /matches no case\. The names look like "a"/],
    [[...both, "-l", 1, "-l", 2, "-l", 3], /3 times for 2 sets/],
    [[...both, "--json", "link"], /--json link would overwrite an input/],
    [["run", "run", "--csv", "run/t.dat"], /would overwrite an input/],
    [[...both, "--csv", "r", "--html", "./r"], /is also where --csv goes/],
    [[...both, "--pdf", "r", "--font", "old.json"], /old\.json is not a font/],
    [["old.json", ""], /Cannot read "": the name is empty/],
    [[...both, "--svg", ""], /--svg is empty/],
    [[...both, "--pdf", "-"], /takes only text/],
    [[...both, "--csv", "r", "--html", "no/r.html"], /Cannot write no\/r\.html/],
  ].map(async ([args, message]) => {
    const { code, stdout, stderr } = await compare(cwd, args);
    assert.deepEqual([code, stdout, stderr.trim().split("\n").length], [2, "", 1], stderr);
    assert.match(stderr, message);
  }));
  for (const [name, content] of Object.entries(files)) assert.equal(read(cwd, name), content);
  assert.deepEqual(readdirSync(cwd).sort(), ["empty", "link", "new.json", "old.json", "one.json", "run"]);
});

test("a report does not replace the file behind stdin", async (cwd) => {
  writeFiles(cwd, PAIR);
  const argv = [...scriptArgv("compare"), "-", "new.json", "--json", "old.json"];
  const { code, stderr } = await run(["sh", "-c", '"$@" < old.json', "sh", ...argv], { cwd });
  assert.equal(code, 2);
  assert.match(stderr, /--json old\.json would overwrite an input/);
  assert.equal(read(cwd, "old.json"), PAIR["old.json"]);
});

test("a CSV whose rows are all left out says why", async (cwd) => {
  writeFiles(cwd, { "r.csv": originalCsv(1).replace(/MIOpenDriver[^,]*/, "Total") });
  const { code, stderr } = await compare(cwd, ["r.csv", "r.csv"]);
  assert.equal(code, 2);
  assert.match(stderr, /holds no case\. .*1 row left out \(line 2\): no command can be read there/);
});
