import { spawnDetached } from "./detached.ts";
import { sleep } from "./signals.ts";
import { QUICK_JOB_MS, watchdog, WATCHDOG_NAME, type WatchedJob } from "./watchdog.ts";

/** A running program with all that it starts. */
export interface Group extends WatchedJob {
  child: Deno.ChildProcess;
  /** From `performance.now()`. */
  startedAt: number;
}

// Spawning returns once `setsid` is loading, so that time is not yet the program's. If it takes longer than this, we may
// have been made to wait while the program ran.
const MOST_SPAWN_MS = 0.5;

let groupCount = 0;

/** Starts a program in a session of its own, under the watchdog. With `endDaemons`, what leaves the session counts too. */
export function spawnGroup(argv: readonly string[], options: Deno.CommandOptions, endDaemons: boolean): Group {
  const keeper = watchdog();
  // The size of the environment can change a program's speed, so all marks have one length.
  const mark = String(++groupCount).padStart(9, "0");
  const env = endDaemons ? { ...options.env, [WATCHDOG_NAME]: mark } : options.env;
  const calledAt = performance.now();
  const child = spawnDetached(argv, { ...options, env });
  const startedAt = Math.min(performance.now(), calledAt + MOST_SPAWN_MS);
  const group = { child, pid: child.pid, mark, startedAt };
  keeper.started(group);
  return group;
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

/** Kills what a finished program left behind. `timeout` and `mpirun` put their children in groups of their own. */
export function releaseGroup(group: Group): Promise<void> {
  const wallMs = performance.now() - group.startedAt;
  // The watchdog kills the group too. Here, finding it gone is an error, which would add a twentieth to a quick job.
  if (wallMs >= QUICK_JOB_MS) send(-group.pid, "SIGKILL");
  return watchdog().ended(group, wallMs);
}

/** Ends a running program: SIGTERM first, so that a launcher can end its remote ranks. */
export async function endGroup({ child, pid }: Group, graceMs: number): Promise<void> {
  // A process that has only just started has no group of its own yet, so it gets the signal itself.
  if (!send(-pid, "SIGTERM")) send(pid, "SIGTERM");
  const exited = new AbortController();
  await Promise.race([child.status, sleep(graceMs, exited.signal)]);
  exited.abort();
  send(-pid, "SIGKILL");
}
