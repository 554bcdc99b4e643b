import assert from "node:assert/strict";
import { join } from "node:path";
import { read, runScript, waitFor } from "../../support/harness.ts";
import { slurmTests } from "../../support/slurm.ts";
import { assertExit, assertWhole, standIn, user } from "./support.ts";

const test = slurmTests();
const lostOf = (me) => me.records().filter(({ unfinished }) => unfinished);

test("a killed shard is a result with a cause, and --resume submits only what it left", async (folder, cluster) => {
  const me = user(folder, cluster, { gated: true });
  const submitter = me.start("--slurm");
  const { pid, job } = await me.held();
  Deno.kill(pid, "SIGKILL");
  const cause = `job_failed: Slurm job ${job} ended as FAILED \\(exit status 137\\)`;
  assertExit(await submitter.done, 1, new RegExp(`2 processes not run: ${cause}; log: a/logs/`));
  assert.deepEqual(lostOf(me).map(({ round, results: [{ side, status }] }) => [side, round, status]), [[
    "a",
    1,
    "failed",
  ], [
    "b",
    1,
    "failed",
  ]]);
  assert.match(read(folder, "b", lostOf(me)[1].log), /^Job \d+ on n\d, GPU \d/);
  // b takes twice as long, which is an answer. The other way round, what never ran leaves none.
  assert.equal((await runScript("compare", ["a", "b"], { cwd: folder })).code, 1);
  const judged = await runScript("compare", ["b", "a"], { cwd: folder });
  assert.equal(judged.code, 3, judged.stdout);
  assert.match(judged.stdout, /^NO ANSWER: [^]*2 processes never ran\. To go on, run:\n.* --slurm --resume$/m);

  me.release();
  assertExit(await me.run("--slurm", "--resume"), 0, /14 of 16 processes had finished[^]*1 case in 1 shard/);
  assert.equal(me.calls().length, 17);
  assertWhole(folder, me);
});

test("a requeued shard goes on where it was", async (folder, cluster) => {
  const me = user(folder, cluster, { gated: true });
  const submitter = me.start("--slurm");
  const { job } = await me.held();
  await cluster.run(["scontrol", "requeue", job]);
  await waitFor(async () => (await me.queue("%T")).join() === "PENDING");
  me.release();
  // Slurm would hold it for two minutes.
  await cluster.run(["scontrol", "update", `job=${job}`, "StartTime=now+1"]);
  assertExit(await submitter.done, 0);
  assert.equal(me.calls().length, 17);
  assertWhole(folder, me);
});

test("jobs that can never start are cancelled, with the reason", async (folder, cluster) => {
  const me = user(folder, cluster);
  assertExit(await me.run("--slurm", "--sbatch=--time=500", "--detach"), 0);
  // Slurm gives either reason, by which of its schedulers saw the job last.
  const why = "Partition(Config|TimeLimit)";
  await waitFor(async () => (await me.queue("%r")).every((reason) => reason.match(why)));
  assertExit(await me.run("--slurm", "--resume", "--detach"), 0, new RegExp(`pending \\(${why}, which will not pass`));
  assertExit(await me.run("--slurm", "--resume"), 1, new RegExp(`never_started: .*\\(${why}\\)`));
  assert.equal(lostOf(me).length, 16);
  assert.deepEqual(await me.queue(), []);
});

test("a time limit, known only from a stand-in for accounting, says how to get more", async (folder, cluster) => {
  standIn(
    folder,
    "squeue",
    '[ ! -e purged ] || { echo "error: Invalid job id specified" >&2; exit 1; }; exec $real "$@"',
  );
  const me = user(folder, cluster, { gated: true });
  assertExit(await me.run("--slurm", "--detach"), 0);
  const { job } = await me.held();
  const name = (await cluster.run(["squeue", "-ho%j"])).stdout.trim();
  await cluster.run(["scancel", job]);
  await me.drained();
  Deno.writeTextFileSync(join(folder, "purged"), "");
  standIn(folder, "sacct", `rm purged; echo '${job}|TIMEOUT|0:15|n1|${name}'`);
  me.release();
  assertExit(await me.run("--slurm", "--resume"), 0, /ended as TIMEOUT; ask for more with --sbatch=--time/);
  assertWhole(folder, me);
});

