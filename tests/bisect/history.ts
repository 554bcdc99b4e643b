import assert from "node:assert/strict";
import { run, writeFiles } from "../support/harness.ts";

const DATE = "2026-01-01T00:00:00Z";

/** With these, a commit has the same hash on every machine. */
const FIXED = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "test",
  GIT_AUTHOR_EMAIL: "test@example.invalid",
  GIT_AUTHOR_DATE: DATE,
  GIT_COMMITTER_NAME: "test",
  GIT_COMMITTER_EMAIL: "test@example.invalid",
  GIT_COMMITTER_DATE: DATE,
};

// A stand-in, whose figures are made up. A stored run holds these commits' hashes, so do not edit it.
const BENCH = `#!/bin/sh
eval "$HOOK"
read cost < cost
echo case,value,unit
echo "gemm,$cost.0$(( (WAVEKIT_ROUND * cost) % 7 )),ms"
echo "copy,20.0$(( (WAVEKIT_ROUND * cost) % 5 )),ms"
`;

/** Makes a repository of six commits, of which the fourth makes gemm slower. */
export async function makeHistory(cwd) {
  const git = async (...args) => {
    const { code, stderr } = await run(["git", ...args], { cwd, env: FIXED });
    assert.equal(code, 0, stderr);
  };
  await git("init", "--initial-branch=main");
  for (const [step, cost] of [11, 11, 11, 16, 16, 16].entries()) {
    writeFiles(cwd, { bench: BENCH, cost: `${cost}\n` });
    await git("add", "bench", "cost");
    await git("commit", "--allow-empty", "-m", `Step ${step}`);
  }
}
