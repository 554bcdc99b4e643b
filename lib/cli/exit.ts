import { UserError } from "../core/errors.ts";
import { fileError } from "../system/file_errors.ts";
import { honourNohup, Interrupted } from "../system/signals.ts";
import { note, showStatus, stdoutFailure } from "../system/terminal.ts";

function explain(error: unknown): unknown {
  const denied = error instanceof Error &&
    /^Requires (.+?), (?:run again|specify).*?(--allow-[\w-]+)/s.exec(error.message);
  if (denied && denied[2] === "--allow-all") {
    return new UserError(
      `This needs ${denied[1]}. Choose a path outside /dev, /proc and /sys, or use Deno's --allow-all flag.`,
    );
  }
  if (denied) return new UserError(`This needs ${denied[1]}. Run it again with Deno's ${denied[2]} flag.`);
  // Deno ends its messages with the operation and the path.
  const path = error instanceof Error ? /'(.+?)'/.exec(error.message)?.[1] : undefined;
  return fileError(error, "use", path ?? "a file");
}

function report(name: string, error: unknown, errorStatus: number): number {
  if (error instanceof Interrupted) return error.exitCode;
  const explained = explain(error);
  if (explained instanceof UserError) {
    note(`${name}: ${explained.message}`);
    return explained.exitCode ?? errorStatus;
  }
  note(`${name}: internal error; please report it.\n${error instanceof Error ? error.stack : String(error)}`);
  return errorStatus;
}

/**
 * Does a script's work and ends the process with its status. An error becomes one line on stderr and `errorStatus`, so
 * that it is never mistaken for a verdict.
 */
export async function exitAfter(name: string, work: () => number | Promise<number>, errorStatus = 2): Promise<never> {
  honourNohup();
  let status: number;
  try {
    status = await work();
    const lost = stdoutFailure();
    if (lost) throw lost;
  } catch (error) {
    status = report(name, error, errorStatus);
  }
  showStatus("");
  Deno.exit(status);
}
