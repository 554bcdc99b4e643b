import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { read, ROOT, run, test } from "../support/harness.ts";

// It runs in a process of its own, so that all that it prints can be seen.
async function runThrice(root) {
  const { runPlan } = await import(`${root}/lib/run/runner.ts`);
  const { commandProtocol: protocol } = await import(`${root}/lib/run/command/protocol.ts`);
  const told = [];
  const notifier = { note: (line) => told.push(line), warn: (message) => told.push(`! ${message}`) };
  const work = ["true", "false"].map((id) => ({
    id,
    jobs: [{ sides: ["x"], data: { argv: [id], cwd: ".", env: {}, figures: { kind: "wall" } } }],
  }));
  const rounds = { kind: "fixed", count: 1 };
  const plan = { tool: "t", sides: ["x"], work, rounds, seed: 1, timeoutMs: 0, devices: [], settings: {} };
  const outputs = [{ prefix: "out/", sides: ["x"] }];
  for (const resume of [true, true, false]) await runPlan(plan, { protocol, outputs, notifier, resume });
  Deno.writeTextFileSync("told", told.join("\n"));
}

test("a run tells everything to the notifier that it is given, and prints nothing", async (cwd) => {
  const { code, stdout, stderr } = await run([Deno.execPath(), "eval", `await (${runThrice})(Deno.args[0])`, ROOT], {
    cwd,
  });
  assert.deepEqual([code, stdout, stderr], [0, "", ""]);
  const told = read(cwd, "told");
  assert.match(told, /^There is no earlier run.*^failed: false.*^2\/2 processes done, 1 failed/ms);
  assert.match(told, /^Resuming: 2 of 2.*^out: the earlier results of 2 cases are replaced/ms);
});

Deno.test("nothing in lib/run/ names the terminal", () => {
  const files = readdirSync(join(ROOT, "lib/run"), { recursive: true }).filter((name) => name.endsWith(".ts"));
  assert.ok(files.includes("slurm/client/submit.ts"));
  const printing = files.filter((name) => /\/terminal\.ts"|Deno\.std(out|err)/.test(read(ROOT, "lib/run", name)));
  assert.deepEqual(printing, []);
});
