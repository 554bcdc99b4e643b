// Suites that are programs. Each runs in a process of its own, under a loader that writes its problems as JSON.
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { inputError, type UserError } from "../../../core/errors.ts";
import { LIMITS } from "../../../core/limits.ts";
import { processFailure } from "../../../core/process_result.ts";
import { plural, printable, shorten, splitLines } from "../../../core/text.ts";
import { readText, removeIfPresent, statOf, writeAtomic } from "../../../system/files.ts";
import { runProcess } from "../../../system/process.ts";
import { requireProgram, scriptCommand, selfCommand } from "../../../system/programs.ts";
import { warn } from "../../../system/terminal.ts";
import type { Problem, RecordStyle } from "../../problem.ts";
import { BUILT_IN } from "../../suites/built_in.ts";
import { noSuchSuite, readProblem, tooManyProblems } from "../../suites/fields.ts";
import { SIZES } from "../../suites/sizes.ts";
import { MODULE_LOADER } from "./module_loader.ts";
import { PYTHON_LOADER } from "./python_loader.ts";

const TIME_LIMIT_MS = 300_000;

/** A line that a loader writes: a problem, an error, or the file's suites when the name is not among them. */
interface Answer {
  problem?: unknown;
  record?: RecordStyle;
  error?: string;
  names?: string[];
  /** In the suite file. */
  line?: number | null;
}

interface Loader {
  script: string;
  extension: string;
  command(script: string): string[];
  /** What the loader needs besides the name, the limit and the file to write. */
  request: object;
}

async function runLoader(loader: Loader, file: string, name: string | undefined): Promise<Answer[]> {
  const folder = Deno.makeTempDirSync({ prefix: "wavekit-suite-" });
  try {
    const script = join(folder, `loader.${loader.extension}`);
    const request = join(folder, "request.json");
    const output = join(folder, "answers.jsonl");
    writeAtomic(script, loader.script, { durable: false });
    const most = LIMITS.cases + 1;
    writeAtomic(request, JSON.stringify({ ...loader.request, name: name ?? null, most, output }), { durable: false });
    const ended = await runProcess([...loader.command(script), request], { timeoutMs: TIME_LIMIT_MS });
    const failed = processFailure(ended);
    const lines = !failed && statOf(output) ? splitLines(readText(output)) : [];
    // A suite that exits by itself must not pass for a shorter one.
    if (lines.pop() !== "end") {
      throw inputError({ file }, `the suite ended early (${failed?.detail ?? "it exited"})`, "Mend the file");
    }
    if (lines.length > LIMITS.cases) throw tooManyProblems({ file });
    return lines.map((line) => JSON.parse(line));
  } finally {
    removeIfPresent(folder, { recursive: true });
  }
}

function suiteError(file: string, error: string, line: number | undefined): UserError {
  const cause = printable(shorten(error, 400)).replace(/\.$/, "");
  const nextStep = error.startsWith("ModuleNotFound") ? "Install it for the python3 on the PATH" : "Mend the file";
  return inputError({ file, line }, cause, nextStep);
}

async function loadProgram(loader: Loader, file: string, name: string | undefined): Promise<Problem[]> {
  const answers = await runLoader(loader, file, name);
  const { names, error, line } = answers.at(-1) ?? {};
  if (error !== undefined) throw suiteError(file, error, line ?? undefined);
  if (names || name === undefined) throw noSuchSuite(file, name, names ?? []);
  if (answers.length === 0) throw inputError({ file }, `${name} gives no problem`, "Check the suite");
  return answers.map((answer, index) => {
    const place = { file, line: answer.line ?? undefined };
    const errorIn = (_field: unknown, cause: string, nextStep: string): UserError =>
      inputError(place, `in problem ${index + 1} of ${name}, ${cause}`, nextStep);
    return { ...readProblem(answer.problem, name, errorIn), record: answer.record };
  });
}

/** Loads the export `name` of a TypeScript or JavaScript module. */
export function loadModuleSuite(file: string, name: string | undefined): Promise<Problem[]> {
  // Asked for the user's file, so that a missing Deno is explained in its name.
  const deno = scriptCommand(file).slice(0, -1);
  const url = pathToFileURL(resolve(file)).href;
  const loader = {
    script: MODULE_LOADER,
    extension: "js",
    command: (script: string) => [...deno, script],
    request: { url },
  };
  return loadProgram(loader, file, name);
}

/** Loads the generator `name` of a suite file that was written for the original. */
export async function loadPythonSuite(file: string, source: string, name: string | undefined): Promise<Problem[]> {
  const python = requireProgram("python3", `the suite ${file} with`);
  const request = { path: resolve(file), source, sizes: SIZES, builtIn: [...BUILT_IN.keys()], self: selfCommand() };
  const loader = {
    script: PYTHON_LOADER,
    extension: "py",
    command: (script: string) => [python, "-B", script],
    request,
  };
  const problems = await loadProgram(loader, file, name);
  const spread = problems.filter(({ record }) =>
    Number(record?.fields?.ngpus) > 1 || Number(record?.fields?.mp_size) > 1
  );
  if (spread.length > 0) {
    warn(`${file}: ngpus or mp_size is set in ${plural(spread.length, "problem")}. Only --ngpus and --mp_size count.`);
  }
  return problems;
}
