import assert from "node:assert/strict";
import { join } from "node:path";
import { splitWords } from "../../lib/core/words.ts";
import { bisect, buildsOf, commit, COSTS, git, LINEAR, PROJECT, test, WITHOUT_NAMESPACES } from "../support/commits.ts";
import { fixture, read, run, runScript, startScript, waitFor } from "../support/harness.ts";

const verdictsOf = ({ json }) => json.steps.map(({ commit, verdict }) => [commit, verdict]);

test("a C project is bisected around commits that do not build or run, and resumes after a kill", async (cwd) => {
  const good = await commit(cwd, PROJECT);
  await commit(cwd, {});
  await commit(cwd, {});
  const wrong = await commit(cwd, { "find.h": "static int find(int key, int high) { return 0; }\n" });
  const unbuilt = await commit(cwd, { "find.h": "no C" });
  const parent = await commit(cwd, PROJECT);
  const culprit = await commit(cwd, LINEAR);
  await commit(cwd, {});
  await commit(cwd, {});
  // It holds up the first process after the search has stepped around a commit.
  const hold = `sh -c 'test -z "$WAVEKIT_HOLD" || ! grep -q "does not build" ${cwd}/bisect-results/bisect.json || ` +
    `{ echo >$WAVEKIT_HOLD; sleep 600; }'`;
  const args = [good, "HEAD", "--build", "make bench", "--bench", "./bench", "--prepare", hold];
  const { child, done } = startScript("bisect", args, { cwd, env: { WAVEKIT_HOLD: join(cwd, "held") } });
  await waitFor(() => read(cwd, "held"), 120_000);
  assert.match((await bisect(cwd, args)).stderr, /Another bisect is writing/);
  child.kill("SIGKILL");
  const killed = await done;
  assert.match((await bisect(cwd, ["HEAD~3", ...args.slice(1), "--resume"])).stderr, /Cannot resume .* its range is/);
  assert.match((await bisect(cwd, [...args, "--resume", "--filter", "find"])).stderr, /Cannot resume .*--filter/);

  const found = await bisect(cwd, [...args, "--resume"]);
  const { json } = found;
  assert.deepEqual([found.code, json.commit, json.parent, json.case, json.share], [0, culprit, parent, "find", 1]);
  assert.deepEqual(verdictsOf(found).filter(([, verdict]) => verdict === "skipped"), [[unbuilt, "skipped"], [
    wrong,
    "skipped",
  ]]);
  assert.equal(json.speedup.toFixed(4), (672 / 5050).toFixed(4));
  assert.equal(buildsOf(killed) + buildsOf(found), json.steps.length + 2, "no commit is built twice");

  const { stdout, stderr } = await runScript("bisect", [...args, "--resume"], { cwd });
  assert.match(
    stdout,
    new RegExp(`^FOUND: .* 7\\.5× slower\\.\\ncommit ${culprit}\\n    A commit\\n[^]*explains 100%`),
  );
  assert.match(stderr, /measured again/);
  assert.equal((await run(["sh", "-c", "ls -d bisect-results/*/ | wc -l"], { cwd })).stdout, "2\n");
});

test("a merged branch is searched between its own ends, unless --first-parent is given", async (cwd) => {
  await commit(cwd, COSTS);
  await git(cwd, "branch", "side");
  // The branch lacks this gain, so each of its commits is slower than BAD.
  const good = await commit(cwd, { "base.cost": "1\n" });
  await git(cwd, "switch", "side");
  await commit(cwd, { a: "" });
  const culprit = await commit(cwd, { "side.cost": "2\n" });
  await commit(cwd, { b: "" });
  await git(cwd, "switch", "develop");
  await git(cwd, "merge", "--no-edit", "side");
  const merge = await git(cwd, "rev-parse", "HEAD");
  const whole = await bisect(cwd, [good, "HEAD", "--bench", "./bench"], WITHOUT_NAMESPACES);
  assert.deepEqual([whole.code, whole.json.commit, whole.json.merge], [0, culprit, merge], whole.stderr);
  assert.equal(
    (await bisect(cwd, [good, "HEAD", "--bench", "./bench", "--first-parent"], WITHOUT_NAMESPACES)).json.commit,
    merge,
  );

  await git(cwd, "switch", "side");
  await commit(cwd, { c: "" });
  await git(cwd, "switch", "develop");
  await git(cwd, "merge", "--no-commit", "side");
  const byItself = await commit(cwd, { "merge.cost": "3\n" });
  assert.equal((await bisect(cwd, [merge, "HEAD", "--bench", "./bench"], WITHOUT_NAMESPACES)).json.commit, byItself);
});

