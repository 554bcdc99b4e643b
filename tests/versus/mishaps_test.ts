import assert from "node:assert/strict";
import { read, run, runScript, startScript, test, waitFor, writeFiles } from "../support/harness.ts";
import { cutShort } from "../support/stored_runs.ts";
import { processesIn, standIn, verdictsOf, versus } from "./support.ts";
import { resultsIn } from "../support/journals.ts";

const OLD = standIn("row add 10; row mul 10");

function against(cwd, body, flags = []) {
  writeFiles(cwd, { old: OLD, new: body.startsWith("#!") ? body : standIn(body) });
  return versus(cwd, ["./old", "./new", ...flags]);
}

test("a crash half-way fails the cases that it cost, and those before it are judged", async (cwd) => {
  const { code, verdicts, stderr } = await against(cwd, "row add 10 5; kill -SEGV $$");
  assert.deepEqual([code, verdicts], [1, { add: "same", mul: "failed" }], stderr);
  const [, log] = /failed: mul \(.\/new, round 1\): crash: killed by SIGSEGV.*; log: (\S+)/.exec(stderr);
  assert.match(read(cwd, log), /add,10/);
});

test("a crash at a case that the reference cannot run either still fails its side", async (cwd) => {
  writeFiles(cwd, { old: standIn("row add 10; echo mul,nan,ms"), new: standIn("row add 10 5; kill -SEGV $$") });
  assert.equal((await versus(cwd, ["./old", "./new"])).code, 1);
});

test("one cause that fails every case is told a few times, and then counted", async (cwd) => {
  const { stderr } = await versus(cwd, ["false {N}", "--case", "N=1..20", "--rounds", 1]);
  assert.equal(stderr.match(/^failed: /gm).length, 5);
  assert.match(stderr, /More cases fail in the same way \(exit: exit status 1\)[^]*20 failed/);
});

test("a hang is ended at the time limit, once, and loses no finished result", async (cwd) => {
  const body = 'row add 10 5; if [ -z "$WAVEKIT_CASES" ] || grep -q mul "$WAVEKIT_CASES"; then sleep 60; fi';
  const { code, verdicts, stderr } = await against(cwd, body, ["--timeout", 2]);
  assert.deepEqual([code, verdicts], [1, { add: "same", mul: "failed" }], stderr);
  assert.equal(processesIn(cwd).flatMap(({ results }) => results).filter(({ cause }) => cause === "timeout").length, 1);
});

test("a renamed case fails, with the new name as a hint, and the journal says so", async (cwd) => {
  const { code, verdicts, stderr } = await against(cwd, "row add 10 5; row multiply 10");
  assert.deepEqual([code, verdicts], [1, { add: "same", mul: "failed", multiply: "unmatched" }], stderr);
  assert.match(stderr, /failed: mul .*missing: the output lacks this case; it has "multiply"/);
  const results = resultsIn(cwd, "versus-results");
  assert.ok(results.some(({ case: id, side, cause }) => id === "mul" && side === "./new" && cause === "missing"));
  const again = await runScript("compare", ["versus-results", "--json", "-"], { cwd });
  assert.deepEqual([again.code, verdictsOf(JSON.parse(again.stdout))], [1, verdicts]);
});

test("a program that stops printing its cases fails them, and is never judged by its wall time", async (cwd) => {
  const never = await against(cwd, "#!/bin/sh\necho nothing to see\n");
  assert.deepEqual([never.code, never.verdicts], [1, { add: "failed", mul: "failed" }], never.stderr);
  const later = await against(cwd, `#!/bin/sh\n[ $WAVEKIT_ROUND -ge 2 ] || exec ./old\n`);
  assert.deepEqual([later.code, later.verdicts], [1, { add: "failed", mul: "failed" }], later.stderr);
  assert.equal(processesIn(cwd).length, 2 * 5);
});

test("results before a non-zero exit are kept and shown, and their side fails", async (cwd) => {
  const { code, cases, stderr } = await against(cwd, "row add 10; row mul 10; echo leak found >&2; exit 3");
  assert.deepEqual([code, cases.add.verdict, Math.round(cases.add.new.value)], [1, "failed", 10]);
  assert.match(stderr, /exit status 3: leak found/);
  assert.equal((await versus(cwd, ["./new", "./new"])).code, 1);
});

