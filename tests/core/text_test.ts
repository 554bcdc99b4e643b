import assert from "node:assert/strict";
import { formatCsv, parseCsv } from "../../lib/core/csv.ts";
import { decodeText } from "../../lib/core/encoding.ts";
import { parseJson } from "../../lib/core/json.ts";
import { formatPythonFloat, parseNumber } from "../../lib/core/numbers.ts";
import { formatTable } from "../../lib/core/table.ts";
import { numberedNames, patternOfNames, printable, safeFileName, splitLines } from "../../lib/core/text.ts";
import { formatMs } from "../../lib/core/units.ts";
import { joinWords, splitWords } from "../../lib/core/words.ts";
import { parseYaml } from "../../lib/core/yaml.ts";
import { savedForms } from "../support/harness.ts";
import { fc, forAll, survivesDamage } from "../support/property.ts";

Deno.test("text reads alike however it was saved", () => {
  const forms = savedForms("first µ\nsecond\n");
  for (const bytes of Object.values(forms)) assert.deepEqual(splitLines(decodeText(bytes)), ["first µ", "second"]);
});

Deno.test("only a BOM makes a file UTF-16, and bytes that are not valid become U+FFFD", () => {
  const decoded = (...bytes) => decodeText(Uint8Array.from(bytes));
  assert.equal(decoded(0xff, 0xfe, 0xe9, 0x77, 0x3d, 0xd8, 0x80, 0xde), "矩🚀");
  assert.equal(decoded(0xfe, 0xff, 0x77, 0xe9, 0xd8, 0x3d, 0xde, 0x80), "矩🚀");
  assert.equal(decoded(0x61, 0, 0x62, 0), "a\0b\0");
  assert.equal(decoded(0x61, 0xb5), "a\ufffd");
  assert.equal(decoded(0xff, 0xfe, 0x61, 0, 0x62), "a\ufffd");
  assert.equal(decoded(0xef, 0xbb, 0xbf), "");
});

Deno.test("floats are written as Python writes them, and read back", () => {
  const expected = ["2.0", "0.0001", "1.87e-09", "9.9e-05", "1e+16", "1e-100", "123456.5", "0.0", "-0.5"];
  assert.deepEqual(expected.map(Number).map(formatPythonFloat), expected);
  assert.equal(formatPythonFloat(NaN), "nan");
  forAll(
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    (value) => parseNumber(formatPythonFloat(value)) === value,
  );
});

Deno.test("parseNumber takes nothing that only looks like a number", () => {
  for (const text of ["", " ", "0x10", "1,5", "Infinity", "1e999", "1.5ms", "1_000"]) {
    assert.equal(parseNumber(text), undefined);
  }
});

Deno.test("times get the unit that suits them", () => {
  assert.deepEqual([0.0456641, 1250, 2, 0.0000123].map(formatMs), ["45.66 µs", "1.250 s", "2.000 ms", "12.30 ns"]);
});

Deno.test("users' text cannot steer a terminal or leave a folder", () => {
  assert.equal(printable("a\x1b[2Jb\r\nc"), "a\ufffd[2Jb c");
  forAll(fc.stringMatching(/^[./\\a ~-]*$/), (text) => /^[^./-][^/]*$/.test(safeFileName(text)));
});

Deno.test("quoted words split back into themselves", () => {
  forAll(fc.array(fc.string({ minLength: 1 })), (words) => assert.deepEqual(splitWords(joinWords(words)), words));
  assert.throws(() => splitWords("bench 'open"), /quote/);
});

