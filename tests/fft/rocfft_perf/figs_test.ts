import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { token } from "../../report/samples.ts";
import { dat, perf } from "../../support/fft_runs.ts";
import { fixture, read, run, runScript, scriptArgv, test, writeFiles } from "../../support/harness.ts";

const GOLDEN = ["ref", "new"].map((name) => fixture("fft/golden", name));
const times = (centre) => Array.from({ length: 20 }, (_, i) => centre + i / 1000);
const bannersIn = (folder) =>
  [...read(folder, "doc/figs.html").matchAll(/<strong>(.*?)(?:, but.*?)?<\/strong>/g)].map((match) => match[1]);

test("each report is written without post, and prints the counts of test and the regressed tokens", async (cwd) => {
  const flags = ["--method", "mwu", "--multitest", "none"];
  const judged = await perf(cwd, ["test", ...GOLDEN, ...flags, "-l", "ref", "-l", "new"]);
  const counts = judged.stdout.slice(judged.stdout.indexOf("ncompare"));
  const slower = Number(/slower .*: (\d+)/.exec(counts)[1]);
  for (const format of ["html", "pdf", "docx"]) {
    const { code, stdout, stderr } = await perf(cwd, [format, "doc", ...GOLDEN, ...flags], { PATH: "" });
    assert.equal(code, 0, stderr);
    const [head, tokens] = stdout.split("regressed tokens:\n");
    assert.equal(head, counts);
    assert.equal(tokens.match(/^(complex|real)_/gm).length, slower);
    assert.equal(stderr, `${judged.stderr}wrote doc/figs.${format}\n`);
  }
  assert.deepEqual(readdirSync(join(cwd, "doc")).sort(), ["figs.docx", "figs.html", "figs.pdf"]);
  assert.match(
    read(cwd, "doc/figs.html"),
    new RegExp(`slower than ref in ${slower} of 22 cases[^]*With one process a case`),
  );
});

test("one run, three runs and groups of runs are all shown", async (cwd) => {
  const runs = { a: 1, b: 2, c: 0.5, d: 0.25 };
  for (const [name, time] of Object.entries(runs)) writeFiles(cwd, { [`${name}/t.dat`]: dat({ x: times(time) }) });
  assert.equal((await perf(cwd, ["html", "doc", "a"])).stdout, "ncompare: 0\n");
  assert.deepEqual(bannersIn(cwd), ["One run, no verdict"]);
  assert.match((await perf(cwd, ["html", "doc", "a", "b", "c"])).stdout, /^b against a:\n[^]*\nc against a:\n/);
  assert.deepEqual(bannersIn(cwd), ["▼ Slower", "▼ Slower", "▲ Faster"]);
  assert.match(
    (await perf(cwd, ["html", "doc", "b", "a", "c", "d", "--ngroup", 2])).stdout,
    /^a against b:\n[^]*\nd against c:\n/,
  );
  assert.deepEqual(bannersIn(cwd), ["▲ Faster", "▲ Faster", "▲ Faster"]);
});

test("a dot in a tag and three labels are fine, and --svg saves each chart", async (cwd) => {
  for (const name of "abc") writeFiles(cwd, { [`${name}/v1.2.dat`]: dat({ x: times(1) }, "v1.2") });
  const { code, stderr } = await perf(cwd, [
    "html",
    "doc",
    "a",
    "b",
    "c",
    "-l",
    "one",
    "-l",
    "two",
    "-l",
    "three",
    "--svg",
    "doc/svg",
  ]);
  assert.equal(code, 0, stderr);
  assert.match(read(cwd, "doc/svg/v1.2.svg"), /^<svg[^]*>one<[^]*>two<[^]*>three</);
});

test("runs with no shared token get a report that says so, and exit status 2", async (cwd) => {
  writeFiles(cwd, { "a/t.dat": dat({ x: times(1) }), "b/t.dat": dat({ y: times(1) }) });
  const { code, stderr } = await perf(cwd, ["html", "doc", "a", "b"]);
  assert.deepEqual([code, bannersIn(cwd)], [2, ["× Nothing to compare"]]);
  assert.match(stderr, /Nothing to compare: no case has a figure in both a and b/);
});

test("a report that cannot be written leaves the earlier one whole", async (cwd) => {
  writeFiles(cwd, { "doc/figs.html": "earlier" });
  // Deno's own cache of compiled code would meet the limit first.
  const argv = scriptArgv("rocfft_perf").toSpliced(2, 0, "--no-code-cache");
  const limited = ["bash", "-c", 'ulimit -f 500; exec "$@"', "bash", ...argv];
  const { code, stderr } = await run([...limited, "html", "doc", ...GOLDEN], { cwd });
  assert.equal(code, 2);
  assert.match(stderr, /Cannot write doc\/figs\.html: the file is larger/);
  assert.deepEqual([read(cwd, "doc/figs.html"), readdirSync(join(cwd, "doc"))], ["earlier", ["figs.html"]]);
});

test("an empty DOC, as an unset variable gives, is refused in one line", async (cwd) => {
  writeFiles(cwd, { "run/t.dat": "# title: t\ntoken\t2\t1.0\t1.1\n" });
  const { code, stderr } = await perf(cwd, ["html", "", "run"]);
  assert.equal(code, 2);
  assert.match(stderr, /^rocfft_perf: Cannot create the folder "": the name is empty\. [^\n]*\n$/);
});

test("a run's figures can also go to a dashboard, but never over its results", async (cwd) => {
  writeFiles(cwd, { "run/tag.dat": dat({ [token(64)]: [1, 2, 3] }) });
  const written = await runScript("rocfft_perf", ["html", "doc", "run", "--bencher", "-"], { cwd });
  assert.equal(Math.round(JSON.parse(written.stdout)[token(64)].latency.value), 2e6);
  const refused = await runScript("rocfft_perf", ["html", "doc", "run", "--github-benchmark", "run/tag.dat"], { cwd });
  assert.deepEqual([refused.code, /would overwrite an input/.test(refused.stderr)], [2, true]);
});
