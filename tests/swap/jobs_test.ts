import assert from "node:assert/strict";
import { read, waitFor } from "../support/harness.ts";
import { slurmTests } from "../support/slurm.ts";
import { BUILDS, exists, guardedTest, kernel, LARGE, makeProject } from "./project.ts";

const test = slurmTests();

const job = (more = "") =>
  `#!/bin/bash\n#SBATCH --output=verify_output.out\ncd "$SLURM_SUBMIT_DIR"\n${more}\nbuild/test_gpt2_$1\n`;
const JOBS = { "verify.slurm": job(), "verify_nsys.slurm": job("echo nsys"), "verify_ncu.slurm": job("echo ncu") };
const FAILING = { "kernels_b/k.cuh": kernel("b", "#define STATUS 7\n") };

function tableOf(stdout) {
  const rows = [...stdout.matchAll(/^(\w+) +(test|nsys|ncu) +(\S+) +(.*?)(?: +(\.kernel_swap\S+))?$/gm)];
  return rows.map(([, suffix, kind, id, state, log]) => ({ suffix, kind, id, state, log }));
}
const stateOf = async (cluster, id) =>
  (await cluster.run(["squeue", "-h", "-t", "all", "-o", "%T", "-j", id])).stdout.trim();

test("a queued job keeps its sources, binary and log, and --clean spares it", async (folder, cluster) => {
  const project = makeProject(folder, { "verify.slurm": job("cat kernels/k.cuh") }, cluster.env);
  const rows = [];
  for (const version of ["a1", "a2"]) {
    project.write({ "kernels_a/k.cuh": kernel(version) });
    const { code, stdout } = await project.swap(["--test", "a", "--sbatch=--hold"]);
    assert.equal(code, 0);
    assert.match(stdout, /^Running TEST \(sbatch verify.slurm a\)\.\.\.\nSubmitted batch job \d+\n[^]*\nDone\.\n$/m);
    rows.push(...tableOf(stdout));
  }
  assert.deepEqual(rows.map(({ state }) => state), Array(2).fill("PENDING (JobHeldUser)"));
  assert.match((await project.swap(["--clean", "--older-than", "0"])).stderr, /a job may still be queued/);
  await cluster.run(["scontrol", "release", rows.map(({ id }) => id).join(",")]);
  for (const { id } of rows) await waitFor(async () => await stateOf(cluster, id) === "COMPLETED");
  assert.deepEqual(rows.map(({ log }) => read(project.at(log))), [kernel("a1") + "a1\n", kernel("a2") + "a2\n"]);
  assert.equal((await project.swap(["--list"])).stdout.match(/test \d+ COMPLETED/g).length, 2);
  await project.swap(["--clean", "--older-than", "0"]);
  assert.ok(!exists(project.at(rows[0].log)));
}, BUILDS);

test("--wait profiles only after a pass, and fails if a job does", async (folder, cluster) => {
  const project = makeProject(folder, { ...JOBS, ...FAILING }, cluster.env);
  const { code, stdout } = await project.swap(["a", "b", "--ncu", "--test", "--nsys", "--wait"]);
  const rows = tableOf(stdout);
  assert.equal(code, 1);
  assert.deepEqual(rows.map(({ suffix, kind, state }) => `${suffix} ${kind} ${state}`), [
    "a test COMPLETED",
    "a nsys COMPLETED",
    "a ncu COMPLETED",
    "b test FAILED (exit status 7)",
    "b nsys not submitted: the test failed",
    "b ncu not submitted: the test failed",
  ]);
  assert.deepEqual(rows.slice(0, 4).map(({ log }) => read(project.at(log))), ["a\n", "nsys\na\n", "ncu\na\n", "b\n"]);
}, BUILDS);

test("without --wait, Slurm cancels the profiler of a failed test", async (folder, cluster) => {
  const project = makeProject(folder, { ...JOBS, ...FAILING }, cluster.env);
  const [, profiler] = tableOf((await project.swap(["b", "--test", "--nsys"])).stdout);
  await waitFor(async () => await stateOf(cluster, profiler.id) === "CANCELLED");
  assert.ok(!exists(project.at(profiler.log)));
}, BUILDS);

test("a missing or refused job file stops everything before the first build", async (folder, cluster) => {
  const project = makeProject(
    folder,
    { "verify.slurm": job(), "verify_ncu.slurm": job().replace("--output", "-p") },
    cluster.env,
  );
  const queue = async () => (await cluster.run(["squeue", "-h", "-t", "all", "-o", "%i"])).stdout;
  const before = await queue();
  for (
    const [flag, message] of [["--nsys", /'verify_nsys.slurm' does not exist/], [
      "--ncu",
      /verify_ncu.slurm: .*partition/,
    ]]
  ) {
    const { code, stdout, stderr } = await project.swap(["a", "--test", flag]);
    assert.deepEqual([code, stdout], [1, ""]);
    assert.match(stderr, message);
  }
  assert.equal(await queue(), before);
}, BUILDS);

test("Ctrl-C while waiting names the jobs that go on", async (folder, cluster) => {
  const project = makeProject(folder, { "verify.slurm": job(`touch ${folder}/started; exec sleep 600`) }, cluster.env);
  const { child, done } = project.start(["a", "--test", "--wait"]);
  await waitFor(() => exists(folder, "started"));
  child.kill("SIGINT");
  const { code, stdout, stderr } = await done;
  const [{ id }] = tableOf(stdout);
  assert.deepEqual([code, await stateOf(cluster, id)], [130, "RUNNING"]);
  assert.ok(stderr.includes(`scancel ${id}`));
  await cluster.run(["scancel", id]);
}, BUILDS);

