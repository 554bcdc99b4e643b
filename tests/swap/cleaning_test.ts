// Builds in place whose Makefile cleans the project up.
import assert from "node:assert/strict";
import { join } from "node:path";
import { read, test, writeFiles } from "../support/harness.ts";
import { BUILDS, exists, kernel, makeProject } from "./project.ts";

const NEEDS = { needs: [...BUILDS.needs, "git"] };
const COMMIT =
  "git init -q && git add Makefile *.c kernels && git -c user.name=t -c user.email=t@example.org commit -qm x";

/** A repository with uncommitted work in both kernels, variants that git does not know, and an earlier build. */
async function makeRepository(folder) {
  const project = makeProject(folder);
  await project.run(["sh", "-c", COMMIT]);
  project.write({ "kernels/k.cuh": kernel("uncommitted"), "kernels/other.cuh": '#define OTHER "" // new\n' });
  await project.run(["make", "test_gpt2", "mine"]);
  const files = () => project.files({ skip: /^\.git(\/|$)|^build(\/test_gpt2_(a|b|baseline))?$/ });
  return { project, files, before: files() };
}

for (const command of ["git clean -fdxq", "git clean -ffdxq", "rm -rf .kernel_swap kernels_b"]) {
  test(`uncommitted kernels outlast a build that runs ${command}`, async (folder) => {
    const { project, files, before } = await makeRepository(folder);
    project.onBuild(command);
    const { code, stderr } = await project.swap(["a", "--in-place"]);
    assert.deepEqual([code, await project.says("a")], [0, "a"], stderr);
    assert.deepEqual(files(), before);
    assert.deepEqual([...Deno.readDirSync(join(folder, "state/wavekit"))], []);
  }, NEEDS);
}

test("a build that takes the kernels from git gives no binary, and the user's come back", async (folder) => {
  const { project, files, before } = await makeRepository(folder);
  project.onBuild("git reset -q --hard");
  const { code, stderr } = await project.swap(["a", "--in-place"]);
  assert.deepEqual([code, exists(project.at("build/test_gpt2_a"))], [1, false]);
  assert.match(stderr, /the build put git's version of kernels\/k.cuh over the variant's/);
  assert.deepEqual(files(), before);
}, NEEDS);

test("a kill after the clean is recovered from the backup outside the project", async (folder) => {
  const { project, files, before } = await makeRepository(folder);
  project.onBuild(`git clean -ffdxq; kill -KILL $(cat ${folder}/pid); exit 1`);
  const { child, done } = project.start(["a", "--in-place"]);
  writeFiles(folder, { pid: String(child.pid) });
  assert.equal((await done).signal, "SIGKILL");
  assert.match((await project.swap(["--recover"])).stderr, /Restored the project/);
  assert.deepEqual(files(), before);
}, NEEDS);

test("one variant's clean spares the others' frozen builds", async (folder) => {
  const { project, files, before } = await makeRepository(folder);
  project.onBuild("git clean -fdxq");
  const { code, stderr } = await project.swap(["a", "b", "--in-place", "--check", "{artifact}"]);
  assert.deepEqual([code, await project.says("a"), await project.says("b")], [0, "a", "b"], stderr);
  assert.deepEqual(files(), before);
}, NEEDS);

test("the original of a kernel that the build overwrites is kept outside the project too", async (folder) => {
  const { project } = await makeRepository(folder);
  project.onBuild("echo '// generated' >> kernels/k.cuh");
  const { stderr } = await project.swap(["a", "--in-place"]);
  await project.run(["git", "clean", "-ffdxq"]);
  assert.equal(read(/A copy is in (\S+)\./.exec(stderr)[1], "kernels/k.cuh"), kernel("uncommitted"));
}, NEEDS);
