import assert from "node:assert/strict";
import { bisect, commit, COSTS } from "../../support/commits.ts";
import { slurmTests } from "../../support/slurm.ts";

const test = slurmTests();

test("a bisection times on Slurm, and can be left, cancelled and resumed", async (cwd, cluster) => {
  await commit(cwd, COSTS);
  const culprit = await commit(cwd, { "base.cost": "20\n" });
  await commit(cwd, {});
  const args = ["HEAD~2", "HEAD", "--bench", "./bench"];
  const left = await bisect(cwd, [...args, "--slurm", "--detach", "--sbatch=--hold"], cluster.env);
  assert.match(left.stderr, /Left Slurm job/);
  assert.match((await bisect(cwd, args, cluster.env)).stderr, /is in use by Slurm/);
  assert.match((await bisect(cwd, [...args, "--cancel"], cluster.env)).stderr, /Cancelled 1 shard/);
  const { code, json, stderr } = await bisect(cwd, [...args, "--slurm", "--resume"], cluster.env);
  assert.deepEqual([code, json.commit, stderr.match(/in 1 shard/g).length], [0, culprit, 3], stderr);
});
