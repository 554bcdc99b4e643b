import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fixture, read, runScript, test, writeFiles } from "../support/harness.ts";
import { cutShort, resume, unpack } from "../support/stored_runs.ts";

test("versus resumes a stored run of two commands", async (folder) => {
  const cwd = unpack(folder, "versus-2-half-done/plain");
  const { code, stdout } = await resume("versus", ["./bench 10", "./bench 12"], { cwd, kept: 5, added: 7 });
  assert.equal(code, 1);
  assert.match(stdout, /^SLOWER: .* in 1 of 2 cases/);
});

test("versus resumes a stored run with --metric and --env", async (folder) => {
  const cwd = unpack(folder, "versus-2-half-done/metric");
  const args = ["./bench", "--env", "RATE=10", "--env", "RATE=20", "--metric", "rate:", "--unit", "GB/s"];
  const { code, stdout } = await resume("versus", [...args, "--rounds", 6], { cwd, kept: 5, added: 7 });
  assert.equal(code, 0);
  assert.match(stdout, /^FASTER: RATE=20 /);
});

test("versus resumes a stored sweep", async (folder) => {
  const cwd = unpack(folder, "versus-2-half-done/sweep");
  const args = ["./bench {T} {N}", "--param", "T=2,4,16", "--case", "N=16,256", "--metric", "time:", "--unit", "ms"];
  const { code, stdout } = await resume("versus", args, { cwd, kept: 9, added: 34 });
  assert.equal(code, 0);
  assert.match(stdout, /^N=16 +T=4 .*\nN=256 +T=16 /m);
});

/** Copies a stored run of a program that prints a profile. */
function unpackProfile(folder, name) {
  const cwd = unpack(folder, `versus-2-half-done/${name}`);
  for (const file of ["nsys.csv", "rocprofv3.csv"]) writeFiles(cwd, { [file]: read(fixture("inputs", file)) });
  return cwd;
}

for (const tool of ["nsys", "rocprofv3"]) {
  test(`a stored half of a run with ${tool}'s kernels as cases is set aside whole, and measured again`, async (folder) => {
    const cwd = unpackProfile(folder, tool);
    const args = [`./bench ${tool} 1`, `./bench ${tool} 2`, "--rounds", 2, "--resume", "--json", "-"];
    const { code, stdout, stderr } = await runScript("versus", args, { cwd });
    assert.match(stderr, /The earlier run is measured again: it stored a profile as a case for each kernel/);
    assert.doesNotMatch(stderr, /failed/);
    assert.deepEqual([code, JSON.parse(stdout).cases[0].name], [0, "GPU time"]);
    const aside = readdirSync(cwd, { recursive: true }).find((path) => /replaced.*journal.jsonl$/.test(path));
    assert.equal(JSON.parse((await runScript("compare", [aside, "--json", "-"], { cwd })).stdout).cases.length, 3);

    cutShort(join(cwd, "versus-results/journal.jsonl"));
    assert.match((await runScript("versus", args, { cwd })).stderr, /^Resuming: 3 of 4 processes/m);
  });
}

test("a stored run that chose a column of a profile goes on", async (folder) => {
  const cwd = unpackProfile(folder, "column");
  const args = ["./bench nsys 1", "./bench nsys 2", "--rounds", 2, "--value", "Med"];
  assert.doesNotMatch((await resume("versus", args, { cwd, kept: 2, added: 2 })).stderr, /failed/);
});
