// Keeps a launcher's time out of a process's own. The launcher ends in a shell that says so, and waits for the clock.
import { plainShell } from "./programs.ts";

const GATE = 'echo; read _; exec "$@" </dev/null';

/** Its stdin and stdout must be piped. */
export function gated(launcher: readonly string[], argv: readonly string[]): string[] {
  return [...launcher, ...plainShell(), "-c", GATE, "wavekit", ...argv];
}

/** Waits until the launcher is done, and lets the program go. Gives the moment at which it did. */
export async function openGate(
  child: Deno.ChildProcess,
  stdout: ReadableStreamDefaultReader<Uint8Array>,
): Promise<number> {
  await stdout.read();
  const openedAt = performance.now();
  await child.stdin.close();
  return openedAt;
}
