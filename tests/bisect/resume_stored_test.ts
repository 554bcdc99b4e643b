import assert from "node:assert/strict";
import { test } from "../support/harness.ts";
import { resume, unpack } from "../support/stored_runs.ts";
import { makeHistory } from "./history.ts";
import { withoutCompilers } from "./no_compilers.ts";

test("bisect resumes a stored search in the middle of a step", async (folder) => {
  const cwd = unpack(folder, "bisect-1-half-done");
  await makeHistory(cwd);
  const options = { cwd, kept: 19, added: 78, before: withoutCompilers(`${folder}/bin`) };
  const { code, stdout } = await resume("bisect", ["HEAD~5", "HEAD", "--bench", "./bench"], options);
  assert.equal(code, 0);
  assert.match(stdout, /^FOUND: .*"gemm" .* slower\.\ncommit \w+\n +Step 3\n/);
}, { needs: ["git"] });
