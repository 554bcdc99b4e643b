import assert from "node:assert/strict";
import { join } from "node:path";
import { read, ROOT, writeFiles } from "../../support/harness.ts";
import { slurmTests } from "../../support/slurm.ts";

const test = slurmTests();

/** Runs `body` in a process of its own, with the client's functions in scope, and gives what it returns. */
async function withClient(folder, cluster, body, env = {}) {
  const modules = ["query", "status", "submit"].map((name) => `${ROOT}/lib/run/slurm/client/${name}.ts`);
  modules.push(join(ROOT, "lib/system/terminal.ts"));
  const code = `for (const path of ${JSON.stringify(modules)}) Object.assign(globalThis, await import(path));
    console.log(JSON.stringify(await (${body})()));`;
  const { stdout, stderr, code: status } = await cluster.run([Deno.execPath(), "eval", code], { cwd: folder, env });
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

test("jobs are followed to their ends, whatever those are", async (folder, cluster) => {
  writeFiles(folder, {
    "work/.keep": "",
    "say.sh": '#!/bin/sh\n#SBATCH -e fixed.err\necho "$1|$PWD|$SLURM_SUBMIT_DIR|${HIP_VISIBLE_DEVICES-none}" >&2\n',
    "fail.sh": "#!/bin/sh\nexit 7\n",
    "die.sh": "#!/bin/sh\nkill -9 $$\n",
  });
  const env = { HIP_VISIBLE_DEVICES: "3", SQUEUE_PARTITION: "other", SBATCH_WAIT: "1" };
  const { followed, cancelled } = await withClient(folder, cluster, async () => {
    const submit = (script, more) =>
      submitJob({ script, name: uniqueJobName("a b"), log: "other.log", ...more }, TERMINAL);
    const good = await submit("say.sh", { args: ["$(x) 'y"], cwd: "work", log: "new/100%j.log" });
    const bad = await submit("fail.sh");
    const tooLong = await submit("say.sh", { sbatch: ["--time=500"] });
    const jobs = [good, bad, await submit("die.sh"), await submit("say.sh", { after: bad }), tooLong];
    const followed = await followJobs([...jobs, { ...good, name: "a stranger" }], TERMINAL);
    return { followed: followed.map(describeStatus), cancelled: (await cancelJobs(jobs)).map(({ state }) => state) };
  }, env);
  // Slurm gives either reason, by which of its schedulers saw the job last.
  const plain = (text) => text.replace(/^CANCELLED.*/, "CANCELLED").replace("PartitionConfig", "PartitionTimeLimit");
  assert.deepEqual(followed.map(plain), [
    "COMPLETED",
    "FAILED (exit status 7)",
    "FAILED (signal 9)",
    "CANCELLED",
    "PENDING (PartitionTimeLimit: it can never start)",
    "UNKNOWN (Slurm has no record of it)",
  ]);
  assert.deepEqual(cancelled, ["COMPLETED", "FAILED", "FAILED", "CANCELLED", "CANCELLED"]);
  assert.equal(read(folder, "new/100%j.log"), `$(x) 'y|${folder}/work|${folder}/work|none\n`);
});

test("validation names Slurm's reason and queues nothing", async (folder, cluster) => {
  writeFiles(folder, { "good.sh": "#!/bin/sh\n", "dos.sh": "#!/bin/sh\r\ntrue\r\n" });
  const [good, partition, dos, queued] = await withClient(folder, cluster, async () => {
    const check = (more) =>
      validateJob({ script: "good.sh", name: "checked", log: "no/log", ...more }, TERMINAL).catch((error) =>
        error.message
      );
    const answers = [await check(), await check({ sbatch: ["-pnone"] }), await check({ script: "dos.sh" })];
    return [...answers, await findJobs({ name: "checked" })];
  });
  assert.equal(good, null);
  assert.match(partition, /^Slurm did not accept good.sh: .*Invalid partition name/);
  assert.match(dos, /DOS line breaks/);
  assert.deepEqual(queued, []);
});

test(
  "a job for drained nodes is queued and runs later, while one that fits no node is still refused",
  async (folder, cluster) => {
    writeFiles(folder, { "good.sh": "#!/bin/sh\n" });
    const setNodes = (...state) => cluster.run(["scontrol", "update", "NodeName=n1,n2", ...state]);
    await setNodes("State=DRAIN", "Reason=test");
    const { answers, job } = await withClient(folder, cluster, async () => {
      const asked = (gpus) => ({ script: "good.sh", name: "later", log: "log", sbatch: [`--gres=gpu:${gpus}`] });
      const check = (gpus) => validateJob(asked(gpus), TERMINAL).catch((error) => error.message);
      return { answers: [await check(1), await check(5)], job: await submitJob(asked(1), TERMINAL) };
    }).finally(() => setNodes("State=RESUME"));
    assert.equal(answers[0], null);
    assert.match(answers[1], /did not accept good.sh: .*configuration is not available/);
    const [status] = await withClient(folder, cluster, `() => followJobs([${JSON.stringify(job)}])`);
    assert.equal(status.state, "COMPLETED");
    assert.equal((await cluster.run(["squeue", "--noheader"])).stdout, "");
  },
);
