import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { measurementsIn, perf } from "../../support/fft_runs.ts";
import { fixture, read, test, writeFiles } from "../../support/harness.ts";

// The first release submitted two shards. One finished, and Slurm ended the other after one of its two processes.
const STORED = fixture("formats/slurm-1-half-done");
const SHARD = "out/slurm/603f5435/shard-1";

test("a shard of version 1 goes on in today's worker, and a resume collects every result", async (cwd) => {
  const names = readdirSync(STORED, { recursive: true }).filter((name) => statSync(join(STORED, name)).isFile());
  for (const name of names.sort()) writeFiles(cwd, { [name]: read(STORED, name).replaceAll("/home/user/run", cwd) });
  writeFiles(cwd, { go: "" });

  const worker = await perf(cwd, ["--slurm-worker", SHARD]);
  assert.deepEqual([worker.code, read(cwd, "calls4")], [0, "\n"], worker.stderr);
  writeFiles(cwd, { [`${SHARD}.exit`]: "0\n" });

  const problems = ["-N", 1, "-X", 4, "-C", "-I", "-D", -1, "-f", "single"];
  const resumed = await perf(cwd, ["run", ...problems, "--rounds", 2, "-w", "./bench", "-o", "out", "--resume"]);
  assert.deepEqual([resumed.code, read(cwd, "calls4")], [0, "\n"], resumed.stderr);
  const found = measurementsIn(cwd, "out").map(({ host, samples }) => [host === "n1", samples]);
  assert.deepEqual(found, [true, true, true, false].map((isOld) => [isOld, [1.5]]));
});
