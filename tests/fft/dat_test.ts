import assert from "node:assert/strict";
import { decodeText } from "../../lib/core/encoding.ts";
import { formatDat, parseDat } from "../../lib/fft/results/dat.ts";
import { savedForms } from "../support/harness.ts";
import { fc, forAll, survivesDamage } from "../support/property.ts";

const CLEAN = '# title: tag.1\n# caption: a: "b"\none\t3\t0.5\t1.25\t2.0\ntwo\t2\t1.5e-05\t1.234\n';
const EXPECTED = {
  meta: { title: "tag.1", caption: 'a: "b"' },
  rows: [{ token: "one", timesMs: [0.5, 1.25, 2] }, { token: "two", timesMs: [1.5e-5, 1.234] }],
  warnings: [],
};
const decimalCommas = (text) => text.replace(/(\d)\.(\d)/g, "$1,$2");

Deno.test("a .dat file reads alike however it was saved", () => {
  const quotedCells = (text, separator) =>
    text.replace(/[^\t\n]+/g, (cell) => `"${cell.replaceAll('"', '""')}"`).replaceAll("\t", separator);
  const forms = {
    ...Object.fromEntries(Object.entries(savedForms(CLEAN)).map(([name, bytes]) => [name, decodeText(bytes)])),
    "blank lines": CLEAN.replaceAll("\n", "\n\n \n\t\t\n"),
    "title row": "Results of 3 May\n\n" + CLEAN,
    "title row under the comments": CLEAN.replace("one", "Results of 2024\n\none"),
    "empty first column": CLEAN.replace(/^(?=.)/gm, "\t"),
    "header": CLEAN.replace("one", "Token\tcount\ttimes\none"),
    "commas": CLEAN.replaceAll("\t", ","),
    "blanks": CLEAN.replaceAll("\t", "  "),
    "padded rows": CLEAN.replaceAll("\t", ";").replaceAll("\n", ";;\n"),
    "decimal commas": decimalCommas(CLEAN).replaceAll("\t", ";"),
    "quoted": quotedCells(CLEAN, "\t"),
    "quoted decimal commas": quotedCells(decimalCommas(CLEAN), ","),
    "capitals": CLEAN.replace("title", "Title").replace("e-05", "E-05"),
  };
  assert.equal(formatDat(EXPECTED), CLEAN);
  for (const [name, text] of Object.entries(forms)) assert.deepEqual(parseDat(text, "f"), EXPECTED, name);
});

Deno.test("damage is named with its file and line", () => {
  const faults = {
    "one\t1\t1.0\n": /f\.dat:1: the file has no title/,
    "# title: t\none\t2\t1.0\tfast\n": /f\.dat:2: "fast" is not a time/,
    "# title: t\none\t?\t1.5\ntwo\t1\t1.5\n": /f\.dat:2: expected a token/,
    "# title: t\nreal_forward_len_8\ntwo\t1\t1.5\n": /f\.dat:2: expected a token/,
    "# title: t\none\t1\tnan\n": /f\.dat:2: "nan" is not a time/,
    "# title: t\none\t1\t-1.0\n": /f\.dat:2: "-1.0" is not a time/,
    "# title: t\none\t3\t0.0\t0.0\t1.0\n": /f\.dat:2: the median time is 0/,
    "# title: t\none\t1\t1.0\ntwo\t20\t1.0\t1.": /f\.dat:3: the row is cut short/,
    "# title: t\none\t1\t1.0\ntw": /f\.dat:3: expected a token/,
    "# title: t\none\t2\t1,234\t1,250\n": /f\.dat:2: "1,234".*thousands separator/,
    "# title: t\none,2,1,25,1,5\n": /f\.dat:2: .*decimal commas/,
  };
  for (const [text, message] of Object.entries(faults)) assert.throws(() => parseDat(text, "f.dat"), message);
});

Deno.test("a wrong count is passed over as the original does, with a warning", () => {
  const { rows, warnings } = parseDat("# title: t\none\t20\t1.0\t2.0\n", "f");
  assert.deepEqual(rows[0].timesMs, [1, 2]);
  assert.match(warnings[0], /count differs .*line 2/);
});

Deno.test("times survive writing and reading, and damage never crashes the reader", () => {
  forAll(fc.array(fc.double({ min: 1e-12, max: 1e20, noNaN: true }), { minLength: 1 }), (timesMs) => {
    const rows = [{ token: "a, b; c", timesMs }];
    assert.deepEqual(parseDat(formatDat({ meta: { title: "t" }, rows }), "f").rows, rows);
  });
  survivesDamage(CLEAN, (text) => parseDat(text, "f"), ({ rows }) => {
    assert.ok(rows.every(({ timesMs }) => timesMs.length > 0 && timesMs.every((time) => time >= 0 && time < Infinity)));
  });
});
