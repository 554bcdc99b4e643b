import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { VERSION } from "../../lib/core/version.ts";
import { commit, git } from "../support/commits.ts";
import { fixture, read, runScript, test, writeFiles } from "../support/harness.ts";
import { assertNoSecret, SECRETS } from "../support/secrets.ts";
import { processesIn, verdictsOf } from "./support.ts";

// A stand-in. Its arguments are its figures, which move a little with the round. The last moves a lot.
const BENCH = `#!/bin/sh
[ $1 != - ] || set -- $(cat figures)
[ "$6" != --verify ] || exit $(($1 != 100))
wobble=$(( (WAVEKIT_ROUND * ($2 + 1)) % 5 ))
echo case,value,unit
echo "gemm,$1.0$wobble,ms"; echo "tiny,$2.0$wobble,ms"; echo "allreduce,$3.0$wobble,ms"; echo "score,$4.0$wobble,pts"
echo "allreduce_wild,$((100 + WAVEKIT_ROUND % 2 * $5)).01,ms"
`;
const OLD = "./bench 100 100 100 100 0";
const NEW = "./bench 100 106 150 120 90";
const RULES = `cases:
  - {match: ^tiny, threshold: 10%}
  - {match: ^allreduce, gate: false}
  - {match: ^score, direction: higher}
  - {match: ^gone, gate: false}
`;
const GATE = `versus:
  commands: [${OLD}, ${NEW}]
  env: ${SECRETS}
  threshold: 3%
  max_time: 10m
  junit: junit.xml
${RULES}`;
const VERDICTS = { gemm: "same", tiny: "same", allreduce: "slower", allreduce_wild: "inconclusive", score: "faster" };

async function judge(script, cwd, ...args) {
  const result = await runScript(script, [...args, "--json", "r.json"], { cwd });
  assert.ok(existsSync(join(cwd, "r.json")), result.stderr);
  const json = JSON.parse(read(cwd, "r.json"));
  Deno.removeSync(join(cwd, "r.json"));
  return { ...result, json };
}

