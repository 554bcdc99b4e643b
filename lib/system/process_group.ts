import { UserError } from "../core/errors.ts";
import { findProgram } from "./programs.ts";
import { sleep } from "./signals.ts";

// Each line replaces the list of live groups. Our death, even by SIGKILL, closes the pipe and ends the loop.
const WATCHDOG = `while read -r line; do groups=$line; done
[ -n "$groups" ] || exit 0
for group in $groups; do kill -TERM "-$group"; done
sleep 1
for group in $groups; do kill -KILL "-$group"; pkill -KILL -s "$group"; done`;

let setsid: string | undefined;
const liveGroups = new Set<number>();
let watchdog: WritableStreamDefaultWriter<Uint8Array> | undefined;

/**
 * Deno's own `detached` copies our page tables for each process, which grows dearer as a run's results pile up, and the
 * runtime of binaries built offline lacks it. So it serves only where there is no `setsid`.
 */
function spawnDetached(argv: readonly string[], options: Deno.CommandOptions): Deno.ChildProcess {
  setsid ??= findProgram("setsid") ?? findProgram("/usr/bin/setsid") ?? "";
  if (setsid) return new Deno.Command(setsid, { ...options, args: ["--", ...argv] }).spawn();
  if (Deno.version.deno.startsWith("1.")) throw new UserError("This binary needs `setsid`. Install util-linux.");
  return new Deno.Command(argv[0]!, { ...options, args: argv.slice(1), detached: true }).spawn();
}

/** Why `setsid` could not start a program, if that is what a process's end means. */
export function startFailure(code: number, stderr: string): string | undefined {
  return code === 126 || code === 127 ? /^setsid: (failed to execute .*)\n$/.exec(stderr)?.[1] : undefined;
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

/** Says whether there was anything to signal. */
function send(pid: number, signal: Deno.Signal): boolean {
  try {
    Deno.kill(pid, signal);
    return true;
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound || error instanceof Deno.errors.PermissionDenied)) throw error;
    return false;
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
  // Just after its start, it has no group yet.
  if (!send(-child.pid, "SIGTERM")) send(child.pid, "SIGTERM");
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