test("a figure that is no number fails its case, and output that cannot be read is never wall time", async (cwd) => {
  const nan = await against(cwd, "row add 10 5; echo mul,nan,ms");
  assert.deepEqual([nan.code, nan.verdicts], [1, { add: "same", mul: "failed" }], nan.stderr);

  writeFiles(cwd, { bare: "#!/bin/sh\necho case,value,unit; echo add,10,\n", mute: "#!/bin/sh\n" });
  for (const [command, message] of [["./bare", /--unit/], ["./mute {out}", /wrote nothing to \{out\}/]]) {
    const { code, stderr } = await versus(cwd, [command, command]);
    assert.equal(code, 2);
    assert.match(stderr, message);
    assert.doesNotMatch(stderr, /figure is each process's wall time/);
  }
});

test("a script argument that changes stops the run, and a resume, until it is put back", async (cwd) => {
  const editing = standIn(
    'row add 10; [ "$1$WAVEKIT_ROUND" = b2 ] && [ ! -e saved ] && cp b.sh saved && echo >>b.sh; true',
  );
  writeFiles(cwd, { "b.sh": editing });
  Deno.chmodSync(`${cwd}/b.sh`, 0o644);
  const args = ["sh b.sh a", "sh b.sh b", "--rounds", 4];
  const stopped = await versus(cwd, args);
  assert.deepEqual([stopped.code, processesIn(cwd).some(({ round }) => round > 2)], [2, false]);
  assert.match(stopped.stderr, /b\.sh was changed during the run/);
  assert.match((await versus(cwd, [...args, "--resume"])).stderr, /Cannot resume .*b\.sh changed/);
  writeFiles(cwd, { "b.sh": editing });
  assert.deepEqual([(await versus(cwd, [...args, "--resume"])).code, processesIn(cwd).length], [0, 8]);
});

test("a library that a side's own LD_LIBRARY_PATH finds is watched too", async (cwd) => {
  writeFiles(cwd, {
    "l.c": "int t(void) { return T; }",
    "b.c": "int t(void); int main() { return !t(); }",
    "lib/x": "",
  });
  const library = (value) => run(["cc", "-shared", "-fPIC", `-DT=${value}`, "l.c", "-o", "lib/libt.so"], { cwd });
  await library(1);
  await run(["cc", "b.c", "-o", "b", "-Llib", "-lt"], { cwd });
  const args = ["./b", "--env", "LD_LIBRARY_PATH=lib", "--rounds", 1, "--resume"];
  assert.equal((await runScript("versus", args, { cwd })).code, 0);
  cutShort(`${cwd}/versus-results/journal.jsonl`);
  await library(2);
  assert.match((await runScript("versus", args, { cwd })).stderr, /Cannot resume .*libt\.so changed/);
}, { needs: ["cc", "ldd"] });

test("an output that is removed during the run is written again with every result", async (cwd) => {
  const body =
    "row add 10; row mul 10; [ $WAVEKIT_ROUND = 2 ] && [ ! -e gone ] && touch gone && rm -r versus-results; true";
  const { code, stderr } = await against(cwd, body, ["--rounds", 4]);
  assert.deepEqual([code, processesIn(cwd).length >= 5], [2, true]);
  assert.match(stderr, /was removed during the run. It has been written again/);
  assert.deepEqual([(await against(cwd, body, ["--rounds", 4, "--resume"])).code, processesIn(cwd).length], [0, 8]);
});

test("after Ctrl-C compare gives an honest verdict, and says that the run can go on", async (cwd) => {
  writeFiles(cwd, {
    old: OLD,
    new: standIn("[ $WAVEKIT_ROUND = 2 ] && touch held && sleep 60; row add 10; row mul 12"),
  });
  const { child, done } = startScript("versus", ["./old", "./new"], { cwd });
  await waitFor(() => Deno.statSync(`${cwd}/held`));
  child.kill("SIGINT");
  assert.equal((await done).code, 130);
  const { stdout, stderr } = await runScript("compare", ["versus-results", "--json", "-"], { cwd });
  assert.deepEqual(verdictsOf(JSON.parse(stdout)), { add: "inconclusive", mul: "inconclusive" });
  assert.match(stderr, /not complete. Finish it with --resume/);
});

test("--prepare may build each side in one place, but must build it the same every time", async (cwd) => {
  writeFiles(cwd, { a: standIn("row bench 10"), b: standIn("row bench 20") });
  const args = ["./built", "./built", "--prepare", "cp a built", "--prepare", "cp b built"];
  const first = await versus(cwd, [...args, "--max-rounds", 2]);
  assert.deepEqual([first.code, first.verdicts], [1, { bench: "slower" }], first.stderr);
  writeFiles(cwd, { b: standIn("row bench 5") });
  assert.match((await versus(cwd, [...args, "--resume"])).stderr, /built was changed during the run/);
  writeFiles(cwd, { b: standIn("row bench 20") });
  assert.deepEqual((await versus(cwd, [...args, "--resume"])).verdicts, { bench: "slower" });
});

test("figures amid much other output are read, and very many samples are stored as a few", async (cwd) => {
  const chatter = "yes $(printf %0999d 0) | head -n 5000";
  writeFiles(cwd, { loud: `#!/bin/sh\n${chatter}; seq -f 'time: %g' 20001; ${chatter}\n` });
  const { code, stderr } = await runScript("versus", ["./loud", "--metric", "time:", "--rounds", 1], { cwd });
  const [{ results: [{ samples }] }] = processesIn(cwd);
  assert.deepEqual([code, samples.length, Math.round(samples[500] / 10)], [0, 1001, 1000], stderr);
});
