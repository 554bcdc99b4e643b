import { UserError } from "../core/errors.ts";
import type { Notifier } from "../core/notifier.ts";
import { fileError } from "./file_errors.ts";
import { concealer } from "./secrets.ts";

type Stream = typeof Deno.stdout | typeof Deno.stderr;

const encoder = new TextEncoder();
const closed = new Set<Stream>();
let statusLine = "";
let stdoutMidLine = false;

// A reader that went away must not end a run or its clean-up, so later writes are dropped.
function write(stream: Stream, text: string): void {
  if (closed.has(stream)) return;
  const bytes = encoder.encode(concealer().text(text));
  for (let at = 0; at < bytes.length;) {
    try {
      at += stream.writeSync(bytes.subarray(at));
    } catch (error) {
      if (error instanceof Deno.errors.WouldBlock) continue;
      closed.add(stream);
      if (error instanceof Deno.errors.BrokenPipe || stream === Deno.stderr || stream.isTerminal()) return;
      const explained = fileError(error, "write", "stdout");
      if (explained instanceof UserError) lostOutput = explained;
      return;
    }
  }
}

let lostOutput: UserError | undefined;

/** Why results never reached stdout, as on a full disk. A closed pipe is no such fault. */
export function stdoutFailure(): UserError | undefined {
  return lostOutput;
}

/** Whether nobody reads stdout any more, so that a long listing can stop. */
export function stdoutClosed(): boolean {
  return closed.has(Deno.stdout);
}

function aroundStatus(stream: Stream, text: string): void {
  const shown = statusLine;
  showStatus("");
  write(stream, text);
  if (stream === Deno.stdout && text !== "") stdoutMidLine = !text.endsWith("\n") && stream.isTerminal();
  showStatus(shown);
}

/** Keeps one line of status at the foot of the terminal, under whatever else is printed. "" removes it. */
export function showStatus(line: string): void {
  if (line === statusLine) return;
  // While stdout stands in mid-line, the status goes one line down and the cursor comes back.
  const paint = (text: string): string =>
    stdoutMidLine ? `\x1bD\x1bM\x1b7\x1b[B\r\x1b[K${text}\x1b8` : `\r\x1b[K${text}`;
  write(Deno.stderr, paint(line.slice(0, terminalWidth() - 1)));
  statusLine = line;
}

/** Writes results to stdout, as given. */
export function printText(text: string): void {
  aroundStatus(Deno.stdout, text);
}

/** Writes a line of results to stdout. */
export function print(line = ""): void {
  printText(line + "\n");
}

/** Writes a line of progress or advice to stderr. */
export function note(line: string): void {
  if (stdoutMidLine) print();
  aroundStatus(Deno.stderr, line + "\n");
}

export function warn(message: string): void {
  note(`warning: ${message}`);
}

export const TERMINAL: Notifier = { note, warn, showStatus: Deno.stderr.isTerminal() ? showStatus : undefined };

export function stdoutHasColour(): boolean {
  return !Deno.noColor && Deno.stdout.isTerminal();
}

export function terminalWidth(): number {
  try {
    return Deno.consoleSize().columns || 100;
  } catch {
    return 100;
  }
}
