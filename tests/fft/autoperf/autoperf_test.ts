import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { isAlive, read, runScript, startScript, waitFor, writeFiles } from "../../support/harness.ts";
import { cutShort } from "../../support/stored_runs.ts";
import { commit, git, PROJECT, SLOWER, SUITES, test } from "./repository.ts";

const TAG = "two_1D_single_forward_complex_out-of-place";
const words = (flags) => `autoperf --workdir work --c_compiler cc --threshold 40% ${flags}`.split(" ");
const autoperf = (folder, flags, env) => runScript("rocfft_perf", words(flags), { cwd: folder, env });
const work = (folder, kind, id, ...parts) => join(folder, "work", `${kind}-${id.slice(0, 6)}`, ...parts);
const builds = ({ stdout }) => stdout.match(/^local: cmake --build/gm)?.length ?? 0;

test("two refs in, a verdict and every report out, and each commit is built once", async (folder) => {
  writeFiles(folder, SUITES);
  const repository = join(folder, "repository");
  const fast = await commit(repository, PROJECT);
  await git(repository, "tag", "release");
  const slow = await commit(repository, SLOWER);
  // A library of the same name on the loader's path must not stand in for both builds.
  const env = { LD_LIBRARY_PATH: work(folder, "build", fast, "lib") };
  const compare = (flags) => autoperf(folder, `--repository file://${repository} ${flags}`, env);
  const first = await compare(
    "--reference_commit release --commit develop --suite suites.yaml:two --format pdf --format docx",
  );
  assert.equal(first.code, 1, first.stderr);
  assert.match(first.stdout, /^slower \(release wins\): 2$/m);
  assert.match(first.stdout, /round 10 of 10/);
  assert.equal(builds(first), 2);
  assert.deepEqual(readdirSync(work(folder, "doc", slow)).sort(), [
    "figs.docx",
    "figs.html",
    "figs.pdf",
    `group_0-${TAG}.sdat`,
  ]);
  for (const id of [fast, slow]) {
    for (const name of ["specs.txt", `${TAG}.mdat`, `${TAG}.ptsdat`]) {
      assert.ok(existsSync(work(folder, "build", id, name)), name);
    }
    assert.match(read(work(folder, "build", id, `${TAG}.dat`)), /\t100\t/);
  }

  // The slowdown of the suite `two` is still stored, and must not reach this verdict in reverse.
  const turned = await compare(`--reference_commit ${slow} --commit ${fast} --suite suites.yaml:other`);
  assert.deepEqual([turned.code, builds(turned)], [0, 0], turned.stderr);
  assert.match(turned.stdout, new RegExp(`^ncompare: 1\n.*\n.*\nfaster \\(${fast.slice(0, 6)} wins\\): 1$`, "m"));

  const linked = await compare("--reference_commit release --commit develop --suite suites.yaml:other --static");
  assert.deepEqual([linked.code, builds(linked)], [1, 0], linked.stderr);

  const same = await compare("--reference_commit release --commit develop~1 --suite suites.yaml:other");
  assert.deepEqual([same.code, builds(same)], [0, 0], same.stderr);
  assert.match(same.stderr, /compared with itself/);
  assert.match(same.stdout, /^ncompare: 1$/m);

  await commit(repository, PROJECT);
  const moved = await compare("--reference_commit release --commit develop --suite suites.yaml:other");
  assert.deepEqual([moved.code, builds(moved)], [0, 1], moved.stderr);
});

test("the old repository compares with projects/rocfft, and another library needs only its names", async (folder) => {
  writeFiles(folder, SUITES);
  await commit(join(folder, "old"), PROJECT);
  const slow = await commit(join(folder, "libraries"), SLOWER, "projects/rocfft");
  const flags = "--reference_repository old --repository libraries --reference_commit HEAD --commit HEAD " +
    "--suite suites.yaml:other --cmake_option NAME=mine --library libmine.so --bench dyna-mine-bench --label new";
  const result = await autoperf(folder, flags);
  assert.equal(result.code, 1, result.stderr);
  assert.match(result.stdout, /^faster \(new wins\): 0$/m);

  const altered = work(folder, "build", slow, "lib/libmine.so");
  Deno.writeTextFileSync(altered, "half a library");
  const again = await autoperf(folder, flags);
  assert.deepEqual([again.code, builds(again)], [1, 1], again.stderr);
});

test("a build that fails or is interrupted is never taken for a cached one, and its log is named", async (folder) => {
  writeFiles(folder, SUITES);
  // The trouble comes after the library is installed, where the original would call the build done.
  const hook = 'install(CODE "execute_process(COMMAND sh -c \\"\\$ENV{HOOK} true\\" COMMAND_ERROR_IS_FATAL ANY)")\n';
  const id = await commit(join(folder, "repository"), {
    ...PROJECT,
    "CMakeLists.txt": PROJECT["CMakeLists.txt"] + hook,
  }, "src");
  const flags =
    "--repository repository --reference_commit HEAD --commit develop --suite suites.yaml:other --source_dir src";
  const log = work(folder, "build", id, "build.log");

  const failed = await autoperf(folder, flags, { HOOK: "echo broken on purpose; false &&" });
  assert.equal(failed.code, 2);
  assert.ok(failed.stderr.includes(`Cannot build ${id}`) && failed.stderr.includes(`See ${log}`), failed.stderr);
  assert.match(read(log), /broken on purpose/);
  assert.ok(existsSync(work(folder, "build", id, "lib/librocfft.so")));

  const env = { HOOK: `echo $$ > ${folder}/pid; exec sleep 600;` };
  const { child, done } = startScript("rocfft_perf", words(flags), { cwd: folder, env });
  const pid = await waitFor(() => read(folder, "pid").trim(), 120_000);
  assert.match((await autoperf(folder, flags)).stderr, /Another autoperf is working/);
  child.kill("SIGINT");
  const stopped = await done;
  assert.deepEqual([stopped.code, stopped.stderr.includes(`Its log is ${log}`), isAlive(pid)], [130, true, false]);

  const mended = await autoperf(folder, flags);
  assert.deepEqual([mended.code, builds(mended)], [0, 1], mended.stderr);
  assert.match((await autoperf(folder, `${flags} --resume`)).stderr, /measured again/);
  const journals = readdirSync(folder, { recursive: true }).filter((path) => /build-\w+\/journal\.jsonl$/.test(path));
  for (const path of journals) cutShort(join(folder, path));
  assert.match((await autoperf(folder, `${flags} --resume --cmake_option A=1`)).stderr, /made with other options/);
  const changed = await autoperf(folder, `${flags} --cmake_option=-DCMAKE_C_FLAGS=-no-such-flag`);
  assert.equal(changed.code, 2, "other options make another build");
});

test("mistakes are found before anything is built", async (folder) => {
  await commit(join(folder, "repository"), PROJECT, "elsewhere");
  const mistakes = {
    "--commit HEAD --suite mdd": /Did you mean md\?/,
    "--commit develo --suite md": /"develo" names no commit/,
    "--commit HEAD --suite md --static --library x.so": /Give one of them/,
    "--commit HEAD --suite md --library ../x.so": /outside the build/,
    "--commit HEAD --suite md --retry-failed": /needs --resume/,
    "--commit HEAD --suite md": /no CMakeLists.txt.*--source_dir/,
  };
  for (const [flags, pattern] of Object.entries(mistakes)) {
    const result = await autoperf(folder, `--repository repository --reference_commit HEAD ${flags}`);
    assert.match(result.stderr, pattern);
    assert.deepEqual([result.code, builds(result)], [2, 0]);
  }
});
