import assert from "node:assert/strict";
import { judgePairs } from "../../lib/experiment/judge_pairs.ts";
import { judgeSweep } from "../../lib/experiment/judge_sweep.ts";
import { stoppingRuleOf } from "../../lib/compare/stopping.ts";
import { setsOfJournalLines } from "../../lib/results/journal/sets.ts";
import { failedCase, setOf, timedCase } from "../report/samples.ts";
import { read, runScript, test, writeFiles } from "../support/harness.ts";
import { standIn, versus } from "../versus/support.ts";

const steady = (name, time, rounds = 6) => timedCase(name, Array.from({ length: rounds }, (_, i) => time + i / 1e4));
const lost = { status: "failed", cause: "node_fail", unfinished: true };

/** The status, and the causes that hold it up. Every report must tell the same. */
async function outcomeOf(before, after, { about = {}, ofNew = {}, failOn, ...compare } = {}) {
  const sets = [setOf("old", before, about), setOf("new", after, { ...about, ...ofNew })];
  const { status, text, content } = judgePairs(sets, { compare, failOn });
  const { json, tests, blocks } = await content();
  if (status !== 1) {
    const signs = [
      (await text(false)).startsWith("NO ANSWER: "),
      json().verdict === "no-answer",
      tests()[0].tests.some(({ outcome }) => outcome === "error"),
      blocks("comment")[0].title.includes("NO ANSWER"),
    ];
    assert.deepEqual(signs, Array(4).fill(status === 3));
  }
  return [status, ...json().holdups.map(({ cause }) => cause)].join(" ");
}

Deno.test("an inconclusive case passes only below the bound, which a flag sets and a threshold raises", async () => {
  const judge = (time, options) => outcomeOf([timedCase("a", [1])], [timedCase("a", [time])], options);
  assert.equal(await judge(1.24), "0");
  assert.equal(await judge(1.25), "3 slow");
  assert.equal(await judge(1.3, { ruleOut: 0.35 }), "0");
  assert.equal(await judge(1.3, { threshold: 0.35 }), "0");
  assert.equal(await judge(1.1, { ruleOut: 0.05 }), "3 slow");
  assert.equal(await judge(1 / 1.3, { about: { unit: "GB/s", higherIsBetter: true } }), "3 slow");
  assert.equal(await judge(1.3, { failOn: ["inconclusive"] }), "1 slow");
  assert.equal(await judge(1, { about: { rule: stoppingRuleOf() } }), "3 open");
});

Deno.test("a case of the reference that went unjudged leaves no answer, and a new one does not", async () => {
  const [a, b] = [steady("a", 1), steady("b", 1)];
  const skipped = { name: "b", observations: [], failures: [{ status: "skipped", cause: "memory" }] };
  assert.equal(await outcomeOf([a, b], [a]), "3 missing");
  assert.equal(await outcomeOf([a, b], [a, skipped]), "3 skipped");
  assert.equal(await outcomeOf([a, b], [a, { ...b, unit: "cycles" }], { allowMissing: true }), "3 unit");
  assert.equal(await outcomeOf([{ ...a, timing: "queued" }], [{ ...a, timing: "launch" }]), "3 timing");
  assert.equal(await outcomeOf([a, b], [steady("a", 2)]), "1 missing");
  assert.equal(await outcomeOf([a, b], [a], { failOn: ["missing"], allowMissing: true }), "1");
  for (const after of [[a], [a, skipped]]) assert.equal(await outcomeOf([a, b], after, { allowMissing: true }), "0");
  assert.equal(await outcomeOf([a], [a, b]), "0");
  assert.equal(await outcomeOf([a, skipped], [a, skipped]), "0");
});

Deno.test("other hardware or a disturbed GPU leaves no answer, and another host of one model does", async () => {
  const cases = [steady("a", 1)];
  const about = { specs: "hostname: one\ndevice: H100\n" };
  assert.equal(await outcomeOf(cases, cases, { about, ofNew: { specs: "hostname: two\ndevice: H100\n" } }), "0");
  const ofNew = { specs: "device: H200\n", isDisturbed: true };
  assert.equal(await outcomeOf(cases, cases, { about, ofNew }), "3 hardware disturbed");
  assert.equal(await outcomeOf(cases, cases, { about, ofNew, allowBias: true }), "0");
});

