import { UserError } from "../core/errors.ts";
import { findProgram } from "./programs.ts";

let setsid: string | undefined;

/**
 * Starts a program as the leader of its own session and process group.
 *
 * Deno's own `detached` copies our page tables for each process, which grows dearer as a run's results pile up, and the
 * runtime of binaries built offline lacks it. So it serves only where there is no `setsid`.
 */
export function spawnDetached(argv: readonly string[], options: Deno.CommandOptions): Deno.ChildProcess {
  setsid ??= findProgram("setsid") ?? findProgram("/usr/bin/setsid") ?? "";
  if (setsid) return new Deno.Command(setsid, { ...options, args: ["--", ...argv] }).spawn();
  if (Deno.version.deno.startsWith("1.")) throw new UserError("This binary needs `setsid`. Install util-linux.");
  const [program = "", ...args] = argv;
  return new Deno.Command(program, { ...options, args, detached: true }).spawn();
}

/** Why `setsid` could not start a program, if that is what a process's end means. */
export function startFailure(code: number, stderr: string): string | undefined {
  return code === 126 || code === 127 ? /^setsid: (failed to execute .*)\n$/.exec(stderr)?.[1] : undefined;
}
