import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { perf } from "../../support/fft_runs.ts";
import { fixture, read, test, writeFiles } from "../../support/harness.ts";
import { recordsIn } from "../../support/journals.ts";

// The first release submitted two shards. One finished, and Slurm ended the other after one of its two processes.
const STORED = fixture("formats/slurm-1-half-done");
const ARGS = [
  "run",
  "-N",
  1,
  "-X",
  4,
  "-C",
  "-I",
  "-D",
  -1,
  "-f",
  "single",
  "--rounds",
  2,
  "-w",
  "./bench",
  "-o",
  "out",
];

function unpack(cwd) {
  const names = readdirSync(STORED, { recursive: true }).filter((name) => statSync(join(STORED, name)).isFile());
  for (const name of names.sort()) writeFiles(cwd, { [name]: read(STORED, name).replaceAll("/home/user/run", cwd) });
  // The jobs are marked as seen to end, so that no Slurm is needed.
  const ledger = "out/slurm/603f5435/run.json";
  writeFiles(cwd, { go: "", [ledger]: read(cwd, ledger).replace('"id":"2"', '"id":"2","ended":true') });
}

const foundIn = (cwd, folder) => recordsIn(cwd, folder).map(({ host, results: [{ samples }] }) => [host, samples]);
const LEFT_BY_JOBS = Array(3).fill(["n1", [1.5]]);

test("--resume collects what the jobs of version 1 left, and says why it cannot go on", async (cwd) => {
  unpack(cwd);
  const { code, stderr } = await perf(cwd, [...ARGS, "--resume"]);
  assert.equal(code, 2, stderr);
  assert.match(stderr, /Collected 3 results[^]*Cannot resume .* version 1 /);
  assert.deepEqual(foundIn(cwd, "out"), LEFT_BY_JOBS);
});

test("a new run sets aside what the jobs of version 1 left", async (cwd) => {
  unpack(cwd);
  const { code, stderr } = await perf(cwd, ARGS);
  assert.equal(code, 0, stderr);
  const [aside] = readdirSync(join(cwd, "out/replaced"));
  assert.deepEqual(foundIn(cwd, `out/replaced/${aside}`), LEFT_BY_JOBS);
  assert.equal(recordsIn(cwd, "out").length, 4);
});
