import assert from "node:assert/strict";
import { test } from "../support/harness.ts";
import { resume, unpack } from "../support/stored_runs.ts";

test("kernel_swap resumes a stored benchmark", async (folder) => {
  const cwd = unpack(folder, "kernel_swap-2-half-done");
  Deno.renameSync(`${cwd}/state`, `${cwd}/.kernel_swap`);
  const { code, stdout } = await resume("kernel_swap", ["a", "--bench", "--rounds", 6], { cwd, kept: 5, added: 7 });
  assert.equal(code, 0);
  assert.match(stdout, /^BEST: a, 1\.99\d times as fast/m);
}, { needs: ["flock"] });
