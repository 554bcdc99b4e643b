import assert from "node:assert/strict";
import { UserError } from "../../../lib/core/errors.ts";
import { decodeText } from "../../../lib/core/encoding.ts";
import { parseResults } from "../../../lib/results/mod.ts";
import { FORMAT_NAMES } from "../../../lib/results/format_names.ts";
import { median } from "../../../lib/stats/mod.ts";
import { savedForms } from "../../support/harness.ts";
import { damaged, fc } from "../../support/property.ts";
import { figureOf, figuresOf, lines, reading, sample } from "./support.ts";
import { withPartsAsCases } from "../../../lib/core/parts.ts";

const EXPECTED = sample("expected.tsv").trimEnd().split("\n").slice(1).map((line) => line.split("\t"));
const FILES = [...new Set(EXPECTED.map(([file]) => file))];

/** The reading, or undefined after a clear error. */
async function attempt(text, options) {
  try {
    return await reading(text, options);
  } catch (error) {
    assert.ok(error instanceof UserError, error.stack);
  }
}

Deno.test("each program's output gives the right figures, units and failures", async () => {
  for (const [file, key, value, unit, higher, status] of EXPECTED) {
    const [{ cases }] = await parseResults(sample(file), file);
    const fits = ({ name, observations: [observation], failures: [failure], ...item }) =>
      name.includes(key) && item.unit === unit && item.higherIsBetter === (higher === "1") &&
      (failure?.status ?? "ok") === status && (failure || Math.abs(median(observation.samples) / value - 1) < 1e-6);
    assert.ok(withPartsAsCases(cases).some(fits), `${file} ${key}`);
  }
});

Deno.test("other text around the results, and the way they were saved, change nothing", async () => {
  const before = lines("[info] starting", 'config: {"tile": 64}', 'a "stray quote, and commas, too');
  for (const file of FILES) {
    const clean = await reading(sample(file));
    const forms = Object.values(savedForms(sample(file))).map(decodeText);
    for (const text of [...forms, `${before}${sample(file)}\nall done\n`]) {
      const [set] = await parseResults(text, "out");
      assert.deepEqual(set.cases, clean.cases, file);
    }
    assert.deepEqual(clean.warnings, [], file);
  }
});

Deno.test("--format reads its own format, and refuses every other", async () => {
  const seen = new Set(["table", "hyperfine", "torch-profiler"]);
  for (const file of FILES) {
    const clean = await reading(sample(file));
    seen.add(clean.format);
    assert.deepEqual(await reading(sample(file), { format: clean.format }), clean);
    for (const format of FORMAT_NAMES.filter((name) => name !== clean.format)) {
      assert.equal(await attempt(sample(file), { format }), undefined, `${file} as ${format}`);
    }
  }
  assert.deepEqual(seen, new Set(FORMAT_NAMES));
  await assert.rejects(reading("", { format: "nvbench" }), /out: it is empty/);
  await assert.rejects(reading("", { format: "excel" }), /No format is called "excel"/);
});

Deno.test("ordinary output is in no format", async () => {
  for (
    const text of [
      "",
      "Total Time: 3.5 s, done\n",
      lines("x,y", "1,2.5"),
      lines("in that case, value matters", "0 errors"),
      '{"results": [1, 2], "name": "a", "value": 3}',
      '{"temperature": {"value": 40, "unit": "C"}}\n',
    ]
  ) assert.equal(await reading(text), undefined, text);
});

Deno.test("output that is cut short anywhere never gives a wrong figure", async () => {
  for (const file of FILES) {
    const text = sample(file);
    const right = new Set(Object.values(figuresOf(await reading(text))));
    for (let end = 0; end < text.length; end += Math.ceil(text.length / 400)) {
      const cut = text.slice(0, end);
      for (const item of (await attempt(cut))?.cases ?? []) {
        // A profile that ends with a whole row may be that of a shorter program.
        if (item.name === "GPU time" && (file.startsWith("ncu") || /\n\s*$/.test(cut))) continue;
        assert.ok(right.has(figureOf(item)), `${file} cut at ${end}: ${item.name} is ${figureOf(item)}`);
      }
    }
  }
});

Deno.test("damaged output gives positive figures under distinct names, or a clear error", async () => {
  for (const file of FILES) {
    const property = fc.asyncProperty(damaged(sample(file)), async (text) => {
      const { cases = [] } = await attempt(text) ?? {};
      assert.equal(new Set(cases.map(({ name }) => name)).size, cases.length);
      for (const { observations, failures } of cases) {
        assert.equal(observations.length + failures.length, 1);
        for (const { samples } of observations) {
          assert.ok(samples.length && samples.every((x) => x > 0 && x < Infinity));
        }
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 100 });
  }
});
