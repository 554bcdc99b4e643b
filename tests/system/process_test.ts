import assert from "node:assert/strict";
import { processFailure } from "../../lib/core/process_result.ts";
import { runProcess } from "../../lib/system/process.ts";
import { isAlive, test, waitFor } from "../support/harness.ts";

test("arguments reach the program as they are, with no shell", async () => {
  const words = ["a b", "$HOME", "*", "; echo x", "'\""];
  assert.equal((await runProcess(["printf", "%s|", ...words])).stdout, words.join("|") + "|");
});

test("the time limit kills the whole group, even if it ignores SIGTERM", async () => {
  const result = await runProcess(["sh", "-c", "trap '' TERM; sleep 600 & echo $!; wait"], { timeoutMs: 1000 });
  assert.equal(processFailure(result).cause, "timeout");
  assert.ok(Number(result.stdout) > 0);
  await waitFor(() => !isAlive(Number(result.stdout)));
});

test("what a finished program left running is ended", async () => {
  const { code, stdout } = await runProcess(["sh", "-c", "sleep 600 & echo $!"]);
  assert.equal(code, 0);
  await waitFor(() => !isAlive(Number(stdout)));
});

test("output is bounded, and keeps whole lines of its head and tail", async () => {
  const script = "echo first; yes 123456789 | head -c 50000000; echo last";
  const { stdout } = await runProcess(["sh", "-c", script], { maxOutputBytes: 100_000 });
  assert.ok(stdout.length < 400_000);
  const lines = stdout.trimEnd().split("\n").filter((line) => line !== "123456789");
  assert.match(lines.join("|"), /^first\|\[about \d+ bytes of output left out\]\|last$/);
});

test("each way to fail has its cause", async () => {
  const failureOf = async (...argv) => processFailure(await runProcess(argv));
  assert.equal(await failureOf("true"), undefined);
  assert.equal((await failureOf("sh", "-c", "printf '\\377oops' >&2; exit 3")).detail, "exit status 3: \ufffdoops");
  assert.equal((await failureOf("sh", "-c", "kill -SEGV $$")).detail, "killed by SIGSEGV");
  assert.equal((await failureOf("/no/such/program")).cause, "start");
});

test("a variable can be set or removed", async () => {
  const { stdout } = await runProcess(["/bin/sh", "-c", 'echo "$A ${HOME-none}"'], {
    env: { A: "1", HOME: undefined },
  });
  assert.equal(stdout, "1 none\n");
});