Deno.test("a process that never ran is no failure, and leaves no answer unless another case fails", async () => {
  const [a, b] = [steady("a", 1), steady("b", 1)];
  const neverRan = { name: "b", observations: [], failures: [lost] };
  const ofNew = { unfinished: 1, isCutShort: true };
  assert.equal(await outcomeOf([a, b], [a, neverRan], { ofNew, allowMissing: true }), "3 cut");
  assert.equal(await outcomeOf([b], [neverRan], { ofNew }), "3 cut");
  assert.equal(await outcomeOf([a, b], [failedCase("a"), neverRan], { ofNew }), "1 cut");
  assert.equal(judgePairs([setOf("alone", [neverRan], ofNew)], { compare: {} }).status, 3);

  const sets = [setOf("old", [b]), setOf("new", [neverRan], ofNew)];
  const sides = sets.map(({ label }) => ({ name: label, values: {} }));
  const { status, text } = judgeSweep(sets, { compare: {} }, { sweep: { cases: [], parameters: [] }, sides });
  assert.equal(status, 3);
  assert.match(await text(false), /^NO ANSWER: [^]*1 process never ran/);
});

test("a run that is too short names its cases and the command that settles them", async (cwd) => {
  writeFiles(cwd, { bench: standIn("row gemm $1; row copy 5") });
  const args = ["./bench 10", "./bench 13"];
  const short = await runScript("versus", [...args, "--max-rounds", 2, "--junit", "j.xml"], { cwd });
  assert.equal(short.code, 3);
  assert.match(short.stdout, /^NO ANSWER: [^]*not yet sure: gemm\.\n[^]*\n {2}.* --resume --max-rounds 8\n$/);
  assert.match(read(cwd, "j.xml"), /name="gemm"><error message="NO ANSWER: [^>]*type="no-answer"/);
  const lenient = await runScript("compare", ["versus-results", "--rule-out", "90%"], { cwd });
  assert.equal(lenient.code, 0);
  const quiet = await runScript("compare", ["versus-results", "--csv", "-"], { cwd });
  assert.match(quiet.stderr, /^NO ANSWER: .*gemm/m);
  assert.equal((await versus(cwd, [...args, "--resume", "--max-rounds", 8])).code, 1);

  const fixed = await runScript("versus", [...args, "--rounds", 2], { cwd });
  assert.equal(fixed.code, 3);
  assert.match(fixed.stdout, /'\.\/bench 13' --rounds auto\n$/);
});

test("the journal of a run that was killed at any point does not pass", async (cwd) => {
  writeFiles(cwd, { bench: standIn("row gemm 10") });
  for (const rounds of ["auto", 4]) {
    await versus(cwd, ["./bench {N}", "./bench {N} again", "--case", "N=1,2", "--rounds", rounds]);
    const lines = read(cwd, "versus-results/journal.jsonl").trimEnd().split("\n");
    const statuses = lines.map((_, last) => {
      const sets = setsOfJournalLines(lines.slice(0, last + 1), "journal.jsonl");
      return judgePairs(sets, { compare: { allowMissing: true } }).status;
    });
    assert.deepEqual(statuses, [...Array(lines.length - 1).fill(3), 0]);
  }
});

test("a side that crashes in half its processes is not the same because the reference failed once", async (cwd) => {
  const crashes = "[ $1$WAVEKIT_ROUND = old0 -o $1$((WAVEKIT_ROUND % 2)) = new1 ] && exit 3";
  writeFiles(cwd, { bench: standIn(`${crashes}\nrow gemm 10`) });
  const args = ["./bench old", "./bench new"];
  const auto = await versus(cwd, args);
  assert.deepEqual([auto.code, auto.cases.gemm.nowFails], [1, true]);
  const fixed = await versus(cwd, [...args, "--rounds", 8]);
  assert.deepEqual([fixed.code, fixed.cases.gemm.verdict, fixed.cases.gemm.holdup], [3, "inconclusive", "failing"]);
});

test("a sweep's tie is an answer, unless the tied side may be far better", async (cwd) => {
  writeFiles(cwd, { bench: standIn("row gemm $1") });
  const sweep = (...args) => versus(cwd, ["--param", "T=10,11,30", "./bench {T}", ...args]);
  const once = await sweep("--max-rounds", 1);
  assert.deepEqual([once.code, once.json.verdict, once.cases.gemm.tied.length], [3, "no-answer", 2]);
  const thrice = await sweep("--max-rounds", 3);
  assert.deepEqual([thrice.code, thrice.cases.gemm.tied, thrice.cases.gemm.settled], [0, [{ T: "11" }], false]);
});
