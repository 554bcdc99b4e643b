import assert from "node:assert/strict";
import { readSource } from "../../../lib/experiment/result_sources.ts";
import { run, runScript, waitFor, writeFiles } from "../../support/harness.ts";
import { slurmTests } from "../../support/slurm.ts";
import { processesIn, standIn, versus } from "../../versus/support.ts";

const test = slurmTests();

const drained = (cluster) => waitFor(async () => (await cluster.run(["squeue", "-h"])).stdout === "");

test(
  "detached jobs choose their rounds as a local run does, and a resume may raise the limit",
  async (cwd, cluster) => {
    writeFiles(cwd, {
      old: standIn("row add 10; row wild 10"),
      new: standIn("row add $1 5; row wild $((WAVEKIT_ROUND % 2 * 15 + 5))"),
    });
    const args = ["./old {N}", "./new {N}", "--case", "N=10,12"];
    const detached = await versus(cwd, [...args, "--max-rounds", 16, "--slurm", "--detach"], cluster.env);
    assert.match(detached.stderr, /in 2 shards/);
    await drained(cluster);
    const there = await versus(cwd, [...args, "--max-rounds", 18, "--slurm", "--resume"], cluster.env);
    const here = await versus(cwd, [...args, "--max-rounds", 18, "-o", "local"]);
    assert.deepEqual([there.code, there.verdicts["N=10 add"], there.verdicts["N=12 add"]], [1, "same", "slower"]);
    assert.deepEqual(there.json.cases, here.json.cases);
    assert.equal(processesIn(cwd).length, processesIn(cwd, "local").length);
    const [stored] = await readSource({ argument: "run", parts: [`${cwd}/versus-results/journal.jsonl`] }, {
      subjects: [],
    });
    assert.match(stored.specs, /hostname: +\S/);
    const again = await runScript("compare", ["versus-results", "--json", "-"], { cwd });
    assert.deepEqual(JSON.parse(again.stdout).cases, there.json.cases);
  },
);

test("a library that is rebuilt while the job waits is not timed", async (cwd, cluster) => {
  writeFiles(cwd, { "l.c": "int t(void) { return T; }", "b.c": "int t(void); int main() { return !t(); }" });
  const library = (value) => run(["cc", "-shared", "-fPIC", `-DT=${value}`, "l.c", "-o", "libt.so"], { cwd });
  await library(1);
  await run(["cc", "b.c", "-o", "b", "-L.", "-lt", `-Wl,-rpath,${cwd}`], { cwd });
  const { stderr } = await versus(cwd, ["./b", "./b", "--slurm", "--detach", "--sbatch=--hold"], cluster.env);
  await library(2);
  await cluster.run(["scontrol", "release", /Slurm job (\d+)/.exec(stderr)[1]]);
  await drained(cluster);
  const log = await run(["sh", "-c", "cat versus-results/slurm/*/*.log"], { cwd });
  assert.match(log.stdout, /libt\.so was changed after the job was submitted/);
});
