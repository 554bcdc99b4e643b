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

/** The kernel's mask of ignored signals, in which a hang-up is the lowest bit. Deno shows it only with all permissions. */
function ignoredSignals(): bigint | undefined {
  try {
    const [, mask] = /^SigIgn:\s*(\w+)/m.exec(Deno.readTextFileSync("/proc/self/status")) ?? [];
    return mask === undefined ? undefined : BigInt(`0x${mask}`);
  } catch {
    return undefined;
  }
}

/** Whether we were started with hang-ups ignored, as under `nohup`. A child inherits that, and so can show it. */
function startedIgnoringHangUp(): boolean {
  // No script asks for the network, so that permission means all of them, and looking brings no prompt.
  const mayReadAll = Deno.permissions.querySync({ name: "net" }).state === "granted";
  // Starting a child takes 8 ms, which a short script would feel.
  const ignored = mayReadAll ? ignoredSignals() : undefined;
  if (ignored !== undefined) return (ignored & 1n) === 1n;
  if (Deno.permissions.querySync({ name: "run" }).state !== "granted") {
    // Without permission to start a child, guess: `nohup` redirects both stdout and stderr away from the terminal.
    return !Deno.stdout.isTerminal() && !Deno.stderr.isTerminal();
  }
  return new Deno.Command("/bin/sh", { args: ["-c", "kill -HUP $$"] }).outputSync().success;
}

/** Use this and never `Deno.addSignalListener`, whose first call, for any signal, undoes `nohup`. */
export function listenFor(signal: Deno.Signal, listener: () => void): void {
  if (ignoresHangUp === undefined) {
    ignoresHangUp = startedIgnoringHangUp();
    if (ignoresHangUp) Deno.addSignalListener("SIGHUP", () => {});
  }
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
