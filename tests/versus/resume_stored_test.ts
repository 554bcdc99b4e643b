import assert from "node:assert/strict";
import { test } from "../support/harness.ts";
import { resume, unpack } from "../support/stored_runs.ts";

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
