// What is reused: builds by a later run, and results by --resume.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { buildsOf, commit, git, test } from "../support/commits.ts";
import { read, runScript, startScript, test as plainTest, waitFor, writeFiles } from "../support/harness.ts";
import { succeed } from "../support/project.ts";
import { cutShort } from "../support/stored_runs.ts";
import { processesIn } from "./support.ts";

const TIME = ["--metric", "time:", "--unit", "ms", "--rounds", 1];
const timesIn = (cwd, out) => processesIn(cwd, out).flatMap(({ results }) => results[0].samples).sort();

test("a build is reused until a variable, a compiler or its tree changes, and says which", async (folder) => {
  const cwd = join(folder, "project");
  await commit(cwd, {
    "Makefile": "all:\n\t$(MAKE) -C sub\n",
    "sub/Makefile": "all:\n\t$(CC) $(CFLAGS) > ../time\n",
    "n": "0",
  });
  const compiler = (time) => writeFiles(folder, { "bin/mycc": `#!/bin/sh\necho $((${time} * TILE))\n` });
  const bench = "sh -c 'echo time: $(($(cat time) + $(cat n) + $(cat added || echo 0))); date > written'";
  async function timed(more, ...flags) {
    const env = {
      PATH: `${folder}/bin:${Deno.env.get("PATH")}`,
      CC: "mycc",
      CFLAGS: `-I${folder}/include`,
      TILE: "1",
      KEY: "madeup123",
      ...more,
    };
    const args = ["--commit", "HEAD", "--alone", "--build", "make", bench, ...TIME, ...flags];
    const result = await runScript("versus", args, { cwd, env });
    return [timesIn(cwd)[0], /again, since (.*);/.exec(result.stderr)?.[1] ?? buildsOf(result)];
  }
  compiler(10);
  assert.deepEqual(await timed({}, "--prepare", "sh -c 'echo 1 > added'"), [11, 1]);
  assert.deepEqual(await timed({ SLURM_JOB_NAME: "x", TERM: "x" }, "--prepare", "sh -c 'echo 2 > n'"), [12, 0]);
  assert.deepEqual(await timed({}), [10, "n changed after its build"]);
  compiler(20);
  writeFiles(folder, { "include/tile.h": "" });
  assert.deepEqual(await timed({}), [20, `-I${folder}/include, mycc changed`]);
  assert.deepEqual(await timed({ TILE: "3" }), [60, "the variable TILE changed"]);

  const builds = join(cwd, ".git/wavekit/builds");
  const [{ name }] = [...Deno.readDirSync(builds)].filter(({ isDirectory }) => isDirectory);
  assert.doesNotMatch(read(builds, name, "surroundings.json"), /madeup123/);
  writeFiles(builds, { "202612291200-20261230/data.csv": "mine" });
  await runScript("versus", ["--clean"], { cwd });
  assert.deepEqual([existsSync(join(builds, name)), read(builds, "202612291200-20261230/data.csv")], [false, "mine"]);
});

test("a second run leaves the tree of a first alone, and neither sees a hook's variables", async (folder) => {
  const cwd = join(folder, "project");
  const hold = `[ -z "$HOLD" ] || { touch $HOLD/reached; until [ -e $HOLD/go ]; do sleep 0.05; done; }`;
  await commit(cwd, { bench: `#!/bin/sh\n${hold}\n[ -z "$GIT_DIR" ] && echo time: $(cat tune.json)\n` });
  const args = (out) => ["--build", "true", "./bench", ...TIME, "-o", join(folder, out)];
  const env = { GIT_DIR: join(cwd, ".git"), GIT_INDEX_FILE: join(cwd, ".git/index") };
  writeFiles(cwd, { "tune.json": "10" });
  const first = startScript("versus", [...args("first"), "--env", `HOLD=${folder}`], { cwd, env });
  await waitFor(() => existsSync(join(folder, "reached")));
  writeFiles(cwd, { "tune.json": "30" });
  await runScript("versus", args("second"), { cwd, env }).finally(() => writeFiles(folder, { go: "" }));
  await first.done;
  assert.deepEqual([timesIn(folder, "first"), timesIn(folder, "second")], [[10], [30]]);
  assert.equal(await git(cwd, "status", "--porcelain"), "?? tune.json");

  cutShort(join(folder, "second/journal.jsonl"));
  writeFiles(cwd, { "tune.json": "50" });
  const refused = await runScript("versus", [...args("second"), "--resume"], { cwd });
  assert.match(refused.stderr, /Cannot resume: an untracked file changed/);
});

