import { messageOf, UserError } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import type { ProcessResult } from "../core/process_result.ts";
import { spawnDetached, startFailure } from "./detached.ts";
import { fileError } from "./file_errors.ts";
import { concatBytes } from "./files.ts";
import { gated, openGate } from "./gate.ts";
import { sleep } from "./signals.ts";
import { QUICK_JOB_MS, watchdog, WATCHDOG_NAME, type WatchedJob } from "./watchdog.ts";

/** A running program with all that it starts. */
export interface ProcessGroup extends WatchedJob {
  child: Deno.ChildProcess;
  /** From `performance.now()`. */
  startedAt: number;
}

// Spawning returns once `setsid` is loading, so that time is not yet the program's. If it takes longer than this, we may
// have been made to wait while the program ran.
const MOST_SPAWN_MS = 0.5;

let groupCount = 0;

/** Starts a program in a session of its own, under the watchdog. With `endDaemons`, what leaves the session counts too. */
function spawnGroup(argv: readonly string[], options: Deno.CommandOptions, endDaemons: boolean): ProcessGroup {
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
function releaseGroup(group: ProcessGroup): Promise<void> {
  const wallMs = performance.now() - group.startedAt;
  // The watchdog kills the group too. Here, finding it gone is an error, which would add a twentieth to a quick job.
  if (wallMs >= QUICK_JOB_MS) send(-group.pid, "SIGKILL");
  return watchdog().ended(group, wallMs);
}

/** Ends a running program: SIGTERM first, so that a launcher can end its remote ranks. */
async function endGroup({ child, pid }: ProcessGroup, graceMs: number): Promise<void> {
  // A process that has only just started has no group of its own yet, so it gets the signal itself.
  if (!send(-pid, "SIGTERM")) send(pid, "SIGTERM");
  const exited = new AbortController();
  await Promise.race([child.status, sleep(graceMs, exited.signal)]);
  exited.abort();
  send(-pid, "SIGKILL");
}

export interface ProcessOptions {
  /** Words that go before the command, and whose time does not count. */
  launcher?: readonly string[];
  /** 0 or absent means no limit. */
  timeoutMs?: number;
  /** Text on stdout that starts the time limit afresh. */
  renewsLimit?: string;
  /** Added to our own environment; `undefined` removes a variable. */
  env?: Readonly<Record<string, string | undefined>>;
  cwd?: string;
  /** Ends the process. `runProcess` then throws the signal's reason. */
  signal?: AbortSignal;
  /** How much of each stream to keep. The middle of a longer one is dropped. */
  maxOutputBytes?: number;
  /** Sees all output as it comes, for instance to write a build log. */
  onOutput?: (chunk: Uint8Array, stream: "stdout" | "stderr") => void;
  /** Also ends the daemons that it starts. That suits a timed job, but not a build, whose cache server should stay. */
  endDaemons?: boolean;
}

const TERMINATE_GRACE_MS = 2000;
// A daemon that escaped the group can hold the pipes open for ever.
const DRAIN_MS = 2000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const decoder = new TextDecoder();

/** Keeps the head and the tail of a stream, where programs name their problem and give their result. */
async function collect(
  reader: ReadableStreamDefaultReader<Uint8Array>,
  maxBytes: number,
  onChunk: (chunk: Uint8Array) => void,
): Promise<{ text: string; isCut: boolean }> {
  const head: Uint8Array[] = [];
  const tail: Uint8Array[] = [];
  let headBytes = 0;
  let tailBytes = 0;
  let dropped = 0;
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    onChunk(next.value);
    // A chunk can be a view of a far larger buffer.
    const chunk = next.value.slice();
    if (headBytes < maxBytes / 2) {
      head.push(chunk);
      headBytes += chunk.length;
      continue;
    }
    tail.push(chunk);
    tailBytes += chunk.length;
    for (let oldest = tail[0]; oldest && tailBytes - oldest.length >= maxBytes / 2; oldest = tail[0]) {
      tail.shift();
      tailBytes -= oldest.length;
      dropped += oldest.length;
    }
  }
  if (dropped === 0) return { text: decoder.decode(concatBytes([...head, ...tail])), isCut: false };
  // Half a line could read as a wrong number, so cut at line ends.
  const start = decoder.decode(concatBytes(head));
  const end = decoder.decode(concatBytes(tail));
  const firstBreak = end.indexOf("\n");
  const text = `${start.slice(0, start.lastIndexOf("\n") + 1)}[about ${dropped} bytes of output left out]` +
    (firstBreak < 0 ? "\n" : end.slice(firstBreak));
  return { text, isCut: true };
}

