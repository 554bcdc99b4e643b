import { UserError } from "../core/errors.ts";
import { printable, quoted, shorten } from "../core/text.ts";
import { runProcess } from "./process.ts";
import { findProgram } from "./programs.ts";

const TIME_LIMIT_MS = 30_000;

type ToolCommand = readonly [string, ...string[]];

/** A program ended with an error, as a vendor's tool does on a machine with no GPU. */
export class ToolFailed extends UserError {}

/** A program answered, but in words that we cannot read. */
export class UnreadableAnswer extends UserError {
  constructor(program: string, answer: string) {
    super(`Cannot read ${program}'s answer ${quoted(answer.trim())}.`);
  }
}

/** What a program prints. Throws {@link ToolFailed} if it fails. */
export async function toolOutput(argv: ToolCommand): Promise<string> {
  const { code, stdout, stderr, timedOut } = await runProcess(argv, { timeoutMs: TIME_LIMIT_MS });
  if (code === 0 && !timedOut) return stdout;
  const [complaint] = (stderr.trim() || stdout.trim()).split("\n");
  const cause = timedOut ? `no answer in ${TIME_LIMIT_MS / 1000} s` : complaint || `exit status ${code}`;
  throw new ToolFailed(`${argv[0]} failed (${printable(shorten(cause, 160))}).`);
}

/** What a program prints, or `undefined` if it is absent or fails. */
export async function askTool(argv: ToolCommand): Promise<string | undefined> {
  if (!findProgram(argv[0])) return undefined;
  try {
    return await toolOutput(argv);
  } catch (error) {
    if (error instanceof ToolFailed) return undefined;
    throw error;
  }
}
