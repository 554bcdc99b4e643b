import { withoutCredentials } from "../core/addresses.ts";
import type { Confine } from "../core/confinement.ts";
import { UserError } from "../core/errors.ts";
import { lastWords, processFailure, type ProcessResult } from "../core/process_result.ts";
import { printable, shorten, splitLines } from "../core/text.ts";
import { joinWords } from "../core/words.ts";
import { attempt } from "../system/file_errors.ts";
import { writeAllSync } from "../system/files.ts";
import { runProcess, withoutHookVariables } from "../system/process.ts";
import { concealer } from "../system/secrets.ts";
import { interruptSignal } from "../system/signals.ts";
import { note, print } from "../system/terminal.ts";
import { concealInherited } from "../system/variables.ts";

export function gitEnvironment(): Record<string, string | undefined> {
  return { ...withoutHookVariables(), GIT_TERMINAL_PROMPT: "0" };
}

type Stream = "stdout" | "stderr";

/** Where and how commands run. */
export interface CommandPlace {
  /** The working folder. */
  tree: string;
  /** Words that go before each command, such as a guard. */
  prefix?: readonly string[];
  env?: Readonly<Record<string, string>>;
  /** Turns the user's commands away from the live project, and to the tree. */
  confine?: Confine;
}

/** Who hears of a build as it goes. */
export interface Listeners {
  /** Gets each command of {@link Steps.must} before it starts. */
  onCommand?(command: string): void;
  onLine?(line: string, stream: Stream): void;
}

/** Shows each command as the original `rocfft-perf` does. */
export const SHOW_COMMANDS: Listeners = { onCommand: (command) => print(`local: ${command}`) };

/**
 * A fetch or a build went wrong, and its log says more. `detail` is a phrase, such as "`make` failed with exit status 2",
 * and `code` the exit status of the command that failed, or 1.
 */
export class StepError extends UserError {
  constructor(message: string, readonly detail: string, readonly code: number) {
    super(message);
  }
}

/** For a `catch`: gives a {@link StepError} back, and throws anything else again. */
export function asStepError(error: unknown): StepError {
  if (error instanceof StepError) return error;
  throw error;
}

/** As in `a.c:1: error:`, `CMake Error at`, `ptxas error   :` and nvcc's `error #20:`. */
const ERROR_LINE = /\b(error|fatal)( at | #\d|\s*:)|undefined reference to/i;

/** A build's last words are mostly those of `make`. The first error says more. */
function firstError({ stdout, stderr }: ProcessResult): string | undefined {
  const line = splitLines(`${stderr}\n${stdout}`).find((line) => ERROR_LINE.test(line));
  return line && printable(shorten(withoutCredentials(line.trim()), 300)).replace(/[.:]$/, "");
}

/** Says how a command ended and why, such as "exit status 2: a.c:1: error: no such type". */
export function describeFailure(result: ProcessResult): string {
  const said = firstError(result) ?? withoutCredentials(lastWords(result));
  const detail = processFailure({ ...result, stderr: said })?.detail ?? said;
  return detail.replace(/\.$/, "");
}

function fitToShow(line: string): string {
  return withoutCredentials(concealer().log(line));
}

/** Joins the pieces of one stream into lines. Call it with no piece at the stream's end. */
function lineSplitter(onLine: (line: string) => void): (piece?: Uint8Array) => void {
  const decoder = new TextDecoder();
  let partial = "";
  return (piece) => {
    const lines = (partial + decoder.decode(piece, { stream: piece !== undefined })).split("\n");
    partial = lines.pop() ?? "";
    for (const line of lines) onLine(line);
    if (piece === undefined && partial !== "") onLine(partial);
  };
}

/** Runs the commands of a fetch or a build, keeping all their output in one log file. */
export class Steps {
  /** Starts the log afresh. `goal` completes "Cannot ...". */
  constructor(
    private readonly log: string,
    private readonly goal: string,
    private readonly listeners: Listeners = SHOW_COMMANDS,
  ) {
    concealInherited();
    attempt("write", log, () => Deno.writeTextFileSync(log, ""));
  }

  /** Runs a command, and leaves it to the caller to look at how it ended. */
  async run(argv: readonly string[], { tree, prefix = [], env }: CommandPlace): Promise<ProcessResult> {
    const signal = interruptSignal();
    const file = attempt("write", this.log, () => Deno.openSync(this.log, { append: true, create: true }));
    const append = (line: string): void =>
      attempt("write", this.log, () => writeAllSync(file, new TextEncoder().encode(`${fitToShow(line)}\n`)));
    // By whole lines, so that no secret slips through in two pieces.
    const splitterOf = (stream: Stream): (piece?: Uint8Array) => void =>
      lineSplitter((line) => {
        append(line);
        this.listeners.onLine?.(fitToShow(line), stream);
      });
    const splitters = { stdout: splitterOf("stdout"), stderr: splitterOf("stderr") };
    const onOutput = (piece: Uint8Array, stream: Stream): void => splitters[stream](piece);
    try {
      append(`$ ${joinWords(argv)}`);
      const options = { cwd: tree, env: { ...gitEnvironment(), ...env }, signal, onOutput };
      const result = await runProcess([...prefix, ...argv], options);
      signal.throwIfAborted();
      return result;
    } finally {
      splitters.stdout();
      splitters.stderr();
      file.close();
      if (signal.aborted) note(`Stopped, so it will start afresh next time. Its log is ${this.log}.`);
    }
  }

  error(cause: string, code = 1): StepError {
    const detail = concealer().log(cause);
    return new StepError(`Cannot ${this.goal}: ${detail}. See ${this.log}.`, detail, code);
  }

  /** Runs a command that must succeed. */
  async must(
    argv: readonly string[],
    cwd: string,
    env?: CommandPlace["env"],
    prefix?: readonly string[],
  ): Promise<void> {
    this.listeners.onCommand?.(withoutCredentials(joinWords(argv)));
    const result = await this.run(argv, { tree: cwd, env, prefix });
    if (result.code !== 0) throw this.error(firstError(result) ?? describeFailure(result), result.code);
  }

  /** What a command prints, or `undefined` if it fails. */
  async ask(argv: readonly string[], cwd: string): Promise<string | undefined> {
    const { code, stdout } = await this.run(argv, { tree: cwd });
    return code === 0 ? stdout.trim() : undefined;
  }
}
