// The original's faults that need no cluster. The other three are in jobs_test.ts.
import assert from "node:assert/strict";
import { join } from "node:path";
import { findProgram } from "../../lib/system/programs.ts";
import { isAlive, read, scriptArgv, test, writeFiles } from "../support/harness.ts";
import { BUILDS, exists, kernel, makeProject, MODES, snapshot } from "./project.ts";

for (const [mode, flags] of MODES) {
  test(`a variant's own file reaches neither kernels/ nor the next variant, ${mode}`, async (folder) => {
    const project = makeProject(folder, { "kernels_a/extra.cuh": '#define EXTRA "+extra"\n' });
    const before = project.files();
    const { code, stdout } = await project.swap(["a", "b", ...flags]);
    assert.equal(code, 0);
    assert.match(stdout, /^Suffix: a\n[^]*^Building test_gpt2_a\.\.\.\n[^]*^Suffix: b\n[^]*\nDone\.\n$/m);
    assert.deepEqual([await project.says("a"), await project.says("b")], ["a+extra", "b"]);
    assert.deepEqual(project.files(), before);
  }, BUILDS);

  test(`after a SIGKILL the next run starts from the user's kernels, ${mode}`, async (folder) => {
    const project = makeProject(folder, { "kernels_a/other.cuh": '#define OTHER "+a"\n' });
    const before = project.files();
    const builds = project.holdBuilds();
    const { child, done } = project.start(["a", ...flags]);
    await builds.reached("a");
    child.kill("SIGKILL");
    await done;
    builds.release();
    const { code, stderr } = await project.swap(["b"]);
    assert.equal(code, 0);
    assert.equal(/Restored the project after an unfinished --in-place build of a/.test(stderr), flags.length > 0);
    assert.equal(await project.says("b"), "b");
    assert.deepEqual(project.files(), before);
    assert.ok(!exists(project.at("build/test_gpt2_a")));
  }, BUILDS);

  test(`a closed pipe stops neither the build nor the restoring, ${mode}`, async (folder) => {
    const project = makeProject(folder);
    const before = project.files();
    const pipeline = ["bash", "-o", "pipefail", "-c", '"$@" 2>&1 | head -1', "bash", ...scriptArgv("kernel_swap")];
    const { code, stdout } = await project.run([...pipeline, "a", ...flags]);
    assert.deepEqual([code, stdout, await project.says("a")], [0, "Suffix: a\n", "a"]);
    assert.deepEqual(project.files(), before);
  }, BUILDS);

  test(`SIGTERM ends the build before anything is restored, ${mode}`, async (folder) => {
    const project = makeProject(folder);
    const before = snapshot(project.root);
    const builds = project.holdBuilds();
    const { child, done } = project.start(["a", ...flags]);
    const pid = await builds.reached("a");
    child.kill("SIGTERM");
    assert.equal((await done).code, 143);
    assert.ok(!isAlive(pid));
    assert.deepEqual(snapshot(project.root), before);
  }, BUILDS);

  test(`runs at once, of one suffix or two, each get their own code, ${mode}`, async (folder) => {
    const project = makeProject(folder);
    const before = project.files();
    const builds = project.holdBuilds();
    const runs = [project.start(["a", ...flags])];
    await builds.reached("a");
    runs.push(project.start(["a", ...flags]), project.start(["b"]));
    // Private builds overlap. One in place makes the others wait.
    if (flags.length === 0) await builds.reached("b");
    builds.release();
    assert.deepEqual((await Promise.all(runs.map(({ done }) => done))).map(({ code }) => code), [0, 0, 0]);
    assert.deepEqual([await project.says("a"), await project.says("b")], ["a", "b"]);
    assert.deepEqual(project.files(), before);
  }, BUILDS);

  test(`an edit during the build stays, and a linked kernel's target is never written, ${mode}`, async (folder) => {
    const project = makeProject(folder);
    const builds = project.holdBuilds();
    const target = join(folder, "shared.cuh");
    Deno.renameSync(project.at("kernels/k.cuh"), target);
    Deno.symlinkSync(target, project.at("kernels/k.cuh"));
    const { done } = project.start(["a", ...flags]);
    const edit = '#define OTHER "" // edited\n';
    await builds.reached("a");
    assert.equal(read(target), kernel("base"));
    project.write({ "kernels/other.cuh": edit });
    builds.release();
    assert.deepEqual([(await done).code, await project.says("a")], [0, "a"]);
    assert.equal(read(project.at("kernels/other.cuh")), edit);
    assert.equal(Deno.readLinkSync(project.at("kernels/k.cuh")), target);
  }, BUILDS);

  test(`the user's objects and a variant's never mix, ${mode}`, async (folder) => {
    const project = makeProject(folder);
    const times = { times: true, skip: /^build(\/test_gpt2_a)?$/ };
    await project.run(["make", "test_gpt2", "mine"]);
    const before = project.files(times);
    assert.equal((await project.swap(["a", ...flags])).code, 0);
    assert.equal(await project.says("a"), "a");
    // Only a kernel that was swapped in place has a new time.
    const after = project.files(times);
    assert.deepEqual(
      Object.keys(after).filter((path) => after[path] !== before[path]),
      flags.length ? ["kernels/k.cuh"] : [],
    );
    const { stdout } = await project.run(["make", "test_gpt2", "again"]);
    assert.doesNotMatch(stdout, /-c main.c/);
    assert.equal(await project.says("again"), "base");
  }, BUILDS);

  test(`a Makefile that knows no suffix fails cleanly, and works with --build, ${mode}`, async (folder) => {
    const project = makeProject(folder, { Makefile: "test_gpt2:\n\tcc -o $@ main.c\n.PHONY: test_gpt2\n" });
    const before = snapshot(project.root);
    const plain = await project.swap(["a", ...flags]);
    assert.equal(plain.code, 2);
    assert.match(plain.stderr, /a: `make test_gpt2 a` failed with exit status 2: .*No rule to make target 'a'/);
    const unchecked = await project.swap(["a", "--build", "make test_gpt2", ...flags]);
    assert.equal(unchecked.code, 1);
    assert.match(unchecked.stderr, /the build made no build\/test_gpt2_a. Name what it makes with --artifact/);
    assert.deepEqual(snapshot(project.root), before);
    const named = await project.swap(["a", "--build", "make test_gpt2", "--artifact", "test_gpt2", ...flags]);
    assert.deepEqual([named.code, await project.says("a"), exists(project.at("test_gpt2"))], [0, "a", false]);
  }, BUILDS);
}

