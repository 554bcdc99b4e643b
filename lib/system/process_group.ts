import { sleep } from "./signals.ts";

// The runtime of binaries built offline has no `detached`; `setsid` does the same.
const HAS_DETACHED = !Deno.version.deno.startsWith("1.");

// Each line replaces the list of live groups. Our death, even by SIGKILL, closes the pipe and ends the loop.
const WATCHDOG = `while read -r line; do groups=$line; done
[ -n "$groups" ] || exit 0
for group in $groups; do kill -TERM "-$group"; done
sleep 1
for group in $groups; do kill -KILL "-$group"; pkill -KILL -s "$group"; done`;

const liveGroups = new Set<number>();
let watchdog: WritableStreamDefaultWriter<Uint8Array> | undefined;

function spawnDetached(argv: readonly string[], options: Deno.CommandOptions): Deno.ChildProcess {
  const [program, ...args] = HAS_DETACHED ? argv : ["setsid", ...argv];
  return new Deno.Command(program!, { ...options, args, detached: true }).spawn();
}

function startWatchdog(): WritableStreamDefaultWriter<Uint8Array> {
  const child = spawnDetached(["/bin/sh", "-c", WATCHDOG], { stdin: "piped", stdout: "null", stderr: "null" });
  child.unref();
  return child.stdin.getWriter();
}

function tellWatchdog(): void {
  watchdog?.write(new TextEncoder().encode([...liveGroups].join(" ") + "\n")).catch(() => {});
}

/**
 * Starts a program as the leader of its own session and process group. A watchdog ends the group if we are killed, since
 * an orphan would share the GPU with the resumed run and spoil its times.
 */
export function spawnGroup(argv: readonly string[], options: Deno.CommandOptions): Deno.ChildProcess {
  watchdog ??= startWatchdog();
  const child = spawnDetached(argv, options);
  liveGroups.add(child.pid);
  tellWatchdog();
  return child;
}

function send(pid: number, signal: Deno.Signal): void {
  try {
    Deno.kill(pid, signal);
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound || error instanceof Deno.errors.PermissionDenied)) throw error;
  }
}

/** Kills what a finished program left behind in its group. */
export function releaseGroup(child: Deno.ChildProcess): void {
  send(-child.pid, "SIGKILL");
  liveGroups.delete(child.pid);
  tellWatchdog();
}

/** Ends a running program with all that it started: SIGTERM first, so that a launcher can end its remote ranks. */
export async function endGroup(child: Deno.ChildProcess, graceMs: number): Promise<void> {
  send(-child.pid, "SIGTERM");
  const exited = new AbortController();
  await Promise.race([child.status, sleep(graceMs, exited.signal)]);
  exited.abort();
  send(-child.pid, "SIGKILL");
  try {
    // mpirun gives each rank a group of its own, but they stay in the session.
    await new Deno.Command("pkill", { args: ["-KILL", "-s", String(child.pid)] }).output();
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
}
