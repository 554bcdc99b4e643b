import assert from "node:assert/strict";
import { globMatcher } from "../../lib/build/paths.ts";
import { planRebuild } from "../../lib/build/project/changes.ts";
import { compareAll } from "../../lib/compare/compare.ts";
import { tune } from "../../lib/compare/tuning.ts";
import { decodeText } from "../../lib/core/encoding.ts";
import { seededRandom } from "../../lib/core/random.ts";
import { defineMetric, readMetric } from "../../lib/results/metric.ts";
import { settle } from "../../lib/swap/choices.ts";
import { nameFault, suffixIn, withSuffix } from "../../lib/swap/names.ts";
import { readRun } from "../../lib/swap/runs.ts";
import { read, ROOT, savedForms, test, writeFiles } from "../support/harness.ts";
import { fc, forAll, survivesDamage } from "../support/property.ts";
import { parseChoices } from "./choices.ts";

const YAML = read(ROOT, "examples/matmul/kernel_swap.yaml");

Deno.test("the YAML file reads alike however it was saved, and damage gives a clear error", () => {
  const clean = parseChoices(YAML, "f");
  assert.equal(settle(clean).binary, "build/matmul_{suffix}");
  for (const bytes of Object.values(savedForms(YAML))) assert.deepEqual(parseChoices(decodeText(bytes), "f"), clean);
  assert.deepEqual(parseChoices("Higher-Is-Better: yes\nlink: data\n", "f"), { higherIsBetter: true, link: ["data"] });
  assert.deepEqual(parseChoices(YAML.replaceAll(" ", "\u00a0"), "f"), clean);
  survivesDamage(YAML, (text) => settle(parseChoices(text, "f")));
});

