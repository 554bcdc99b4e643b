import assert from "node:assert/strict";
import { join } from "node:path";
import { parseCsv } from "../../lib/core/csv.ts";
import { chartFiles, FORMATS } from "../../lib/report/formats.ts";
import { contentOfPairs } from "../../lib/report/pairs/content.ts";
import { run, test, writeFiles } from "../support/harness.ts";
import {
  caseOf,
  everyVerdict,
  failedCase,
  fftSet,
  HOSTILE,
  hostileResults,
  reportAs,
  resultsOf,
  setOf,
  token,
} from "./samples.ts";

async function output(argv, options) {
  const { code, stdout, stderr } = await run(argv, options);
  assert.equal(code, 0, stderr);
  return stdout;
}

/** The elements of a document as `[name, attributes, text]`, through a strict parser. */
async function parseXml(stdin) {
  const program = "import json, sys, xml.etree.ElementTree as E\n" +
    "print(json.dumps([[e.tag.split('}')[-1], e.attrib, e.text] for e in E.parse(sys.stdin.buffer).iter()]))";
  return JSON.parse(await output(["python3", "-c", program], { stdin }));
}

const named = (elements, wanted) => elements.filter(([name]) => name === wanted);

async function write(folder, format, results, options = {}) {
  writeFiles(folder, { [`report.${format}`]: await reportAs(format, results, options) });
  return join(folder, `report.${format}`);
}

function manyTokens(count) {
  const side = (label, factor) =>
    fftSet(
      label,
      Array.from({ length: count }, (_, i) =>
        caseOf(token(i + 2), i === 7 ? factor : 1, { group: i < 3 ? "few" : "many" })),
    );
  return resultsOf(side("old", 1), side("new", 1.5));
}

test("the PDF's text reads back, its charts are vectors, and a long table repeats its header", async (folder) => {
  const path = await write(folder, "pdf", manyTokens(130));
  const pages = (await output(["pdftotext", "-layout", path, "-"])).split("\f");
  assert.match(pages[0], /▼ Slower\s+new is slower than old in 1 of 130 cases[^]*Worst regressions[^]*Histogram/);
  const withRows = pages.filter((page) => /= same +\d+ b1 single/.test(page));
  assert.ok(withRows.length >= 3);
  for (const page of withRows) assert.match(page, /Verdict +Case +Elements +old +new +Speedup +95% interval +p/);
  assert.equal(pages.join("").match(/= same +\d+ b1 single/g).length, 129);
  assert.match(pages.join(""), /elements \(lengths × batch\), log scale/);
  assert.ok(pages.join("").replace(/\s/g, "").includes(token(9)));
  assert.equal((await output(["pdfimages", "-list", path])).trim().split("\n").length, 2);
}, { needs: ["pdftotext", "pdfimages"] });

test("all of a PDF's text lies inside the margins, however long a name is", async (folder) => {
  const side = (label, time) => setOf(label.repeat(60), [caseOf("w".repeat(9000), time), caseOf("b", 1)]);
  const path = await write(folder, "pdf", resultsOf(side("old", 1), side("new", 2)));
  const boxes = [
    ...(await output(["pdftotext", "-bbox", path, "-"])).matchAll(/xMax="([\d.]+)" yMax="([\d.]+)">(.*?)</g),
  ];
  assert.ok(boxes.length > 200);
  assert.deepEqual(boxes.filter(([, x, y]) => x > 557 || y > 822).map((box) => box[3]), []);
}, { needs: ["pdftotext"] });

test("the DOCX has a picture for each tag, and real tables", async (folder) => {
  const path = await write(folder, "docx", manyTokens(20));
  const elements = await parseXml(await output(["unzip", "-p", path, "word/document.xml"]));
  const texts = named(elements, "t").map(([, , text]) => text);
  assert.deepEqual(texts.slice(0, 3), ["rocFFT benchmarks", "Performance report: old, new", "▼ Slower"]);
  assert.equal(texts.filter((text) => text === "= same").length, 1 + 19);
  assert.ok(texts.includes(token(9)));
  assert.equal(named(elements, "drawing").length, 1 + 2);
  assert.ok(named(elements, "tblHeader").length >= 4);
  assert.equal((await output(["unzip", "-Z1", path])).match(/\.png$/gm).length, 3);
}, { needs: ["unzip", "python3"] });

test("users' text stays text in the PDF, the DOCX, SVG and JUnit", async (folder) => {
  const results = hostileResults();
  assert.ok((await output(["pdftotext", await write(folder, "pdf", results), "-"])).includes(`tag ${HOSTILE}`));
  const word = await parseXml(await output(["unzip", "-p", await write(folder, "docx", results), "word/document.xml"]));
  assert.ok(named(word, "t").some(([, , text]) => text === `tag ${HOSTILE}`));
  const [, svg] = [...await chartFiles(contentOfPairs(results))].find(([name]) => name.startsWith("tag"));
  assert.ok(named(await parseXml(svg), "text").some(([, , text]) => text.startsWith(`name ${HOSTILE}`)));
  const junit = await parseXml(await reportAs("junit", results));
  assert.equal(named(junit, "testsuite")[0][1].name, `b ${HOSTILE} against a ${HOSTILE}`);
}, { needs: ["pdftotext", "unzip", "python3"] });

