// Resumes the runs in fixtures/formats/ that commit 091b9df was killed in.
import assert from "node:assert/strict";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fixture, read, run, scriptArgv, writeFiles } from "./harness.ts";

/** What the fixtures have in place of the folder that they were made in. */
export const STORED_IN = "/FOLDER";

const journalsIn = (cwd) => readdirSync(cwd, { recursive: true }).filter((path) => path.endsWith("journal.jsonl"));

/** When each process in the journals under `cwd` started. */
function startsIn(cwd) {
  const lines = journalsIn(cwd).flatMap((path) => read(cwd, path).trimEnd().split("\n")).map((line) =>
    JSON.parse(line)
  );
  return lines.filter(({ type }) => type === "process").map(({ startedAt }) => startedAt);
}

/** Copies a stored run into `folder`, as if it had been made there. Gives the run's own folder. */
export function unpack(folder, name) {
  const cwd = join(folder, "run");
  cpSync(fixture("formats", name), cwd, { recursive: true });
  for (const path of journalsIn(cwd)) writeFiles(cwd, { [path]: read(cwd, path).replaceAll(STORED_IN, cwd) });
  return cwd;
}

/**
 * Resumes the run in `cwd`, and asserts that its `kept` processes stay and that just `added` more are run. `before` is
 * a command to run the script under.
 */
export async function resume(script, args, { cwd, kept, added, before = [] }) {
  const earlier = startsIn(cwd);
  assert.equal(earlier.length, kept);
  const calls = join(cwd, "../calls");
  Deno.writeTextFileSync(calls, "");
  // Each stand-in runs $HOOK.
  const env = { HOOK: `echo >> '${calls}'`, XDG_STATE_HOME: join(cwd, "../state") };
  const result = await run([...before, ...scriptArgv(script), ...args, "--resume"], { cwd, env });
  assert.equal(read(calls).length, added, `${read(calls).length} processes ran, not ${added}:\n${result.stderr}`);
  const now = startsIn(cwd);
  assert.deepEqual(earlier.filter((start) => !now.includes(start)), []);
  assert.equal(now.length, kept + added);
  return result;
}

/** Leaves a finished run's journal as a kill before its last process would have. */
export function cutShort(journal) {
  Deno.writeTextFileSync(journal, read(journal).split("\n").slice(0, -3).join("\n") + "\n");
}
