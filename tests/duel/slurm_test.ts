import assert from "node:assert/strict";
import { writeFiles } from "../support/harness.ts";
import { PYTHON } from "../support/python.ts";
import { slurmTests } from "../support/slurm.ts";
import { duel } from "./duels.ts";

slurmTests()("duel shares its cases among Slurm jobs, which bring their own harness", async (cwd, cluster) => {
  writeFiles(cwd, {
    "k.py": `import os, time, numpy as np
assert os.environ["SLURM_JOB_ID"]
def inputs(N): return np.random.rand(N)
def slow(x): time.sleep(0.02); return x * 2
def fast(x): return x * (2 if len(x) < 9 else 3)`,
  });
  const args = ["k.py:slow", "k.py:fast", "--case", "N=8,9", "--slurm", "--shards", 2];
  const { code, stdout, processes } = await duel(cwd, args, cluster.env);
  assert.equal(code, 1);
  assert.match(stdout, /^failed +N=9 .*wrong: output.*^faster +N=8 /ms);
  assert.equal(new Set(processes.map(({ work }) => work)).size, 2);
}, { needs: [PYTHON] });
