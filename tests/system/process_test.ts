import assert from "node:assert/strict";
import { processFailure } from "../../lib/core/process_result.ts";
import { tryLock } from "../../lib/system/lock.ts";
import { runProcess } from "../../lib/system/process.ts";
import { isAlive, read, ROOT, run, start, test, waitFor } from "../support/harness.ts";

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

/** Shell commands that leave a helper behind and print its id. */
const HELPERS = {
  "in a group of its own": "timeout 600 sleep 600 >/dev/null 2>&1 & echo $!",
  "in a group of its own, with no environment": "env -i timeout 600 sleep 600 >/dev/null 2>&1 & echo $!",
  "in a session of its own": "setsid sh -c 'echo $$; exec sleep 600' &",
};

test("a helper is gone when its job's call returns, wherever it went and however the job ended", async () => {
  const endings = [["sleep 0.2", 0], ["sleep 2.1; exit 3", 0], ["sleep 600", 1000]];
  await Promise.all(
    Object.entries(HELPERS).flatMap(([where, helper]) =>
      endings.map(async ([ending, timeoutMs]) => {
        const { stdout } = await runProcess(["sh", "-c", `${helper}\n${ending}`], { timeoutMs, endDaemons: true });
        assert.ok(Number(stdout) > 0);
        assert.ok(!isAlive(Number(stdout)), `${where}, after ${ending}`);
      })
    ),
  );
});

test("a daemon stays unless it is asked to be ended, and another job's helper stays while that job runs", async (folder) => {
  const script = "setsid sh -c 'echo $$ >pid; exec sleep 600' >/dev/null 2>&1 & until [ -s pid ]; do sleep 0.05; done";
  await runProcess(["sh", "-c", script], { cwd: folder });
  const daemon = Number(read(folder, "pid"));
  const first = runProcess(["sleep", "0.2"], { endDaemons: true });
  const second = await runProcess(["sh", "-c", "setsid -w sleep 0.6"], { endDaemons: true });
  await first;
  assert.equal(second.code, 0);
  assert.ok(isAlive(daemon));
  Deno.kill(daemon);
});

const evalArgv = (body) => [
  Deno.execPath(),
  "eval",
  `import { tryLock } from "${ROOT}lib/system/lock.ts";
  import { runProcess } from "${ROOT}lib/system/process.ts";
  import { interruptSignal } from "${ROOT}lib/system/signals.ts";
  import { writeAtomic } from "${ROOT}lib/system/files.ts";
  ${body}`,
];

test("the lock of a killed run is taken only once that run's job and its helpers are gone", async (folder) => {
  const job = "trap '' TERM; setsid sleep 600 & echo $$ $! >pids; wait";
  const body = `await tryLock("lock"); await runProcess(["sh", "-c", "${job}"], { endDaemons: true });`;
  const killed = start(evalArgv(body), { cwd: folder });
  const pids = await waitFor(() => /^(\d+) (\d+)\n/.exec(read(folder, "pids")).slice(1));
  killed.child.kill("SIGKILL");
  await killed.done;
  const lock = await tryLock(`${folder}/lock`);
  assert.deepEqual(pids.filter(isAlive), []);
  lock.release();
  assert.equal(read(folder, "lock"), "");
});

test("a hang-up stops the work tidily, but not under nohup", async (folder) => {
  const body = `writeAtomic("file", "text");
    const signal = interruptSignal();
    await runProcess(["sh", "-c", "kill -HUP $PPID; sleep 0.5"]);
    console.log(signal.reason?.exitCode ?? "went on");`;
  const [plain, kept] = await Promise.all(
    [["env", "--default-signal=HUP"], ["nohup"]].map((prefix) => run([...prefix, ...evalArgv(body)], { cwd: folder })),
  );
  assert.equal(plain.stdout, "129\n");
  assert.equal(kept.stdout, "went on\n");
});

test("a job is ended even if its runner dies before telling the watchdog of it", async (folder) => {
  const body = `import { watchdog } from "${ROOT}lib/system/watchdog.ts";
    watchdog().started = ({ pid }) => {
      console.log(String(pid));
      Deno.kill(Deno.pid, "SIGKILL");
    };
    await runProcess(["sleep", "600"], { endDaemons: true });`;
  const pid = Number((await run(evalArgv(body), { cwd: folder })).stdout);
  assert.ok(pid > 0);
  await waitFor(() => !isAlive(pid));
});

test("nohup holds after a start so slow that Deno has caught hang-ups itself", async (folder) => {
  const body =
    `while (!/^SigCgt:.*[13579bdf]$/m.test((await runProcess(["cat", "/proc/" + Deno.pid + "/status"])).stdout));
    const signal = interruptSignal();
    await runProcess(["sh", "-c", "kill -HUP $PPID; sleep 0.5"]);
    console.log(signal.aborted ? signal.reason.exitCode : "went on");`;
  assert.equal((await run(["nohup", ...evalArgv(body)], { cwd: folder })).stdout, "went on\n");
});