test("equal ends and an open range exit 1 and name no commit", async (cwd) => {
  await commit(cwd, COSTS);
  await commit(cwd, {});
  const unrunnable = await commit(cwd, { bench: "#!/bin/sh\nexit 1\n" });
  const bad = await commit(cwd, { ...COSTS, "base.cost": "20\n" });
  const same = await bisect(cwd, ["HEAD~3", "HEAD~2", "--bench", "./bench"], WITHOUT_NAMESPACES);
  assert.deepEqual([same.code, same.json.verdict, same.json.commit], [1, "unchanged", null]);
  const open = await bisect(cwd, ["HEAD~2", "HEAD", "--bench", "./bench"], WITHOUT_NAMESPACES);
  assert.deepEqual([open.code, open.json.commit, open.json.candidates], [1, null, [unrunnable, bad]]);
  const { code, stdout } = await runScript("bisect", ["HEAD~2", "HEAD", "--bench", "./bench", "--find", "faster"], {
    cwd,
  });
  assert.deepEqual([code, /differ only in the other direction/.test(stdout)], [1, true]);
});

test("the command that trend prints for nights of versus finds the commit", async (cwd) => {
  await commit(cwd, { ...COSTS, ".gitignore": "night*\n" });
  const nights = [];
  const night = async (count) => {
    const out = `night${nights.length}`;
    await runScript("versus", [
      "--commit",
      "HEAD",
      "--alone",
      "--case",
      "N=1,10",
      "./bench {N}",
      "--rounds",
      1,
      "-o",
      out,
    ], { cwd });
    for (let copy = 0; copy < count; copy++) {
      nights.push(`${out}-${copy}`);
      await run(["cp", "-r", out, nights.at(-1)], { cwd });
    }
  };
  await night(4);
  const culprit = await commit(cwd, { "base.cost": "5\n" });
  await commit(cwd, {});
  await night(4);
  const { stdout } = await runScript("trend", nights, { cwd });
  const { code, json, stderr } = await bisect(cwd, splitWords(/^\s*bisect (.*)$/m.exec(stdout)[1]), WITHOUT_NAMESPACES);
  assert.deepEqual([code, json.commit, json.direction, json.cases.length], [0, culprit, "faster", 2], stderr);
});

test("a bad ref, a wrong order, a shallow clone and a broken end each give one clear message", async (folder) => {
  const cwd = join(folder, "whole");
  const first = await commit(cwd, COSTS);
  await git(cwd, "tag", "v1");
  await commit(cwd, {});
  await commit(cwd, {});
  const apart = await git(cwd, "commit-tree", "-p", first, "-m", "Apart", "HEAD^{tree}");
  await git(folder, "clone", "--quiet", "--depth=1", `file://${cwd}`, "shallow");
  await git(folder, "clone", "--quiet", "--depth=1", `file://${cwd}`, "tagged");
  await git(join(folder, "tagged"), "fetch", "--quiet", "--depth=1", "origin", "tag", "v1");
  const mistakes = {
    "v2 HEAD": /"v2" names no commit/,
    "HEAD v1": /wrong order: "HEAD" comes after "v1"/,
    "HEAD develop": /are the same commit/,
    [`${apart} HEAD`]: new RegExp(`is no ancestor of "HEAD". Give ${first.slice(0, 12)}`),
    "HEAD~2 HEAD --repository ../shallow": /shallow clone.*git fetch --unshallow/,
    "v1 HEAD --repository ../tagged": /shallow clone.*git fetch --unshallow/,
  };
  for (const [args, pattern] of Object.entries(mistakes)) {
    const { code, stderr } = await bisect(cwd, [...args.split(" "), "--bench", "./bench"], WITHOUT_NAMESPACES);
    assert.match(stderr, pattern);
    assert.deepEqual([code, stderr.split("\n").length], [2, 2]);
  }
  const unbuilt = await bisect(cwd, ["v1", "HEAD", "--build", "false", "--bench", "./bench"], WITHOUT_NAMESPACES);
  assert.equal(unbuilt.code, 2);
  assert.match(unbuilt.stderr, /^bisect: GOOD, \w+, does not build: .*build\.log/m);
});

Deno.test("a state of version 1 opens", async () => {
  const { readState } = await import("../../lib/bisect/state.ts");
  const { good, latest } = readState(fixture("formats/bisect-1"));
  assert.deepEqual([good.slice(0, 12), latest.purpose, latest.commits.length], ["3c8935676a97", "check", 4]);
});

test("a search that is resumed with another variable builds all of each later timing with it", async (cwd) => {
  const bench = '#!/bin/sh\necho case,value,unit; echo "gemm,$(cat built),ms"\n';
  const build =
    '[ "$(cat step)" = "$STOP_AT" ] && echo > "$STOPPED" && sleep 600; echo $(($(cat cost) * TILE)) > built';
  const commits = [];
  for (const [step, cost] of [10, 10, 10, 20, 20].entries()) {
    commits.push(await commit(cwd, { bench, build, step: `${step}`, cost: `${cost}` }));
  }
  const args = ["HEAD~4", "HEAD", "--build", "sh build", "--bench", "./bench"];
  const STOPPED = join(cwd, ".git/stopped");
  const { child, done } = startScript("bisect", args, { cwd, env: { TILE: "1", STOP_AT: "2", STOPPED } });
  await waitFor(() => read(STOPPED), 120_000);
  child.kill("SIGINT");
  await done;
  const { json, stderr } = await bisect(cwd, [...args, "--resume"], { TILE: "2" });
  assert.deepEqual([json.commit, json.speedup.toFixed(2)], [commits[3], "0.50"], stderr);
});
