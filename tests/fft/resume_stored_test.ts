import assert from "node:assert/strict";
import { runScript, test } from "../support/harness.ts";
import { resume, unpack } from "../support/stored_runs.ts";

test("rocfft_perf resumes a stored run on two sides", async (folder) => {
  const cwd = unpack(folder, "rocfft_perf-2-half-done");
  const problems = ["-X", 4, "-C", "-I", "-D", "-1", "-f", "single", "-N", 3];
  const args = ["run", ...problems, "--rounds", 4, "-w", "./bench 10", "-o", "old", "-w", "./bench 12", "-o", "new"];
  assert.equal((await resume("rocfft_perf", args, { cwd, kept: 7, added: 9 })).code, 0);
  const { code, stdout } = await runScript("compare", ["old", "new"], { cwd });
  assert.equal(code, 1);
  assert.match(stdout, /^SLOWER: .* in 2 of 2 cases/);
});
