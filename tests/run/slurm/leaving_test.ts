import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { read, waitFor, writeFiles } from "../../support/harness.ts";
import { slurmTests } from "../../support/slurm.ts";
import { assertExit, assertWhole, BENCH, datRows, standIn, user } from "./support.ts";

const test = slurmTests();

test("a killed submitter's jobs go on, keep other runs out, and are picked up", async (folder, cluster) => {
  const me = user(folder, cluster, { gated: true });
  const submitter = me.start("--slurm");
  await me.held();
  submitter.child.kill("SIGKILL");
  await submitter.done;
  for (const flags of [["--slurm"], ["--resume"]]) {
    assertExit(await me.run(...flags), 2, /a is in use by Slurm job \d+ \(1 running\)/);
  }
  assertExit(await me.startWith("-w", BENCH, "-o", "b").done, 2, /b is in use by Slurm job/);
  assertExit(await me.run("--slurm", "--resume", "--detach"), 0, /14 of 16 processes had finished[^]*Left Slurm job/);

  const back = me.start("--slurm", "--resume");
  me.release();
  const result = await back.done;
  assertExit(result, 0);
  assert.doesNotMatch(result.stderr, /Submitted/);
  assert.equal(me.calls().length, 16);
  assertWhole(folder, me);
});

test("a submitter killed before sbatch answered finds its jobs by name", async (folder, cluster) => {
  standIn(folder, "sbatch", '$real "$@" || exit; case $* in *--parsable*) kill -KILL $PPID; esac');
  const me = user(folder, cluster, { gated: true });
  assert.equal((await me.run("--slurm")).signal, "SIGKILL");
  await me.held();
  assertExit(await me.run("--slurm", "--resume", "--detach"), 0, /Picking up Slurm job \d+ \(1 running\)/);
  me.release();
  assertExit(await me.run("--slurm", "--resume"), 0);
  assert.equal(me.calls().length, 16);
});

test(
  "Ctrl-C leaves the jobs running and says so; --cancel ends them and keeps their results",
  async (folder, cluster) => {
    const me = user(folder, cluster, { gated: true });
    const submitter = me.start("--slurm");
    const { job } = await me.held();
    submitter.child.kill("SIGINT");
    assertExit(
      await submitter.done,
      130,
      new RegExp(`Left Slurm job ${job.split("_")[0]} to go on.*--resume.*--cancel`),
    );
    assert.deepEqual(await me.queue(), [job]);

    assertExit(await me.run("--cancel"), 0, /Cancelled 1 shard of Slurm job \d+\./);
    assert.deepEqual(await me.queue(), []);
    assert.deepEqual(me.results().map(({ status }) => status), Array(14).fill("ok"));
    assert.deepEqual(datRows(join(folder, "a")).map((row) => row[1]), ["6", "3", "6", "6"]);

    me.release();
    const changed = user(folder, cluster, { env: { OMP_NUM_THREADS: "8" } });
    assertExit(await changed.run("--slurm", "--resume"), 2, /the variable OMP_NUM_THREADS changed/);
    assertExit(await me.run("--slurm", "--resume"), 0, /1 case in 1 shard/);
    assert.equal(me.calls().length, 17);
    assertWhole(folder, me);
  },
);

test("--cancel works beside a waiting submitter, which records the cause", async (folder, cluster) => {
  const me = user(folder, cluster, { hook: "touch started; exec sleep 600" });
  const submitter = me.start("--slurm", "--sbatch=--gres=gpu:2", "--slurm-grace", 1);
  await waitFor(() => existsSync(join(folder, "started")));
  assertExit(await me.run("--slurm", "--cancel"), 0, /Cancelled 4 shards/);
  assertExit(await submitter.done, 1, /4 processes not run: /);
  assert.deepEqual(
    me.records().map(({ results: [{ cause }], unfinished }) => [cause, unfinished]),
    Array(16).fill(["cancelled", true]),
  );
});

test("results that nobody collected survive a local --resume, even without Slurm", async (folder, cluster) => {
  const me = user(folder, cluster);
  assertExit(await me.run("--slurm", "--detach"), 0, /Left Slurm job \d+ to go on/);
  await me.drained();
  assertExit(await user(folder, cluster, { env: { PATH: folder } }).run("--resume"), 0, /Collected 8 results/);
  assert.equal(me.calls().length, 16);
  assertWhole(folder, me);
});

test("results that nobody collected survive fresh runs, one output at a time", async (folder, cluster) => {
  const me = user(folder, cluster);
  assertExit(await me.run("--slurm", "--detach"), 0);
  await me.drained();
  for (const [side, before] of [["a", "1"], ["b", "2"]]) {
    assertExit(await me.startWith("-w", `${BENCH} --scale=7`, "-o", side, "-X", 2).done, 0, /1 case are replaced/);
    const firstTimes = (place) => datRows(place).map((row) => row[2]).map(Number).sort().join();
    assert.equal(firstTimes(join(folder, side)), `${before},${before},${before},7`);
    const [aside] = readdirSync(join(folder, side, "replaced"));
    assert.equal(firstTimes(join(folder, side, "replaced", aside)), before);
  }
  assert.ok(!existsSync(join(folder, "a/slurm")) && !existsSync(join(folder, "b/slurm")));
});

test("a bench that is rebuilt while its job waits is not timed", async (folder, cluster) => {
  writeFiles(folder, { bench: read(BENCH) });
  const me = user(folder, cluster);
  const submitter = me.startWith("-w", "./bench", "-o", "a", "-X", 2, "--slurm", "--sbatch=--hold");
  const [job] = await waitFor(async () => (await me.queue()).length > 0 && await me.queue());
  writeFiles(folder, { bench: read(BENCH) + "# again\n" });
  await cluster.run(["scontrol", "release", job]);
  assertExit(await submitter.done, 1, /job_failed: .*FAILED \(exit status 2\).*bench was changed after the job was/);
  assert.ok(!existsSync(join(folder, "calls")));
});

test("a run that can no longer be resumed still gets what its jobs finished", async (folder, cluster) => {
  const me = user(folder, cluster);
  assertExit(await me.run("--slurm", "--detach"), 0);
  await me.drained();
  assertExit(await me.run("--slurm", "--resume", "--seed", 4), 2, /Collected 8 results[^]*Cannot resume/);
  assert.equal(me.results().length, 16);
});