Deno.test("a wrong setting is named, with its line", () => {
  const refuses = (text, message) => assert.throws(() => settle(parseChoices(text, "f")), message);
  refuses("build: make\nartefact: x\n", /f:2: unknown setting "artefact"/);
  refuses("bench: {artifact}\n", /f:1: bench is not text.*in quotes/);
  refuses("version: 2\n", /newer wavekit/);
  refuses("version: [1]\n", /newer wavekit/);
  refuses("in_place: [true]\n", /in_place is no switch/);
  refuses("artifact: ../x\n", /not in the project/);
  refuses("binary: build/x\n", /Every variant's binary would be/);
  refuses("binary: kernels/x_{suffix}\n", /would be written to kernels/);
  refuses("build: make > log\n", /no shell runs it/);
});

Deno.test("a name that is accepted is one plain word, and can be read back from a path", () => {
  forAll(fc.string({ unit: fc.constantFrom(..."ab1_.+-/ $=%é") }), (name) => {
    if (nameFault(name)) return;
    assert.doesNotMatch(name, /^[-.]|[/ $=%]/);
    for (const template of ["k_{suffix}", "{suffix}/x_{suffix}.bin"]) {
      assert.equal(suffixIn(withSuffix(template, name), template), name);
    }
  });
  assert.equal(suffixIn("build/test_gpt2_a/x", "build/test_gpt2_{suffix}"), undefined);
});

Deno.test("a pattern reaches into folders only where it says so", () => {
  const fitting = (pattern, options) => ["k.h", "d/k.h", "kxh", "d"].filter(globMatcher([pattern], options));
  assert.deepEqual(fitting("*.h"), ["k.h"]);
  assert.deepEqual(fitting("**/*.h"), ["k.h", "d/k.h"]);
  assert.deepEqual(fitting("?.h", { anywhere: true }), ["k.h", "d/k.h"]);
  assert.deepEqual(fitting("/k.h", { anywhere: true }), ["k.h"]);
  assert.deepEqual(fitting("d/"), ["d"]);
  assert.deepEqual(fitting("**.h"), ["k.h", "d/k.h"]);
  assert.deepEqual(fitting("d/**"), ["d/k.h"]);
});

function figure(pattern, stdout, { unit = "", ...more } = {}) {
  const result = { code: 0, timedOut: false, stdout, stderr: "", wallMs: 1, ...more };
  const [{ samples, cause }] = readMetric(result, defineMetric(pattern, unit).metric);
  return cause ?? samples;
}

Deno.test("a metric is the whole number or a failure, never part of one", () => {
  assert.deepEqual(figure("time:", "n 4\r\ntime: 2.5 ms\r\n\x1b[1mtime:\x1b[0m .5\n", { unit: "ms" }), [2.5, 0.5]);
  assert.deepEqual(figure("([\\d.]+) ms", "took 1.5e-05 ms"), [1.5e-5]);
  assert.deepEqual(figure("t=(\\d+)", "t=12.75 t=1e3."), [12.75, 1000]);
  assert.deepEqual(figure("rate", "rate 1,234.5\nrate 0,25"), [1234.5, 0.25]);
  assert.deepEqual(figure("^\\d+,([\\d.]+),", "4096,12.5,7"), [12.5]);
  assert.deepEqual(figure("time", "time (fp32, run2): 7"), [7]);
  assert.deepEqual(figure("t ", "", { stderr: "t 1500", unit: "us" }), [1.5]);
  assert.equal(figure("rate", "rate 1,234"), "bad_metric");
  assert.equal(figure("rate", "rate nan after 3 tries"), "bad_metric");
  assert.equal(figure("rate: (\\S+)", "rate: n/a"), "bad_metric");
  assert.equal(figure("rate", "nothing 3"), "no_metric");
  forAll(
    fc.double({ min: 1e-12, max: 1e25, noNaN: true }),
    fc.constantFrom("x:", "([\\d.]+) ms", "x: (\\d)"),
    (value, pattern) => {
      assert.deepEqual(figure(pattern, `x: ${value} ms`), [value]);
    },
  );
});

Deno.test("a change reaches all that includes it, and one of unknown effect starts the build afresh", () => {
  const texts = new Map(Object.entries({
    "Makefile": "cc -include forced.h; ./gen table.txt",
    "a.cu": '#include "mid.h"\n#include "forced.h"',
    "mid.h": "  # include <k/k.cuh>",
    "b.cu": "",
  }));
  const plan = (path, cameOrWent = false, all = texts) => planRebuild([{ path, cameOrWent }], all);
  assert.deepEqual(plan("k/k.cuh"), { touch: ["k/k.cuh", "mid.h", "a.cu"] });
  assert.deepEqual(plan("b.cu"), { touch: ["b.cu"] });
  assert.deepEqual(plan("b.cu", false, new Map([["c.cu", "#include CHOSEN"]])), { touch: ["b.cu", "c.cu"] });
  assert.deepEqual(plan("README.md", true), { touch: [] });
  for (const path of ["Makefile", "table.txt", "unseen.h", "forced.h"]) {
    assert.deepEqual(plan(path), { afreshFor: path });
  }
  assert.deepEqual(plan("k/k.cuh", true), { afreshFor: "k/k.cuh" });
});

Deno.test("among six equal variants, a change or a winner is called in at most about one ranking of twenty", () => {
  const random = seededRandom("equal variants");
  const noisy = () => 10 + random() + random() + random();
  const set = (label) => {
    const observations = Array.from({ length: 10 }, (_, round) => ({ samples: [noisy()], run: "r", round }));
    return { label, source: label, kind: "other", unit: "ms", cases: [{ name: "c", observations, failures: [] }] };
  };
  const sides = [..."abcdef"].map((name) => ({ name, values: {} }));
  const runs = Array.from({ length: 400 }, () => sides.map(({ name }) => set(name)));
  const called = runs.filter(([first, ...others]) =>
    compareAll(first, others).some(({ overall }) => /faster|slower/.test(overall))
  );
  assert.ok(called.length <= 30, `${called.length} of 400`);
  const won = runs.filter((sets) => tune(sets, { sides, cases: [], compare: {} }).cases[0].win.tied.length < 5);
  assert.ok(won.length <= 30, `${won.length} of 400`);
});

test("a run's record of version 1 is read, and damage to it gives a clear error", (root) => {
  const record = `{"format": "kernel_swap-run", "version": 1, "suffix": "a", "createdAt": "2026-01-02T03:04:05.000Z",
    "artifact": "build/test_gpt2_a", "hash": "00", "sources": "11", "libraries": [],
    "jobs": [{"kind": "test", "name": "test-a-1", "job": {"id": "7", "name": "test-a-1"}, "ended": "COMPLETED"}]}`;
  const parse = (text) => {
    writeFiles(root, { ".kernel_swap/runs/r/run.json": text });
    return readRun(root, "r").record;
  };
  assert.equal(parse(record).jobs[0].job.id, "7");
  survivesDamage(record, parse, ({ suffix, jobs }) => assert.ok(typeof suffix === "string" && Array.isArray(jobs)));
});