test("a purged job that nothing remembers is lost", async (folder, cluster) => {
  standIn(folder, "squeue", '$real "$@" | grep -v -e FAILED -e COMPLETING; exit 0');
  const me = user(folder, cluster, { gated: true });
  const submitter = me.start("--slurm", "--slurm-grace", 0);
  const { pid } = await me.held();
  const [, jobScript] = /^PPid:\s*(\d+)/m.exec(read(`/proc/${pid}/status`));
  await cluster.run(["sh", "-c", `kill -KILL ${jobScript} ${pid}`]);
  assertExit(await submitter.done, 1, /2 processes not run: lost: .* is gone, and Slurm has no record/);
});

test("files that show up after the job has ended are waited for", async (folder, cluster) => {
  // This stand-in calls a job complete while it still runs, which looks the same from here.
  standIn(folder, "squeue", '$real "$@" | sed "s/RUNNING\\|PENDING/COMPLETED/"; echo >>asked');
  const me = user(folder, cluster, { gated: true });
  const submitter = me.start("--slurm");
  await me.held();
  await waitFor(() => read(folder, "asked").length >= 2);
  me.release();
  assertExit(await submitter.done, 0);
  assertWhole(folder, me);
});

test("files that show up after the grace time are collected by --resume", async (folder, cluster) => {
  standIn(folder, "squeue", '$real "$@" | if [ -e held ]; then sed s/RUNNING/COMPLETED/; else cat; fi');
  const me = user(folder, cluster, { gated: true });
  assertExit(await me.run("--slurm", "--slurm-grace", 0.5), 1, /lost: .*results have not shown up/);
  me.release();
  await me.drained();
  assertExit(await me.run("--slurm", "--resume"), 0, /Collected/);
  assert.equal(me.calls().length, 16);
  assertWhole(folder, me);
});

test("a site's chatter and a cluster's name in sbatch's answer are understood", async (folder, cluster) => {
  standIn(folder, "sbatch", 'echo "sbatch: 17 hours of quota left" >&2; echo Welcome; $real "$@" | sed "s/$/;far/"');
  standIn(folder, "squeue", 'echo "$1" >>asked; shift; echo "CLUSTER: far"; exec $real "$@"');
  const me = user(folder, cluster, { gated: true });
  const startedAt = performance.now();
  const submitter = me.start("--slurm");
  await me.held();
  me.release();
  assertExit(await submitter.done, 0);
  assert.match(read(folder, "asked"), /^(--clusters=far\n)+$/);
  // One query covers all four shards, and the next is at least 1.6 s away.
  assert.ok(read(folder, "asked").match(/\n/g).length <= 1 + (performance.now() - startedAt) / 1600);
});

test("a submission that timed out is looked up, and repeated only if it was not queued", async (folder, cluster) => {
  standIn(
    folder,
    "sbatch",
    `case $* in *--test-only*) exec $real "$@"; esac
    echo >>tries; [ $(wc -l <tries) = 1 ] || $real "$@" >/dev/null
    echo "sbatch: error: Batch job submission failed: Socket timed out on send/recv operation" >&2; exit 1`,
  );
  const me = user(folder, cluster);
  assertExit(await me.run("--slurm"), 0, /Socket timed out.*Looking whether the job was queued/);
  await me.drained();
  assert.equal(read(folder, "tries").length, 2);
  assert.equal(me.calls().length, 16);
});

test("a controller that does not answer says nothing about the jobs", async (folder, cluster) => {
  standIn(
    folder,
    "squeue",
    'echo >>asked; echo "slurm_load_jobs error: Unable to contact slurm controller" >&2; exit 1',
  );
  const me = user(folder, cluster, { gated: true });
  const submitter = me.start("--slurm", "--slurm-grace", 0);
  await me.held();
  // By the second query the first has drawn its warning.
  await waitFor(() => read(folder, "asked").length >= 2);
  submitter.child.kill("SIGTERM");
  assertExit(await submitter.done, 143, /Unable to contact slurm controller\. Still waiting/);
  assertExit(await me.run("--slurm", "--resume"), 2, /a has Slurm jobs that may be live/);
  assert.equal(lostOf(me).length, 0);
  me.release();
  await me.drained();
  assertExit(await me.run("--slurm", "--resume"), 0);
  assert.equal(me.calls().length, 16);
});