Deno.test("a CSV cell stays text in a spreadsheet, and reads back unchanged", () => {
  assert.equal(formatCsv([["=1+1", "-n 8", "@a", "+b", -1.5, undefined]]), "'=1+1,'-n 8,'@a,'+b,-1.5,\r\n");
  forAll(fc.array(fc.stringMatching(/^['=@a,"; \n-]*$/), { maxLength: 4 }), (cells) => {
    assert.deepEqual(parseCsv(formatCsv([["x", ...cells]]), "f", ",")[0].cells, ["x", ...cells]);
  });
  assert.throws(() => parseCsv('a,b\n"c,d\ne,f\n', "f.csv", ","), /f\.csv:2: a quote is never closed/);
});

Deno.test("a fault in JSON is named with its line and column", () => {
  const faults = [
    ['{\n"a": 1,\n"b": oops\n}', 3, "invalid symbol at column 6"],
    ['{\r\n"a": 1\r\n  "b": 2\r\n}', 3, "comma expected at column 3"],
    ['{\n"a": [1,\n2\n\n', 3, "close bracket expected at column 2"],
    ['{"a": 1,}', 1, "property name expected at column 9"],
    ['{\n// why\n"a": 1}', 2, "invalid comment token at column 1"],
    ['[1,\n "ab', 2, "unexpected end of string at column 2"],
  ];
  for (const [text, line, fault] of faults) {
    assert.throws(
      () => parseJson(text, "f"),
      ({ message }) => message.startsWith(`f:${line}: not valid JSON (${fault})`),
    );
  }
});

Deno.test("whatever JSON is refused, the error has a place", () => {
  forAll(fc.stringMatching(/^\[[\[\]{}",:01e.\\ \t\n/u-]*$/), (text) => {
    try {
      parseJson(text, "f");
    } catch (error) {
      assert.match(error.message, /^f:\d+: not valid JSON \(.* at column \d+\)/);
    }
  });
});

Deno.test("damaged JSON and YAML are refused with a message", () => {
  assert.throws(() => parseJson("[".repeat(1e6), "f"), /nested deeper/);
  assert.throws(() => parseYaml("a: 1\nb: [1\nc: 2\n", "f"), /f:3: not valid YAML/);
  assert.throws(() => parseYaml("[".repeat(1e5), "f"), /not valid YAML/);
  survivesDamage('{"a": [1, 2.5, {"b": "c\\"d"}],\n "e": null}', (text) => parseJson(text, "f"));
  survivesDamage("a: &x\n  - 1\n  - {b: c}\nd: *x\n", (text) => parseYaml(text, "f"));
});

Deno.test("printable joins lines with one blank, and gets through a million blanks", () => {
  assert.equal(printable("a \t\r\n  b\tc  d\n"), "a b c  d ");
  const wide = `a${" ".repeat(1e6)}b`;
  assert.equal(printable(wide), wide);
});

Deno.test("one very long cell does not widen the other rows of a table", () => {
  const long = "x".repeat(200);
  const lines = formatTable([{ title: "case" }, { title: "n" }], [["gemm/1", "1"], [long, "2"]]);
  assert.deepEqual(lines, ["case    n", "gemm/1  1", `${long}  2`]);
});

Deno.test("CJK names, emoji and accents line up in a table", () => {
  const rows = [["矩阵乘法", "1 µs"], ["🚀 fft", "22 µs"], ["👩‍💻", "失敗"], ["cafe\u0301", "4 µs"], ["gemm", "5 µs"]];
  assert.deepEqual(formatTable([{ title: "case" }, { title: "時間", align: "right" }], rows), [
    "case       時間",
    "矩阵乘法   1 µs",
    "🚀 fft    22 µs",
    "👩‍💻         失敗",
    "cafe\u0301       4 µs",
    "gemm       5 µs",
  ]);
});

Deno.test("equal names are numbered, and never take a name that another has", () => {
  assert.deepEqual(numberedNames(["a", "b", "a", "a"]), ["a", "b", "a (2)", "a (3)"]);
  assert.deepEqual(numberedNames(["a", "a", "a (2)"]), ["a", "a (3)", "a (2)"]);
});

Deno.test("a pattern of names matches those names and no others", () => {
  const names = ["gemm<f16>/(8|16)", "a.b*", "[x]\\"];
  const pattern = new RegExp(patternOfNames(names));
  assert.deepEqual([...names, "gemm<f16>/8", "axb", "a.b*c"].filter((name) => pattern.test(name)), names);
});
