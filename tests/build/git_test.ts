// Whatever git can check out in the user's repository, a side's clone has.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { checkOut } from "../../lib/build/commits/clone.ts";
import { resolveAddress } from "../../lib/build/commits/fresh_clone.ts";
import { openRepository, resolveRef } from "../../lib/build/commits/repository.ts";
import { findDifferences } from "../../lib/build/commits/working_tree.ts";
import { Steps } from "../../lib/build/steps.ts";
import { withoutCredentials } from "../../lib/core/addresses.ts";
import { commit, git } from "../support/commits.ts";
import { read, run, test as plainTest, writeFiles } from "../support/harness.ts";

/** Gives each test its own global settings, which allow submodules at a file's address. */
const test = (name, body, needs = []) =>
  plainTest(name, async (folder) => {
    writeFiles(folder, { gitconfig: '[protocol "file"]\nallow=always\n' });
    Deno.env.set("GIT_CONFIG_GLOBAL", join(folder, "gitconfig"));
    await body(folder).finally(() => Deno.env.delete("GIT_CONFIG_GLOBAL"));
  }, { needs: ["git", ...needs] });

const ALLOW = ["-c", "protocol.file.allow=always"];
let count = 0;

async function cloneOf(top, ref) {
  const repository = await openRepository(top);
  const clone = join(top, "..", `side-${count++}`);
  const id = await resolveRef(repository, ref);
  await checkOut({ id, origin: repository.origin, holder: top }, clone, new Steps(`${clone}.log`, "clone", {}));
  return clone;
}

test("a partial, a shallow and a sparse clone give whole trees", async (folder) => {
  const server = join(folder, "server");
  await commit(server, { "n": "10", "far/file": "far" });
  await git(server, "tag", "v1");
  await commit(server, { n: "20" });
  await git(server, "config", "uploadpack.allowFilter", "true");
  const clone = (name, ...flags) =>
    git(folder, "clone", ...flags, `file://${server}`, name).then(() => join(folder, name));

  const partial = await clone("partial", "--filter=blob:none", "--sparse");
  const old = await cloneOf(partial, "HEAD~1");
  assert.deepEqual([read(old, "n"), read(old, "far/file"), await git(old, "describe", "--tags")], ["10", "far", "v1"]);
  assert.deepEqual([await git(old, "status", "--porcelain"), existsSync(join(partial, "far"))], ["", false]);
  assert.deepEqual(await findDifferences(partial), { edits: [], extras: [] });
  const shallow = await cloneOf(await clone("shallow", "--depth=1"), "HEAD");
  assert.deepEqual([read(shallow, "n"), await git(shallow, "rev-list", "--count", "HEAD")], ["20", "1"]);

  const cutOff = await clone("cut-off", "--filter=blob:none");
  Deno.removeSync(server, { recursive: true });
  await assert.rejects(cloneOf(cutOff, "HEAD~1"), /Cannot clone/);
});

test("LFS files have their content, though set up locally, never pushed, or skipped at checkout", async (folder) => {
  const top = join(folder, "project");
  await commit(top, { ".gitattributes": "n filter=lfs -text\n" });
  await git(top, "lfs", "install", "--local");
  await commit(top, { n: "10" });
  await commit(top, { n: "20" });
  assert.match(await git(top, "show", "HEAD~1:n"), /^version https/);
  assert.equal(read(await cloneOf(top, "HEAD~1"), "n"), "10");
  await git(top, "lfs", "install", "--local", "--skip-smudge");
  assert.equal(read(await cloneOf(top, "HEAD~1"), "n"), "10");
  Deno.removeSync(join(top, ".git/lfs/objects"), { recursive: true });
  await assert.rejects(cloneOf(top, "HEAD~1"), /Cannot clone/);
}, ["git-lfs"]);

async function withSubmodule(folder) {
  const top = join(folder, "server/top");
  await commit(join(folder, "server/part"), { n: "10" });
  await commit(top, { file: "1" });
  await git(top, ...ALLOW, "submodule", "add", "../part");
  await commit(top, {});
  return top;
}

test("submodules come from a linked worktree, or from a remote of any name, whose token is kept nowhere", async (folder) => {
  const top = await withSubmodule(folder);
  const linked = join(folder, "linked");
  await git(top, "worktree", "add", "--detach", linked);
  await git(linked, ...ALLOW, "submodule", "update", "--init");
  await commit(join(linked, "part"), { n: "not pushed" });
  await commit(linked, {});
  assert.equal(read(await cloneOf(linked, "HEAD"), "part/n"), "not pushed");

  const clone = join(folder, "clone");
  await git(folder, "clone", "-o", "upstream", top, clone);
  await git(clone, "update-ref", "refs/remotes/upstream/other", "HEAD");
  const address = "file://ci:MADEUP123@server/";
  await git(clone, "remote", "set-url", "upstream", `${address}top`);
  await git(clone, "config", `url.${folder}/server/.insteadOf`, address);
  const side = await cloneOf(clone, "other");
  assert.equal(read(side, "part/n"), "10");
  assert.equal((await run(["grep", "-rl", "MADEUP123", side, `${side}.log`])).stdout, "");
});

test("a checkout of another owner works where safe.directory allows it", async (folder) => {
  const top = join(folder, "project");
  await commit(top, { n: "10" });
  if (Deno.uid() === 0) await run(["chown", "-R", "65534", top]);
  writeFiles(folder, { gitconfig: `[safe]\ndirectory=${top}\n` });
  assert.equal(read(await cloneOf(top, "HEAD"), "n"), "10");
});

test("the working tree's differences include what git status hides, and no run's results", async (folder) => {
  const top = await withSubmodule(folder);
  await commit(top, { "assumed.h": "1", "skipped.h": "1", "same.h": "1", "gone.h": "1" });
  await git(top, "update-index", "--assume-unchanged", "assumed.h", "same.h", "gone.h");
  await git(top, "update-index", "--skip-worktree", "skipped.h");
  await git(join(top, "part"), "update-index", "--assume-unchanged", "n");
  Deno.removeSync(join(top, "gone.h"));
  const edited = ["assumed.h", "out/tile.h", "part/n", "part/new.h", "skipped.h"];
  const others = ["out/journal.jsonl", "out/logs/1/a.txt", "part/tune.json"];
  writeFiles(top, Object.fromEntries([...edited, ...others].map((path) => [path, "2"])));
  const { edits, extras } = await findDifferences(top);
  assert.deepEqual([edits.toSorted(), extras], [[...edited, "gone.h"].sort(), ["part/tune.json"]]);
});

Deno.test("addresses resolve as git's do, and lose their credentials", () => {
  assert.equal(resolveAddress("../b.git", "https://host/x/a.git"), "https://host/x/b.git");
  assert.equal(resolveAddress("../../y/b", "git@host:x/a/"), "git@host:y/b");
  assert.equal(resolveAddress("./b", "/srv/a"), "/srv/a/b");
  const shown = {
    "fatal: 'https://ci:p@ss@host/a@b' is gone": "fatal: 'https://host/a@b' is gone",
    "https://TOKEN@host/a": "https://host/a",
    "ssh://git:word@host/a": "ssh://git@host/a",
    "https://host/a?private_token=1 b": "https://host/a b",
  };
  for (const [text, wanted] of Object.entries(shown)) assert.equal(withoutCredentials(text), wanted);
});