plainTest("--resume measures a finished run again, and holds a half-done one to its imports", async (cwd) => {
  writeFiles(cwd, {
    "bench.py": `import os
open("made.py", "w").write(f"PID = {os.getpid()}")
import made
from pkg import (  # the kernel
    kern,
)
print("time:", kern.T)\n`,
    "made.py": "",
    "pkg/kern.py": "from .deep.tile import T\n",
    "pkg/deep/tile.py": "T = 10\n",
  });
  const resume = () => runScript("versus", ["python3 -B bench.py", ...TIME, "--resume"], { cwd });
  await resume();
  writeFiles(cwd, { "pkg/deep/tile.py": "T = 300\n" });
  const again = await resume();
  assert.deepEqual([timesIn(cwd), again.code], [[300], 0], again.stderr);

  cutShort(join(cwd, "versus-results/journal.jsonl"));
  writeFiles(cwd, { "pkg/deep/tile.py": "T = 20\n" });
  assert.match((await resume()).stderr, /: \S+tile\.py changed, and two builds must not be pooled/);
}, { needs: ["python3"] });

plainTest("a half-done run is held to its inherited variables, but not to those of a login or a job", async (cwd) => {
  const journal = join(cwd, "versus-results/journal.jsonl");
  const session = (n) => ({
    ...Object.fromEntries(
      ["SSH_CONNECTION", "XDG_SESSION_ID", "LC_TERMINAL", "_ModuleTable001_", "GITHUB_RUN_ID", "BUILD_NUMBER"]
        .concat("BUILDKITE_JOB_ID", "SLURM_RESTART_COUNT", "CUDA_VISIBLE_DEVICES").map((name) => [name, `${n}`]),
    ),
    HF_TOKEN: `madeup-${n}`,
    PATH: Array(n).fill(Deno.env.get("PATH")).join(":"),
  });
  const args = ["sh -c 'echo time: $OMP_NUM_THREADS'", ...TIME.slice(0, -1), 2, "--resume"];
  const resume = (env) => runScript("versus", args, { cwd, env: { OMP_NUM_THREADS: "1", ...env } });
  await resume(session(1));
  cutShort(journal);
  const before = read(journal);
  assert.doesNotMatch(before, /HF_TOKEN/);
  const refused = await resume({ OMP_NUM_THREADS: "8", PYTHONPATH: "/madeup" });
  assert.match(refused.stderr, /Cannot resume: the variables OMP_NUM_THREADS, PYTHONPATH changed/);
  assert.deepEqual([refused.code, read(journal)], [2, before]);
  const resumed = await resume({ ...session(2), MOOD: "good" });
  assert.match(resumed.stderr, /Since the run began, the variables BUILDKITE_JOB_ID, .* changed/);
  assert.match(resumed.stderr, /Resuming: 1 of 2/);
  assert.deepEqual(timesIn(cwd), [1, 1]);
});

test("a half-done run is measured again once a variable that its benchmark reads has changed", async (cwd) => {
  writeFiles(cwd, {
    "script": "#!/bin/sh\necho time: $TILE\n",
    "program.c": '#include <stdio.h>\n#include <stdlib.h>\nint main(void) { printf("time: %s\\n", getenv("TILE")); }',
  });
  await succeed(["cc", "program.c", "-o", "program"], { cwd });
  for (const [out, command] of Object.entries({ a: "./script", b: "./program", c: "sh -c 'echo time: $TILE'" })) {
    const args = [command, ...TIME.slice(0, -1), 2, "--resume", "-o", out];
    await runScript("versus", args, { cwd, env: { TILE: "1" } });
    cutShort(join(cwd, out, "journal.jsonl"));
    const { stderr } = await runScript("versus", args, { cwd, env: { TILE: "8" } });
    assert.match(stderr, /measured again: its benchmark names the variable TILE/);
    assert.deepEqual(timesIn(cwd, out), [8, 8]);
  }
});
