import assert from "node:assert/strict";
import { join } from "node:path";
import { checkOut, resolveCommit } from "../../../lib/build/commits/clone.ts";
import { Steps } from "../../../lib/build/steps.ts";
import { read, writeFiles } from "../../support/harness.ts";
import { commit, git, test } from "./repository.ts";

test("any ref resolves, in a folder and at an address, and a branch is never stale", async (folder) => {
  const repository = join(folder, "repository");
  const first = await commit(repository, { file: "1" });
  await git(repository, "tag", "-a", "v1.0", "-m", "A tag");
  const second = await commit(repository, { file: "2" });
  const hidden = await git(repository, "commit-tree", "-p", first, "-m", "On no branch", "HEAD^{tree}");
  await git(repository, "update-ref", "refs/pull/7/head", hidden);
  const refs = { "develop": second, "HEAD~1": first, "v1.0": first, [first.slice(0, 8)]: first, "pull/7/head": hidden };
  const address = `file://${repository}`;
  const resolved = async (origin, ref) => (await resolveCommit(origin, ref, folder)).id;
  for (const origin of [repository, address]) {
    for (const [ref, id] of Object.entries(refs)) assert.equal(await resolved(origin, ref), id, `${origin} ${ref}`);
    for (const ref of ["develo", "--help", "develop:file"]) {
      await assert.rejects(resolved(origin, ref), /names no commit/);
    }
  }
  const third = await commit(repository, { file: "3" });
  assert.equal(await resolved(address, "develop"), third);
  assert.equal(await resolved(address, "origin/develop"), third);

  await checkOut(
    await resolveCommit(address, "pull/7/head", folder),
    join(folder, "clone"),
    new Steps(join(folder, "log"), "clone"),
  );
  assert.equal(await git(join(folder, "clone"), "rev-parse", "HEAD"), hidden);

  Deno.renameSync(repository, join(folder, "gone"));
  assert.equal(await resolved(address, third), third);
  await assert.rejects(resolved(address, "develop"), /Cannot fetch from .*git\.log/);
});

test("a clone has its submodules, and one that was edited is refused and kept", async (folder) => {
  const repository = join(folder, "repository");
  const clone = join(folder, "clone");
  await commit(join(folder, "part"), { inner: "text" });
  await commit(repository, { file: "1" });
  await git(repository, "-c", "protocol.file.allow=always", "submodule", "add", "../part");
  await commit(repository, {});
  const target = await resolveCommit(`file://${repository}`, "develop", folder);
  const steps = new Steps(join(folder, "log"), "clone");
  const allowed = { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "protocol.file.allow", GIT_CONFIG_VALUE_0: "always" };
  for (const [name, value] of Object.entries(allowed)) Deno.env.set(name, value);
  await checkOut(target, clone, steps).finally(() => Object.keys(allowed).forEach((name) => Deno.env.delete(name)));
  assert.equal(read(clone, "part/inner"), "text");
  writeFiles(clone, { file: "edited" });
  await assert.rejects(checkOut(target, clone, steps), /has changes that are not committed/);
  assert.equal(read(clone, "file"), "edited");
});