test("a swapped kernel that is edited in place is kept, with its original, and gives no binary", async (folder) => {
  const project = makeProject(folder);
  project.onBuild("echo '// edited' >> kernels/k.cuh");
  const { code, stderr } = await project.swap(["a", "--in-place"]);
  assert.equal(code, 1);
  assert.equal(read(project.at("kernels/k.cuh")), kernel("a", "// edited\n"));
  assert.equal(read(project.at(/before the swap is in (\S+)\./.exec(stderr)[1], "kernels/k.cuh")), kernel("base"));
  assert.ok(!exists(project.at("build/test_gpt2_a")));
}, BUILDS);

test("a backup that lost a file is kept and named, and the run fails until that is mended", async (folder) => {
  const project = makeProject(folder, { "kernels_a/other.cuh": '#define OTHER "+a"\n' });
  const before = project.files();
  project.onBuild(`rm .kernel_swap/swap/backup/kernels/k.cuh ${folder}/state/wavekit/swap-*/backup/kernels/k.cuh`);
  for (const args of [["a", "--in-place"], ["b"]]) {
    const { code, stdout, stderr } = await project.swap(args);
    assert.equal(code, 1);
    assert.doesNotMatch(stdout, /Restoration complete/);
    assert.match(stderr, /Cannot restore kernels\/k.cuh .* stay in .kernel_swap\/swap and /);
  }
  assert.ok(exists(project.at(".kernel_swap/swap/backup/kernels/other.cuh")));
  project.write({ "kernels/k.cuh": kernel("base") });
  assert.equal((await project.swap(["--recover"])).code, 0);
  assert.deepEqual(project.files(), before);
}, BUILDS);