test("--wait cancels a job that can never start, and says why", async (folder, cluster) => {
  const project = makeProject(folder, JOBS, cluster.env);
  const { code, stdout } = await project.swap(["a", "--test", "--wait", "--in-place", "--sbatch=--time=999"]);
  assert.equal(code, 1);
  const [{ id, state }] = tableOf(stdout);
  assert.match(state, /^CANCELLED \(it could never start: Partition/);
  assert.equal(await stateOf(cluster, id), "CANCELLED");
}, BUILDS);

await guardedTest(
  test,
  "a job reads linked data but cannot change it, and keeps its #SBATCH lines",
  async (folder, cluster) => {
    const script =
      "#!/bin/bash\n\n#SBATCH --gres=gpu:1\necho x >> data.bin\necho $1 $(wc -c < data.bin) $CUDA_VISIBLE_DEVICES\n";
    const project = makeProject(folder, { "verify.slurm": script, "data.bin": new Uint8Array(LARGE) }, cluster.env);
    Deno.chmodSync(project.at("verify.slurm"), 0o644);
    const before = project.files();
    const { code, stdout } = await project.swap(["a", "--test", "--wait"]);
    assert.equal(code, 0);
    assert.match(read(project.at(tableOf(stdout)[0].log)), new RegExp(`Read-only file system\na ${LARGE} \\d\n`));
    assert.deepEqual(project.files(), before);
  },
);

test(
  "a benchmark runs under Slurm, detached and resumed, without the variant whose test job failed",
  async (folder, cluster) => {
    const rates = {
      "kernels/k.cuh": kernel("9"),
      "kernels_a/k.cuh": kernel("3"),
      "kernels_b/k.cuh": kernel("1", "#define STATUS 7\n"),
    };
    const project = makeProject(folder, { ...JOBS, ...rates }, cluster.env);
    const args = ["--all", "--test", "--bench", "{artifact}", "--metric", "^", "--rounds", "3", "--slurm"];
    const left = await project.swap([...args, "--detach"]);
    assert.equal(left.code, 0, left.stderr);
    const { code, stdout } = await project.swap([...args, "--resume"]);
    assert.equal(code, 1);
    assert.match(
      stdout,
      /^FAILS: 1 of \d variants failed \(b\)\.\n\nBEST: a, 3\.000 times[^]*^- +b .* its test failed\n\nb: job \d+ ended as FAILED/m,
    );
  },
  BUILDS,
);

test(
  "a queued benchmark keeps a new one from building, and outlasts a rebuild of its variant",
  async (folder, cluster) => {
    const project = makeProject(folder, { "kernels/k.cuh": kernel("9"), "kernels_a/k.cuh": kernel("3") }, cluster.env);
    const args = ["a", "--bench", "env {artifact}", "--metric", "^", "--rounds", "3", "--slurm"];
    const refuses = async (flags, message) => {
      const { code, stdout, stderr } = await project.swap([...args, ...flags]);
      assert.deepEqual([code, stdout], [1, ""]);
      assert.match(stderr, message);
    };
    await refuses(["--sbatch=-pnone"], /Invalid partition/);
    const [, id] = /Left Slurm job (\d+)/.exec((await project.swap([...args, "--detach", "--sbatch=--hold"])).stderr);
    await refuses([], /bench is in use by Slurm job/);
    assert.equal((await project.swap(["a"])).code, 0);
    await cluster.run(["scontrol", "release", id]);
    assert.match((await project.swap([...args, "--resume"])).stdout, /^BEST: a, 3\.000 times/m);
  },
  BUILDS,
);

test("a job file that makes sbatch wait is listed as failed, not as refused", async (folder, cluster) => {
  const project = makeProject(folder, { "verify.slurm": "#!/bin/sh\n#SBATCH --wait\nexit 3\n" }, cluster.env);
  const { code, stdout } = await project.swap(["a", "--test", "--wait"]);
  assert.deepEqual([code, tableOf(stdout)[0].state], [1, "FAILED (exit status 3)"]);
}, BUILDS);

test(
  "--check runs under Slurm too, and --cancel ends a detached benchmark without a new build",
  async (folder, cluster) => {
    const project = makeProject(folder, {}, cluster.env);
    const args = ["a", "--check", "printenv SLURM_JOB_ID", "--bench", "sleep 600", "--slurm"];
    const left = await project.swap([...args, "--detach"]);
    assert.equal(left.code, 0, left.stderr);
    const queue = async () => (await cluster.run(["squeue", "-h"])).stdout;
    assert.notEqual(await queue(), "");
    project.write({ "kernels_a/k.cuh": kernel("edited") });
    const { code, stdout } = await project.swap([...args, "--cancel"]);
    assert.deepEqual([code, stdout, await queue()], [0, "", ""]);
  },
  BUILDS,
);

test("a sweep races each case in a job of its own, and a detached one is picked up again", async (folder, cluster) => {
  const project = makeProject(folder, {
    "build.sh": '#!/bin/sh\necho "echo time \\$(($1 > \\$1 ? $1 / \\$1 : \\$1 / $1)).000" > prog\n',
  }, cluster.env);
  const sweep = ["--param", "T=1..16:x2", "--case", "N=2,8", "--build", "./build.sh {T}", "--artifact", "prog"];
  const args = [...sweep, "--bench", "sh prog {N}", "--metric", "time", "--slurm", "--winners", "-"];
  assert.match((await project.swap([...args, "--detach"])).stderr, /in 2 shards/);
  const { code, stdout, stderr } = await project.swap([...args, "--resume"]);
  assert.equal(code, 0, stderr);
  assert.deepEqual(JSON.parse(stdout).cases.map(({ best, settled }) => [best.T, settled]), [["2", true], ["8", true]]);
});
