import assert from "node:assert/strict";
import { readSource } from "../../../lib/experiment/result_sources.ts";
import { read, run, runScript, waitFor, writeFiles } from "../../support/harness.ts";
import { assertNoSecret, filesWithSecrets, PHRASE, SECRETS, TOKEN } from "../../support/secrets.ts";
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

async function release(cluster, { stderr }) {
  await cluster.run(["scontrol", "release", /Slurm (?:job|array) (\d+)/.exec(stderr)[1]]);
  await drained(cluster);
}

const HELD = ["--slurm", "--detach", "--sbatch=--hold"];

test("a side with --prepare that is rebuilt while the job waits is not timed", async (cwd, cluster) => {
  writeFiles(cwd, { b: standIn("row a 10") });
  const args = ["./b", "--prepare", "true", "--rounds", 1];
  const held = await versus(cwd, [...args, ...HELD], cluster.env);
  writeFiles(cwd, { b: standIn("row a 20") });
  await release(cluster, held);
  const log = await run(["sh", "-c", "cat versus-results/slurm/*/*.log"], { cwd });
  assert.match(log.stdout, /\/b was changed after the job was submitted/);
});

test("what one shard's --prepare builds is no rebuild to the next", async (cwd, cluster) => {
  writeFiles(cwd, { b: standIn("row a 10"), fresh: standIn("row a 20") });
  const args = ["./b {N}", "--case", "N=1,2", "--prepare", "sh -c 'cmp -s fresh b || cp fresh b'", "--rounds", 1];
  const { code, stderr } = await versus(
    cwd,
    [...args, "--slurm", "--sbatch=--nodelist=n1", "--sbatch=--exclusive"],
    cluster.env,
  );
  assert.equal(code, 0, stderr);
  assert.deepEqual(processesIn(cwd).map(({ results }) => results[0].status), ["ok", "ok"]);
});

test("--retry-failed reaches a failure in a round beyond the work's new end", async (cwd, cluster) => {
  writeFiles(cwd, {
    old: standIn("row a 10"),
    new: standIn('[ "$WAVEKIT_ROUND" = 3 ] && [ ! -e mended ] && exit 1; row a $((WAVEKIT_ROUND % 2 * 15 + 5))'),
  });
  assert.equal((await versus(cwd, ["./old", "./new", "--max-rounds", 4])).verdicts.a, "failed");
  writeFiles(cwd, { mended: "" });
  const args = ["./old", "./new", "--max-rounds", 3, "--resume", "--retry-failed", "--slurm"];
  const { stderr } = await versus(cwd, args, cluster.env);
  const last = processesIn(cwd).at(-1);
  assert.deepEqual([last.round, last.results[0].status], [3, "ok"], stderr);
});

test("of all Slurm's files only the worker's holds a secret, and only its owner can read it", async (cwd, cluster) => {
  writeFiles(cwd, { b: standIn('echo "$HF_TOKEN $DOOR" | tee "$SEEN" >&2; exit 1') });
  const args = ["./b", "--env", `${SECRETS} SEEN=${cluster.folder}/seen`, "--rounds", 1];
  await release(cluster, await versus(cwd, [...args, ...HELD], cluster.env));
  const [holder, ...others] = filesWithSecrets(cwd);
  assert.deepEqual(others, []);
  assert.match(holder, /shard-0\.json$/);
  assert.equal(Deno.statSync(`${cwd}/${holder}`).mode & 0o777, 0o600);
  assert.equal(read(cluster.folder, "seen"), `${TOKEN} ${PHRASE}\n`);
  assertNoSecret(cwd, await versus(cwd, [...args, "--slurm", "--resume"], cluster.env));
});

test("a worker stops by the rules of wavekit.yaml, and the check runs as a job", async (top, cluster) => {
  const versusSection = "versus: {commands: [./b 100, ./b 106], slurm: true, check: 'printenv SLURM_JOB_ID'}";
  writeFiles(top, {
    b: standIn("row tiny $1; row wild $((WAVEKIT_ROUND % 2 * $1 % 100 * 9 + 5))"),
    "wavekit.yaml": `${versusSection}\ncases: [{match: tiny, threshold: 10%}, {match: wild, gate: false}]`,
    ".git/x": "",
    "src/x": "",
  });
  const { code, verdicts, stderr } = await versus(`${top}/src`, [], cluster.env);
  assert.deepEqual([code, verdicts], [0, { tiny: "same", wild: "inconclusive" }], stderr);
  assert.equal(processesIn(top).length, 20);
});