test("a bare versus is the whole gate from any subfolder, and its journal keeps the rules", async (top) => {
  writeFiles(top, { bench: BENCH, "wavekit.yaml": GATE, ".git/x": "", "src/x": "" });
  const cwd = join(top, "src");
  const gate = await judge("versus", cwd, "--markdown", "r.md", "--html", "r.html", "--csv", "r.csv");
  assert.deepEqual([gate.code, verdictsOf(gate.json)], [0, VERDICTS]);
  assert.match(gate.stderr, /^Using the settings in ..\/wavekit.yaml, and working in its folder/);
  assert.match(gate.stderr, /warning: The rule "\^gone" matches no case/);
  assert.match(gate.stdout, /^FASTER: .* 1 of 3 cases.*; 2 cases are outside the gate \(1 slower/);
  assert.equal(processesIn(top).length, 20, "a case outside the gate does not prolong the run");
  assert.match(read(top, "junit.xml"), /failures="0" errors="0"/);
  for (const text of [gate.stdout, read(cwd, "r.csv")]) assert.match(text, /rule \^tiny: threshold 10%/);
  for (const text of [read(cwd, "r.md"), read(cwd, "r.html"), read(top, "junit.xml")]) {
    assert.match(text, /Judged by wavekit .* Benchmark: .*tiny: threshold 10%.* Machine: .* Command: /);
  }
  assert.equal(gate.json.judged.wavekit, VERSION);
  assert.ok(gate.json.judged.machines[0].startsWith(hostname()));

  Deno.removeSync(join(top, "wavekit.yaml"));
  assertNoSecret(top, gate);
  const stored = await judge("compare", top, "versus-results");
  assert.deepEqual([stored.code, verdictsOf(stored.json), stored.json.judged], [0, VERDICTS, gate.json.judged]);
  writeFiles(top, { "strict.yaml": "cases: []" });
  assert.equal((await judge("compare", top, "versus-results", "--config", "strict.yaml")).code, 1);
});

test("a flag beats the file, and a run resumes only under its rules", async (cwd) => {
  writeFiles(cwd, { bench: BENCH, "wavekit.yaml": GATE });
  const fixed = await judge("versus", cwd, OLD, "./bench 105 106 100 100 0", "--rounds", 8);
  assert.deepEqual([fixed.code, verdictsOf(fixed.json).gemm, verdictsOf(fixed.json).tiny], [1, "slower", "same"]);
  assert.equal((await judge("versus", cwd, "--max-rounds", 2)).code, 3);
  writeFiles(cwd, { "other.yaml": GATE.replace("10%", "20%"), "bad.yaml": GATE.replace("3%", "much") });
  const other = await runScript("versus", ["--resume", "--config", "other.yaml"], { cwd });
  assert.match(other.stderr, /Cannot resume .*the case rules changed/);
  const resumed = await judge("versus", cwd, "--resume");
  assert.deepEqual([resumed.code, verdictsOf(resumed.json)], [0, VERDICTS]);
  assert.match(resumed.stderr, /Resuming: 4 processes/);
  const bad = await runScript("versus", ["--config", "bad.yaml"], { cwd });
  assert.match(bad.stderr, /versus: bad.yaml:4: --threshold: cannot read "much"/);
});

test("--no-NAME undoes a switch of the file, with the settings that need it", async (cwd) => {
  const switches = "  slurm: true\n  sbatch: --time=5\n  dry_run: true\n  clean: true\ncases:";
  writeFiles(cwd, { bench: BENCH, "wavekit.yaml": GATE.replace("cases:", switches) });
  const local = await judge("versus", cwd, "--no-slurm", "--no-dry_run", "--no-clean", "--rounds", 1);
  assert.equal(verdictsOf(local.json).allreduce, "slower");
  assert.match((await runScript("versus", ["--no-allow-bias"], { cwd })).stderr, /unrecognized arguments/);
});

test("a rule's direction does not spread to the other cases of its unit", async (cwd) => {
  const table = (penalty) => `case,value,unit\nscore,100.0,pts\npenalty,${penalty},pts\n`;
  writeFiles(cwd, { "old.csv": table("100.0"), "new.csv": table("200.0"), "wavekit.yaml": RULES });
  const unknown = await runScript("compare", ["old.csv", "new.csv"], { cwd });
  assert.match(unknown.stderr, /"penalty" does not say whether more is better/);
  const lower = await judge("compare", cwd, "old.csv", "new.csv", "--no-higher-is-better");
  assert.deepEqual([lower.code, verdictsOf(lower.json).penalty], [1, "slower"]);
});

test("bisect takes the gate's build, benchmark and rules", async (top) => {
  const gate = `versus:\n  command: ./bench -\n  build: cp source figures\n  commit: [HEAD~3, HEAD]\n${RULES}`;
  await git(top, "init", "-q");
  const ids = [];
  for (const source of ["100 100 100", "100 106 300", "130 106 300", "130 107 300"]) {
    ids.push(await commit(top, { bench: BENCH, "wavekit.yaml": gate, "src/x": "", source: `${source} 100 0` }));
  }
  const cwd = join(top, "src");
  const gated = await judge("versus", cwd);
  assert.deepEqual([gated.code, gated.json.judged.commits.map(({ commit }) => commit)], [1, [ids[0], ids[3]]]);
  assert.match(gated.stderr, new RegExp(`^Judged by .* Commits: HEAD~3 at ${ids[0].slice(0, 12)}, .* Machine: `, "m"));
  const found = await judge("bisect", cwd, "HEAD~3", "HEAD");
  assert.match(found.stdout, new RegExp(`^FOUND: ${ids[2].slice(0, 12)}`));
  assert.match(found.stderr, new RegExp(`Commits: ${ids[0].slice(0, 12)}, `));
  const alike = await judge("bisect", cwd, "HEAD~3", "HEAD~2");
  assert.match(alike.stdout, /differ only outside the gate/);
  const outside = await judge("bisect", cwd, "HEAD~3", "HEAD~1", "--filter", "^allreduce$");
  assert.equal(outside.json.commit, ids[1], "a case outside the gate is followed when it alone is asked for");
  assert.equal((await runScript("versus", ["--clean"], { cwd })).stdout, "", "--clean alone runs no gate");
}, { needs: ["git"] });

test("typed sides are not paired with the file's commits", async (cwd) => {
  writeFiles(cwd, { bench: BENCH, "wavekit.yaml": "versus:\n  command: ./bench -\n  commit: main\n" });
  for (const sides of [[OLD, NEW], ["--env", "A=1", "--env", "A=2"]]) {
    const { code, stderr } = await runScript("versus", sides, { cwd });
    assert.equal(code, 2);
    assert.match(stderr, /wavekit.yaml.*3: --commit is set here.*--no-config/);
  }
});

test("bisect profiles where the gate does", async (cwd) => {
  writeFiles(cwd, { "wavekit.yaml": "versus: {command: ./bench, profile: true, unit: ms}\n" });
  const [gate, search] = [await runScript("versus", [], { cwd }), await runScript("bisect", ["a", "b"], { cwd })];
  assert.match(gate.stderr, /--profile /);
  assert.equal(search.stderr, gate.stderr.replace("versus:", "bisect:"));
});

test("trend takes the gate's threshold and rules", async (cwd) => {
  const nights = [...Array(8).keys()].map((night) => {
    const row = (name, late) => `${name},${night < 5 ? 100 : late}.0${night % 3},ms\n`;
    return [`${night}.csv`, `case,value,unit\n${row("gemm", 103)}${row("tiny", 108)}${row("allreduce", 150)}`];
  });
  writeFiles(cwd, { ...Object.fromEntries(nights), "wavekit.yaml": `versus: {threshold: 5%}\n${RULES}` });
  const names = nights.map(([name]) => name);
  const ruled = await judge("trend", cwd, ...names);
  assert.equal(ruled.code, 0, ruled.stdout);
  assert.match(ruled.stderr, /"\^gone" matches no case/);
  assert.deepEqual(ruled.json.cases.find(({ name }) => name === "tiny").rule, { matches: ["^tiny"], threshold: 0.1 });
  assert.equal((await judge("trend", cwd, ...names, "--no-config")).code, 1);
});

test("--check fails a wrong side before anything is timed, whatever the rules", async (cwd) => {
  writeFiles(cwd, { bench: BENCH, "wavekit.yaml": "cases: [{match: ., gate: false, direction: lower}]" });
  const check = ["--check", "{command} --verify", "--rounds", 1];
  const wrong = await judge("versus", cwd, OLD, "./bench 50 50 50 50 0", ...check, "--junit", "r.xml");
  assert.deepEqual([wrong.code, wrong.json.sides.map(({ passed }) => passed)], [1, [true, false]]);
  assert.match(read(cwd, "r.xml"), /failures="1"/);
  assert.ok(!existsSync(join(cwd, "versus-results/journal.jsonl")));
  assert.equal((await judge("versus", cwd, OLD, NEW, ...check)).code, 0);
  assert.equal((await judge("compare", cwd, "versus-results")).json.cases.length, 5);

  const sweep = await judge("versus", cwd, "./bench {T} 1 1 1 0", "--param", "T=100,50", ...check);
  assert.equal(sweep.code, 1);
  assert.deepEqual(processesIn(cwd).map(({ sides }) => sides), [["T=100"]]);
});

test("kernel_swap and a subcommand take their sections, and the script's own file beats the shared one", async (top) => {
  const swap = "build: cp kernels/k.cuh prog, artifact: prog, bench: 'cat {artifact}', metric: 'time:', rounds: 6";
  const runs = ["ref", "new"].map((side) => fixture("fft/golden", side));
  writeFiles(top, {
    "wavekit.yaml": `kernel_swap: {${swap}}\nrocfft_perf: {test: {runs: [${runs}], method: moods}}\n` +
      "cases: [{match: cat, threshold: 10%}]",
    "kernels/k.cuh": "time: 100.00 ms",
    "kernels_a/k.cuh": "time: 105.00 ms",
    ".git/x": "",
    "src/x": "",
  });
  const ranked = await runScript("kernel_swap", ["a", "--bench"], { cwd: join(top, "src") });
  assert.match(ranked.stdout, /a +105.0 ms .* same; rule cat: threshold 10%.*6 rounds/s, ranked.stderr);
  writeFiles(top, { "kernel_swap.yaml": "rounds: 1" });
  assert.match((await runScript("kernel_swap", ["a", "--bench"], { cwd: top })).stdout, /; 1 round\./);
  assert.match((await runScript("rocfft_perf", ["test"], { cwd: top })).stdout, /^ncompare: [1-9]/m);
});