test("letters that the font lacks get a warning, unless --font has them", async (folder) => {
  const results = resultsOf(setOf("old", [caseOf("𝐀 漢", 1)]));
  const warnings = [];
  const warn = (text) => warnings.push(text);
  const font = {
    file: "math.ttf",
    bytes: Deno.readFileSync(new URL(import.meta.resolve("npm:dejavu-fonts-ttf@2.37.3/ttf/DejaVuMathTeXGyre.ttf"))),
  };
  await reportAs("docx", results, { warn });
  const path = await write(folder, "pdf", results, { warn, font });
  assert.deepEqual(warnings.map((text) => text.split(", so")[0]), ["The font lacks 𝐀, 漢", "The font lacks 漢"]);
  assert.match(await output(["pdftotext", path, "-"]), /𝐀/u);
  await assert.rejects(
    reportAs("pdf", results, { font: { file: "a.txt", bytes: new Uint8Array(99) } }),
    /a\.txt: this is not a font/,
  );
}, { needs: ["pdftotext"] });

test("JUnit fails what the exit status fails, and never passes an empty comparison", async () => {
  const elements = await parseXml(await reportAs("junit", everyVerdict()));
  const outcomes = elements.flatMap(([name, attributes], i) =>
    name === "testcase" ? [[attributes.name, elements[i + 1][0]]] : []
  );
  assert.deepEqual(Object.fromEntries(outcomes), {
    slows: "failure",
    breaks: "failure",
    "too big": "skipped",
    gone: "error",
    hardware: "error",
    gains: "system-out",
    stays: "system-out",
    noisy: "system-out",
  });
  assert.deepEqual(elements[1][1], { name: "new against old", tests: "8", failures: "2", errors: "2", skipped: "1" });
  const empty = await parseXml(
    await reportAs("junit", resultsOf(setOf("a", [failedCase("x")]), setOf("b", [failedCase("x")]))),
  );
  assert.match(named(empty, "error")[0][1].message, /NOTHING TO COMPARE/);
}, { needs: ["python3"] });

Deno.test("CSV has every case, and keeps a formula text", async () => {
  const text = await reportAs("csv", hostileResults());
  const [header, ...rows] = parseCsv(text, "report.csv", ",").map(({ cells }) => cells);
  const column = (name) => rows.map((row) => row[header.indexOf(name)]);
  assert.deepEqual(column("verdict"), ["slower", "same", "failed"]);
  assert.equal(Number(column("speedup")[0]).toFixed(2), "0.67");
  assert.deepEqual([column("name")[1], column("new")[0]], ["=1+1", `b ${HOSTILE}`]);
  assert.match(text, /^'=1\+1,/m);
});

Deno.test("Markdown escapes users' text, and calls nobody", async () => {
  const side = (time) => setOf(`v${time}`, [caseOf("a|b <b> *c* `d` [e](f) \\ @all #12 :x:", time)]);
  const text = await reportAs("markdown", resultsOf(side(1), side(2)));
  assert.match(text, /^## ▼ Slower\n\nv2 is slower than v1 in 1 of 1 case\. It is 2\.0× slower\.\n/);
  assert.ok(text.includes("| a\\|b &lt;b&gt; \\*c\\* \\`d\\` \\[e\\](f) \\\\ @<!---->all #<!---->12 \\:x: |"), text);
});

Deno.test("Markdown fits a pull-request comment, and counts what it leaves out", async () => {
  const text = await reportAs("markdown", manyTokens(1500));
  assert.ok(new TextEncoder().encode(text).length <= 60_000);
  const [, folded] = text.split("<details>");
  const shown = folded.match(/b1 single/g).length;
  assert.match(folded, new RegExp(`--: \\|\\n\\| \\*\\*▼[^]*\\n${1500 - shown} more did not fit[^]*</details>\\n$`));
});

Deno.test("every format shows empty, all-failed and one-case results", async () => {
  for (const cases of [[], [failedCase("x")], [caseOf("x", 1)]]) {
    const results = resultsOf(setOf("a", cases), setOf("b", cases));
    for (const format of Object.keys(FORMATS)) {
      const content = await reportAs(format, results);
      if (typeof content !== "string") assert.match(String.fromCharCode(...content.slice(0, 4)), /^(%PDF|PK)/, format);
      else assert.doesNotMatch(content.split("<script")[0], /NaN|undefined|Infinity/, format);
    }
  }
});