test("names that make or the file system would misread are refused before any build", async (folder) => {
  const cases = {
    "a/": /holds a slash/,
    "x/y": /holds a slash/,
    "my v": /holds a blank/,
    "-n": /looks like a flag/,
    "CC=x": /holds "="/,
    "clean": /make would run its target of that name/,
    "tidy": /make would run its target of that name/,
  };
  const variants = Object.keys(cases).map((name) => [`kernels_${name}/k.cuh`, kernel("odd")]);
  const project = makeProject(folder, {
    ...Object.fromEntries(variants),
    "more.mk": "T := ti\n$(T)dy:\n\trm precious\n",
  });
  project.write({
    precious: "",
    Makefile: read(project.at("Makefile")) + "include more.mk\nX := $(shell touch read)\n",
  });
  const before = snapshot(project.root);
  await Promise.all(
    Object.entries(cases).map(async ([name, message]) => {
      const { code, stdout, stderr } = await project.swap(["--", "b", name]);
      assert.deepEqual([code, stdout], [1, ""], name);
      assert.match(stderr, message);
    }),
  );
  assert.deepEqual(snapshot(project.root), before);
}, BUILDS);

test("missing and empty folders are named before anything is touched", async (folder) => {
  const project = makeProject(folder, { "kernels_none/notes.txt": "" });
  const refuses = async (args, message) => {
    const { code, stdout, stderr } = await project.swap(args);
    assert.deepEqual([code, stdout, exists(project.at(".kernel_swap"))], [1, "", false]);
    assert.match(stderr, message);
  };
  await refuses(["a", "c"], /source directory 'kernels_c' does not exist. The variants are a, b, none/);
  await refuses(["none"], /no \.cuh files found in 'kernels_none'/);
  Deno.removeSync(project.at("kernels"), { recursive: true });
  await refuses(["a"], /kernel directory 'kernels' does not exist/);
  Deno.mkdirSync(project.at("kernels"));
  await refuses(["a"], /no \*\.cuh files found in 'kernels'/);
});

test("jobs are submitted with just an sbatch that answers in words, and an squeue", async (folder) => {
  const jobs = { "verify.slurm": "#!/bin/sh\n", "verify_ncu.slurm": "#!/bin/sh\n" };
  const bin = join(folder, "bin");
  // Stand-ins for a site's wrappers.
  writeFiles(bin, {
    sbatch: `#!/bin/sh\necho "$*" >>${folder}/calls\necho Submitted batch job 42\n`,
    squeue: "#!/bin/sh\necho JOBID NAME\n",
  });
  for (const name of ["make", "cc", "as", "ld", "mkdir", "env"]) Deno.symlinkSync(findProgram(name), join(bin, name));
  const { code, stderr } = await makeProject(folder, jobs, { PATH: bin }).swap(["a", "--ncu", "--test"]);
  assert.equal(code, 0, stderr);
  assert.match(read(folder, "calls"), /^--parsable .*verify.slurm a\n--parsable .*afterok:42 .*verify_ncu.slurm a\n$/m);
}, BUILDS);

test("a build needs neither Slurm nor $USER, and mistakes in the flags are named", async (folder) => {
  const project = makeProject(folder, { "verify.slurm": "#!/bin/sh\n" });
  const bin = join(folder, "bin");
  Deno.mkdirSync(bin);
  for (const name of ["make", "cc", "as", "ld", "mkdir", "env"]) Deno.symlinkSync(findProgram(name), join(bin, name));
  const bare = (...args) => project.run(["env", "-u", "USER", `PATH=${bin}`, ...scriptArgv("kernel_swap"), ...args]);
  const [built, job, help, typo, none] = await Promise.all(
    [bare("a"), bare("b", "--test"), bare("--help"), bare("a", "--tset"), bare()],
  );
  assert.deepEqual([built, job, help, typo, none].map(({ code }) => code), [0, 1, 0, 1, 1]);
  assert.equal(await project.says("a"), "a");
  assert.match(job.stderr, /sbatch is not on the PATH/);
  assert.ok(!exists(project.at("build/test_gpt2_b")));
  assert.match(help.stdout, /^usage: kernel_swap[^]*examples:/);
  assert.match(typo.stderr, /unrecognized arguments: --tset/);
  assert.match(none.stderr, /Usage: kernel_swap <suffix>/);
}, BUILDS);
