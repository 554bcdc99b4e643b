const EXIT_CODES = { SIGINT: 130, SIGTERM: 143, SIGHUP: 129 } as const;

/** The reason of an abort that the user asked for. The script ends with `exitCode`. */
export class Interrupted extends Error {
  override name = "Interrupted";
  readonly exitCode: number;

  constructor(signal: keyof typeof EXIT_CODES) {
    super(`stopped by ${signal}`);
    this.exitCode = EXIT_CODES[signal];
  }
}

let interruption: AbortController | undefined;

let ignoresHangUp: boolean | undefined;

/** The kernel's lines on our signals. Deno shows them only with all permissions, but a child may read them for us. */
function readSignalStatus(): string {
  const isGranted = (name: "net" | "run"): boolean => Deno.permissions.querySync({ name }).state === "granted";
  try {
    // No script asks for the network, so that permission means all of them, and looking brings no prompt.
    if (isGranted("net")) return Deno.readTextFileSync("/proc/self/status");
  } catch {
    // Only a child can tell.
  }
  if (!isGranted("run")) return "";
  const script = 'while read -r line; do echo "$line"; done </proc/$PPID/status';
  return new TextDecoder().decode(new Deno.Command("/bin/sh", { args: ["-c", script] }).outputSync().stdout);
}

/** Whether we were started with hang-ups ignored, as under `nohup`. */
function startedIgnoringHangUp(): boolean {
  const status = readSignalStatus();
  // A hang-up is the lowest bit of each mask.
  const isIn = (mask: string): boolean => new RegExp(`^${mask}:\\s*\\w*[13579bdf]$`, "m").test(status);
  if (status !== "" && !isIn("SigCgt")) return isIn("SigIgn");
  // Half a second after its start Deno catches hang-ups itself, which leaves no trace of how they stood. Nor can the
  // parent tell, since `nohup` replaces itself with us. But it takes every stream off the terminal, so this never misses
  // it, and any other run that has none there loses nothing by going on.
  return ![Deno.stdin, Deno.stdout, Deno.stderr].some((stream) => stream.isTerminal());
}

function keepIgnoringHangUp(): void {
  if (ignoresHangUp !== undefined) return;
  ignoresHangUp = startedIgnoringHangUp();
  if (ignoresHangUp) Deno.addSignalListener("SIGHUP", () => {});
}

/** Soon enough to come before Deno, and late enough to spare a short script the 8 ms that looking can take. */
const LOOK_AFTER_MS = 100;

/** Call it first of all, so that `nohup` holds in a script that listens for no signal, or not yet. */
export function honourNohup(): void {
  Deno.unrefTimer(Number(setTimeout(keepIgnoringHangUp, LOOK_AFTER_MS)));
}

/** Use this and never `Deno.addSignalListener`, whose first call, for any signal, undoes `nohup`. */
export function listenFor(signal: Deno.Signal, listener: () => void): void {
  keepIgnoringHangUp();
  if (signal !== "SIGHUP" || !ignoresHangUp) Deno.addSignalListener(signal, listener);
}

/**
 * Aborts with an {@link Interrupted} on Ctrl-C, SIGTERM or a hang-up, so that work can stop tidily. Until this is first
 * called those signals end the script at once, and a second Ctrl-C always does.
 */
export function interruptSignal(): AbortSignal {
  if (interruption) return interruption.signal;
  const controller = interruption = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    listenFor(name, () => {
      if (controller.signal.aborted && name === "SIGINT" && Deno.stdin.isTerminal()) Deno.exit(EXIT_CODES[name]);
      controller.abort(new Interrupted(name));
    });
  }
  return controller.signal;
}

/** Waits, but no longer than until `signal` aborts. */
export function sleep(timeMs: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();
    const wake = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, timeMs);
    signal?.addEventListener("abort", wake);
  });
}
