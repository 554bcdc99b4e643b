// The fixture was written by version 0.1.0, and killed in its sixth process. Its bench and libraries are stand-ins.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fixture, read, run, runScript, writeFiles } from "../../support/harness.ts";
import { git, test } from "./repository.ts";

test("a run that the first release left half done keeps its builds, and is refused by --resume", async (cwd) => {
  await run(["cp", "-r", `${fixture("formats/autoperf-1-half-done")}/.`, cwd]);
  for (const build of readdirSync(join(cwd, "work"))) {
    const journal = join("work", build, "journal.jsonl");
    writeFiles(cwd, { [journal]: read(cwd, journal).replaceAll("FOLDER", cwd) });
  }
  await git(cwd, "init", "--quiet", "--initial-branch=develop", "repository");
  await run(["git", "fast-import", "--quiet"], { cwd: join(cwd, "repository"), stdin: read(cwd, "history.txt") });

  const flags = "--workdir work --repository repository --reference_commit HEAD~1 --commit HEAD " +
    "--suite suites.yaml:two --rounds 6 --resume";
  const env = { CALLS: join(cwd, "calls") };
  const { code, stderr } = await runScript("rocfft_perf", ["autoperf", ...flags.split(" ")], { cwd, env });
  assert.deepEqual([code, stderr.match(/^Using the build of/gm)?.length], [2, 2], stderr);
  assert.match(stderr, /Cannot resume .* version 1 /);
});
