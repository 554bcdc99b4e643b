import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setsOfJournalLines } from "../../lib/results/journal/sets.ts";
import { buildsOf, commit, git, LINEAR, PROJECT, test } from "../support/commits.ts";
import { read, run, runScript, writeFiles } from "../support/harness.ts";
import { versus } from "./support.ts";

const MAKE = ["--build", "make bench", "./bench"];
const commitsIn = (...folder) =>
  setsOfJournalLines(read(...folder, "journal.jsonl").split("\n"), "journal").map((set) => set.commit);

test("two refs are built once each, stored with their results, and can be cleaned", async (cwd) => {
  const fast = await commit(cwd, PROJECT);
  const slow = await commit(cwd, LINEAR);
  const first = await versus(cwd, ["--commit", "HEAD~1", "--commit", "develop", ...MAKE]);
  assert.deepEqual([first.code, first.verdicts, buildsOf(first)], [1, { find: "slower", setup: "same" }, 2]);
  assert.deepEqual(commitsIn(cwd, "versus-results"), [fast, slow]);
  assert.equal(await git(cwd, "status", "--porcelain"), "?? versus-results/");

  const alone = await versus(cwd, ["--commit", fast, "--alone", "--rounds", 1, ...MAKE]);
  assert.deepEqual([alone.code, buildsOf(alone), commitsIn(cwd, "versus-results")], [0, 0, [fast]]);
  // A script outside the commit is part of the recipe.
  for (const flags of ["-B", "-s"]) {
    writeFiles(cwd, { "build.sh": `make ${flags}` });
    const other = await versus(cwd, [
      "--commit",
      fast,
      "--alone",
      "--rounds",
      1,
      "--build",
      `sh ${cwd}/build.sh`,
      "./bench",
    ]);
    assert.equal(buildsOf(other), 1);
  }
  assert.match((await versus(cwd, ["--clean"])).stderr, /^Deleted 3 builds/);
  assert.equal((await run(["find", ".git/wavekit", "-name", "bench"], { cwd })).stdout, "");
});

test("the working tree is timed with its edits, and the checkout, index and stash stay as they are", async (top) => {
  const head = await commit(top, PROJECT, "sub");
  const cwd = join(top, "sub");
  writeFiles(cwd, { "find.h": "stashed" });
  await git(cwd, "stash");
  // The program that is lying about is of the commit, and must not pass for a build of the edits.
  await run(["make"], { cwd });
  writeFiles(cwd, { "find.h": '#include "new.h"\n' });
  await git(cwd, "add", "find.h");
  writeFiles(cwd, { "new.h": LINEAR["find.h"], "run.log": "1" });
  const state = async () =>
    (await run(["sha256sum", ".git/index", ".git/HEAD", ".git/refs/stash", "sub/bench", "sub/find.h"], { cwd: top }))
      .stdout;
  const before = await state();
  const edited = await versus(cwd, ["--commit", "HEAD", ...MAKE]);
  assert.equal(edited.verdicts.find, "slower", edited.stderr);
  assert.deepEqual([await state(), commitsIn(cwd, "versus-results")], [before, [head, undefined]]);

  writeFiles(cwd, { "run.log": "2" });
  const resumed = await versus(cwd, ["--commit", "HEAD", ...MAKE, "--resume"]);
  assert.deepEqual([resumed.code, buildsOf(resumed)], [1, 0], resumed.stderr);
  writeFiles(cwd, { "new.h": "no C" });
  const broken = await versus(cwd, ["--commit", "HEAD", ...MAKE]);
  assert.equal(broken.code, 2);
  assert.match(broken.stderr, /Cannot build a copy of the working tree: .*new\.h:1.*error.*build\.log/);
});

test("submodules come from the user's own clone, with their edits in the working tree", async (folder) => {
  const cwd = join(folder, "project");
  await commit(join(folder, "part"), { "find.h": PROJECT["find.h"] });
  await commit(cwd, { ...PROJECT, "find.h": '#include "part/find.h"\n' });
  await git(cwd, "-c", "protocol.file.allow=always", "submodule", "add", "../part");
  await commit(cwd, {});
  Deno.removeSync(join(folder, "part"), { recursive: true });
  writeFiles(join(cwd, "part"), LINEAR);
  const { verdicts, stderr } = await versus(cwd, ["--commit", "HEAD", ...MAKE]);
  assert.equal(verdicts.find, "slower", stderr);
});

test("a plain run stores the commit only of one command in a checkout without edits", async (folder) => {
  const cwd = join(folder, "project");
  const head = await commit(cwd, { "bench": "#!/bin/sh\n", "k.cu": "" });
  writeFiles(folder, { "other": "#!/bin/sh\n" });
  const stored = async (...args) => {
    await runScript("versus", [...args, "--rounds", 1], { cwd });
    return commitsIn(cwd, "versus-results");
  };
  assert.deepEqual(await stored("./bench"), [head]);
  assert.deepEqual(await stored("./bench", "./bench 2"), [undefined, undefined]);
  assert.deepEqual(await stored("../other"), [undefined]);
  writeFiles(cwd, { "new.cu": "" });
  assert.deepEqual(await stored("./bench"), [undefined]);
  await commit(cwd, { ".gitignore": "versus-results\n" });
  assert.deepEqual(await stored("./bench", "--resume"), [await git(cwd, "rev-parse", "HEAD")], "it is measured again");
  writeFiles(cwd, { "k.cu": "edited" });
  assert.deepEqual(await stored("./bench"), [undefined]);
});

test("mistakes with refs are found before anything is built", async (cwd) => {
  await commit(cwd, PROJECT);
  const mistakes = {
    "--commit develo": /"develo" names no commit/,
    "--alone": /--alone goes with one --commit/,
    "--commit HEAD --cwd /tmp": /outside the commits' own folders/,
    "--commit HEAD --env A=1 --env A=2 --env A=3": /--env is given 3 times for 2 commits/,
    "--commit HEAD --repository nowhere": /is no folder/,
  };
  for (const [flags, pattern] of Object.entries(mistakes)) {
    const { code, stderr } = await versus(cwd, [...flags.split(" "), ...MAKE]);
    assert.match(stderr, pattern);
    assert.deepEqual([code, stderr.split("\n").length, existsSync(join(cwd, ".git/wavekit"))], [2, 2, false]);
  }
});