/** Says of each chunk of a stream whether it completes `text`, which may straddle two chunks. */
function watchFor(text: string): (chunk: Uint8Array) => boolean {
  let tail = "";
  return (chunk) => {
    const seen = tail + decoder.decode(chunk);
    tail = seen.slice(Math.max(0, seen.length - text.length + 1));
    return seen.includes(text);
  };
}

function environment(changes: ProcessOptions["env"] = {}): Pick<Deno.CommandOptions, "env" | "clearEnv"> {
  const clearEnv = Object.values(changes).includes(undefined);
  const entries = Object.entries(clearEnv ? { ...Deno.env.toObject(), ...changes } : changes);
  return {
    clearEnv,
    env: Object.fromEntries(entries.filter((entry): entry is [string, string] => entry[1] !== undefined)),
  };
}

/** Runs a program without a shell and waits for it. Nothing in its session outlives the call. */
export async function runProcess(argv: readonly string[], options: ProcessOptions = {}): Promise<ProcessResult> {
  const { timeoutMs, signal, cwd, onOutput, endDaemons = false, maxOutputBytes = LIMITS.outputBytes } = options;
  const launcher = options.launcher?.length ? options.launcher : undefined;
  signal?.throwIfAborted();
  let group: ProcessGroup;
  try {
    const streams = { stdin: launcher ? "piped" : "null", stdout: "piped", stderr: "piped" } as const;
    group = spawnGroup(
      launcher ? gated(launcher, argv) : argv,
      { ...environment(options.env), cwd, ...streams },
      endDaemons,
    );
  } catch (error) {
    if (!(error instanceof Error) || error instanceof UserError || /Requires .* access/.test(error.message)) {
      throw error;
    }
    const message = messageOf(fileError(error, "start", argv[0] ?? ""));
    return { code: 127, stdout: "", stderr: message, wallMs: 0, timedOut: false, notStarted: true };
  }

  const { child } = group;
  let ending: Promise<void> | undefined;
  let timedOut = false;
  const end = (): void => void (ending ??= endGroup(group, TERMINATE_GRACE_MS));
  const expire = (): void => {
    timedOut = ending === undefined;
    end();
  };
  let limit = timeoutMs ? setTimeout(expire, Math.min(timeoutMs, LONGEST_TIMER_MS)) : undefined;
  const isRenewal = options.renewsLimit === undefined ? undefined : watchFor(options.renewsLimit);
  const see = (chunk: Uint8Array, stream: "stdout" | "stderr"): void => {
    onOutput?.(chunk, stream);
    if (limit === undefined || stream !== "stdout" || !isRenewal?.(chunk)) return;
    clearTimeout(limit);
    limit = setTimeout(expire, Math.min(timeoutMs ?? 0, LONGEST_TIMER_MS));
  };
  signal?.addEventListener("abort", end);
  const readers = { stdout: child.stdout.getReader(), stderr: child.stderr.getReader() };
  const startedAt = launcher ? await openGate(child, readers.stdout) : group.startedAt;
  const output = Promise.all(
    (["stdout", "stderr"] as const).map((name) => collect(readers[name], maxOutputBytes, (chunk) => see(chunk, name))),
  );
  output.catch(end);

  const status = await child.status;
  const wallMs = performance.now() - startedAt;
  clearTimeout(limit);
  limit = undefined;
  signal?.removeEventListener("abort", end);
  await ending;
  await releaseGroup(group);
  const drain = setTimeout(() => Object.values(readers).forEach((reader) => reader.cancel()), DRAIN_MS);
  const streams = await output.finally(() => clearTimeout(drain));
  const [stdout = "", stderr = ""] = streams.map(({ text }) => text);
  if (ending && !timedOut) signal?.throwIfAborted();
  const refusal = startFailure(status.code, stderr);
  if (refusal) return { code: 127, stdout, stderr: refusal, wallMs, timedOut, notStarted: true };
  const result = { code: status.code, signal: status.signal ?? undefined, stdout, stderr, wallMs, timedOut };
  return streams.some(({ isCut }) => isCut) ? { ...result, isCut: true } : result;
}

const HOOK_VARIABLES = ["DIR", "WORK_TREE", "INDEX_FILE", "PREFIX", "COMMON_DIR", "OBJECT_DIRECTORY"];

/** For `env`. A git hook sets these variables, and they would turn every git command on the hook's own repository. */
export function withoutHookVariables(): Record<string, undefined> {
  const set = HOOK_VARIABLES.map((name) => `GIT_${name}`).filter((name) => Deno.env.has(name));
  return Object.fromEntries(set.map((name) => [name, undefined]));
}
