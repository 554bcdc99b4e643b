import assert from "node:assert/strict";
import { parseCsv } from "../../lib/core/csv.ts";
import { read, run, runScript, test, writeFiles } from "../support/harness.ts";

const FILES = { junit: "r.xml", csv: "r.csv", markdown: "r.md", html: "r.html", pdf: "r.pdf", docx: "r.docx" };
const EVERY_FORMAT = Object.entries(FILES).flatMap(([format, file]) => [`--${format}`, file]);
const NEEDS = { needs: ["git", "pdftotext", "unzip"] };

/** Each test of the JUnit file, as `name outcome`. */
const testsIn = (cwd) =>
  [...read(cwd, "r.xml").matchAll(/<testcase [^>]*\bname="([^"]*)"><([\w-]+)/g)]
    .map(([, name, tag]) => `${name} ${tag === "system-out" ? "passed" : tag}`);

async function assertEveryReportSays(cwd, pattern) {
  const pdf = await run(["pdftotext", "r.pdf", "-"], { cwd });
  const docx = await run(["unzip", "-p", "r.docx", "word/document.xml"], { cwd });
  for (const text of [read(cwd, "r.md"), read(cwd, "r.html"), pdf.stdout, docx.stdout]) assert.match(text, pattern);
}

test("a sweep writes every format, and its JUnit fails just what gives the status", async (cwd) => {
  writeFiles(cwd, { "bench": '#!/bin/sh\n[ $1 = 3 ] && exit 9\necho "time: $1.000"\n' });
  const args = ["--param", "T=1,2,3", "./bench {T}", "--metric", "time:", "--unit", "ms", ...EVERY_FORMAT];
  assert.equal((await runScript("versus", args, { cwd })).code, 1);
  assert.deepEqual(testsIn(cwd), ["time passed", "T=1 passed", "T=2 passed", "T=3 failure"]);
  await assertEveryReportSays(cwd, /T=1, 2\.000 times as fast/);
}, NEEDS);

test("trend writes every format", async (cwd) => {
  const nights = [10, 10.1, 9.9, 10, 10.1, 13, 13.1, 13].map((time, night) => {
    writeFiles(cwd, { [`n${night}.csv`]: `case,value,unit\n=slows,${time},ms\nstays,${5 + night % 2 / 100},ms\n` });
    return `n${night}.csv`;
  });
  assert.equal((await runScript("trend", [...nights, ...EVERY_FORMAT], { cwd })).code, 1);
  assert.deepEqual(testsIn(cwd), ["=slows failure", "stays passed"]);
  const [titles, change, ...others] = parseCsv(read(cwd, "r.csv"), "r.csv", ",").map(({ cells }) => cells);
  const row = Object.fromEntries(titles.map((title, i) => [title, change[i]]));
  assert.deepEqual([row.name, row.set, row.outcome, row.alarm, others], ["=slows", "n5.csv", "stands", "1", []]);
  await assertEveryReportSays(cwd, /n5\.csv: 1 case slower/);
}, NEEDS);

test("bisect writes every format, whether or not it finds a commit", async (cwd) => {
  const git = (...args) => run(["git", "-c", "user.name=t", "-c", "user.email=t@example.com", ...args], { cwd });
  await git("init", "-q");
  for (const [step, time] of [1, 1, 1, 3, 3].entries()) {
    writeFiles(cwd, { bench: `#!/bin/sh\necho "time: ${time}.00$((WAVEKIT_ROUND % 3))" # ${step}\n` });
    await git("add", "bench");
    await git("commit", "-qm", `step <${step}>`);
  }
  const args = ["--bench", "./bench", "--metric", "time:", "--unit", "ms", ...EVERY_FORMAT];
  assert.equal((await runScript("bisect", ["HEAD~4", "HEAD", ...args], { cwd })).code, 0);
  assert.match(testsIn(cwd).join(), /^\w{40}\.\.\w{40} passed$/);
  assert.match(read(cwd, "r.csv"), /^\w{40},step <3>,bad,\d+,/m);
  await assertEveryReportSays(cwd, /FOUND[^]*step (<|&lt;)3/);

  assert.equal((await runScript("bisect", ["HEAD~4", "HEAD~2", ...args], { cwd })).code, 1);
  assert.match(testsIn(cwd).join(), / failure$/);
  await assertEveryReportSays(cwd, /The ends are alike in speed/);
}, NEEDS);
