import { UserError } from "../core/errors.ts";
import { processFailure, type ProcessResult } from "../core/process_result.ts";
import { printable, shorten, splitLines } from "../core/text.ts";
import { joinWords } from "../core/words.ts";
import { attempt } from "../system/file_errors.ts";
import { runProcess } from "../system/process.ts";
import { interruptSignal } from "../system/signals.ts";
import { note, print, writeAllSync } from "../system/terminal.ts";

// A git hook sets these, and they would turn every git command, CMake's included, on the caller's own repository.
const ENVIRONMENT = {
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
  GIT_TERMINAL_PROMPT: "0",
};

/** A build's last words are mostly those of `make`. The first error says more. */
function causeOf(result: ProcessResult): string {
  const first = splitLines(`${result.stderr}\n${result.stdout}`).find((line) => /\b(error|fatal)( at |:)/i.test(line));
  return first === undefined
    ? processFailure(result)!.detail!
    : printable(shorten(first.trim(), 300)).replace(/[.:]$/, "");
}

/** Runs the commands of a fetch or a build, keeping all their output in one log file. */
export class Steps {
  readonly #log: string;
  readonly #goal: string;

  /** Starts the log afresh. `goal` completes "Cannot ...". */
  constructor(log: string, goal: string) {
    this.#log = log;
    this.#goal = goal;
    attempt("write", log, () => Deno.writeTextFileSync(log, ""));
  }

  async #run(argv: readonly string[], cwd: string): Promise<ProcessResult> {
    const signal = interruptSignal();
    const file = attempt("write", this.#log, () => Deno.openSync(this.#log, { append: true, create: true }));
    const append = (bytes: Uint8Array): void => attempt("write", this.#log, () => writeAllSync(file, bytes));
    try {
      append(new TextEncoder().encode(`$ ${joinWords(argv)}\n`));
      return await runProcess(argv, { cwd, env: ENVIRONMENT, signal, onOutput: append });
    } finally {
      file.close();
      if (signal.aborted) note(`Stopped, so it will start afresh next time. Its log is ${this.#log}.`);
    }
  }

  error(cause: string): UserError {
    return new UserError(`Cannot ${this.#goal}: ${cause}. See ${this.#log}.`);
  }

  /** Runs a command that must succeed, and shows it as the original does. */
  async must(argv: readonly string[], cwd: string): Promise<void> {
    print(`local: ${joinWords(argv)}`);
    const result = await this.#run(argv, cwd);
    interruptSignal().throwIfAborted();
    if (result.code !== 0) throw this.error(causeOf(result));
  }

  /** What a command prints, or `undefined` if it fails. */
  async ask(argv: readonly string[], cwd: string): Promise<string | undefined> {
    const { code, stdout } = await this.#run(argv, cwd);
    interruptSignal().throwIfAborted();
    return code === 0 ? stdout.trim() : undefined;
  }
}
