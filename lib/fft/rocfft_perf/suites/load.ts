// Finds and loads what -S names.
import { basename, dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { inputError, UserError } from "../../../core/errors.ts";
import { LIMITS } from "../../../core/limits.ts";
import { sum } from "../../../core/numbers.ts";
import { processFailure } from "../../../core/process_result.ts";
import type { CaseResult } from "../../../core/result_set.ts";
import { suggest } from "../../../core/suggest.ts";
import { plural, printable, quoted, shorten, splitLines } from "../../../core/text.ts";
import { inputName, removeIfPresent, statOf, writeAtomic } from "../../../system/files.ts";
import { typable } from "../../../system/invocation.ts";
import { runProcess } from "../../../system/process.ts";
import { isCompiled, requireProgram, scriptCommand, selfCommand } from "../../../system/programs.ts";
import { warn } from "../../../system/terminal.ts";
import { readText } from "../../../system/text_files.ts";
import type { Problem, RecordStyle } from "../../problem.ts";
import { BUILT_IN } from "../../suites/built_in.ts";
import { noSuchSuite, readProblem, tooManyProblems } from "../../suites/fields.ts";
import { countProblems, expandRule, type Rule } from "../../suites/rule.ts";
import { SIZES } from "../../suites/sizes.ts";
import { findTokens, type ListedToken, tokenProblems } from "../../suites/token_suite.ts";
import { readRunTokens } from "../run_directory.ts";
import { PYTHON_LOADER } from "./python_loader.ts";

/**
 * The program that runs a TypeScript suite. It is text, because a script run by URL or compiled has no files beside it.
 * It reads the request that its argument names, and writes one answer a line, then "end".
 */
const MODULE_LOADER: string = String.raw`
const { url, name, most, output } = JSON.parse(Deno.readTextFileSync(Deno.args[0]));
const lines = [];
const plain = (_key, value) => typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
const say = (answer) => lines.push(JSON.stringify(answer, plain));
const isList = (value) => typeof value === "object" && (value?.[Symbol.iterator] ?? value?.[Symbol.asyncIterator]);
try {
  const module = await import(url);
  const names = Object.keys(module).filter((key) => typeof module[key] === "function" || isList(module[key]));
  if (names.includes(name)) {
    const problems = typeof module[name] === "function" ? await module[name]() : module[name];
    if (!isList(problems)) throw new TypeError(name + " must give an array of problems, or yield them");
    for await (const problem of problems) if (say({ problem }) >= most) break;
  } else say({ names });
} catch (error) {
  const place = String(error?.stack).split(url + ":")[1];
  say({ error: String(error).split("\n")[0].replaceAll(url, "the file"), line: parseInt(place) || null });
}
Deno.writeTextFileSync(output, [...lines, "end"].join("\n"));
Deno.exit(0);
`;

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

/** Runs a suite that is a program, in a process of its own, and writes its problems as JSON. */
interface Loader {
  script: string;
  extension: string;
  /** The words that go before the script's path. */
  interpreter: readonly string[];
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
    const ended = await runProcess([...loader.interpreter, script, request], { timeoutMs: TIME_LIMIT_MS });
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
function loadModuleSuite(file: string, name: string | undefined): Promise<Problem[]> {
  // Asked for the user's file, so that a missing Deno is explained in its name.
  const deno = scriptCommand(file).slice(0, -1);
  const url = pathToFileURL(resolve(file)).href;
  return loadProgram({ script: MODULE_LOADER, extension: "js", interpreter: deno, request: { url } }, file, name);
}

/** Loads the generator `name` of a suite file that was written for the original. */
async function loadPythonSuite(file: string, source: string, name: string | undefined): Promise<Problem[]> {
  const python = requireProgram("python3", `the suite ${file} with`);
  const request = { path: resolve(file), source, sizes: SIZES, builtIn: [...BUILT_IN.keys()], self: selfCommand() };
  const loader = { script: PYTHON_LOADER, extension: "py", interpreter: [python, "-B"], request };
  const problems = await loadProgram(loader, file, name);
  const spread = problems.filter(({ record }) =>
    Number(record?.fields?.ngpus) > 1 || Number(record?.fields?.mp_size) > 1
  );
  if (spread.length > 0) {
    warn(`${file}: ngpus or mp_size is set in ${plural(spread.length, "problem")}. Only --ngpus and --mp_size count.`);
  }
  return problems;
}

/** A built-in suite, or one in a file. */
type Source = { file?: undefined; name: string } | { file: string; name?: string };

/** A suite's problems. Those of rules are made only as they are read, so that a listing needs little memory. */
interface Suite extends Iterable<Problem> {
  length: number;
}

function expand(rules: readonly Rule[]): Suite {
  return {
    length: sum(rules.map(countProblems)),
    *[Symbol.iterator]() {
      for (const rule of rules) yield* expandRule(rule);
    },
  };
}

function* chain(suites: readonly Suite[]): Generator<Problem> {
  for (const suite of suites) yield* suite;
}

function loadBuiltIn(name: string): Suite {
  const suite = BUILT_IN.get(name);
  if (suite) return expand(suite.rules());
  const nearest = suggest(name, [...BUILT_IN.keys()]);
  const hint = nearest ? `Did you mean ${nearest}? ` : "";
  throw new UserError(
    `There is no suite or file ${quoted(name)}. ${hint}\`${typable("rocfft_perf suites")}\` lists them.`,
  );
}

/** As the original does, tries the file as given and with `.py`, then in `workdir` and beside the script. */
function findFile(file: string, workdir: string): string | undefined {
  if (file === "-" || statOf(file)?.isDirectory === false) return file;
  const script = isCompiled() ? Deno.execPath() : decodeURIComponent(new URL(Deno.mainModule).pathname);
  const python = `${file.replace(/\.py$/, "")}.py`;
  const elsewhere = [join(workdir, file), join(workdir, python), join(dirname(script), basename(python))];
  return [python, file, ...elsewhere].find((path) => statOf(path));
}

function locate(given: string, workdir: string): Source {
  if (BUILT_IN.has(given)) return { name: given };
  if (given === "-" || statOf(given)) return { file: given };
  const colon = given.lastIndexOf(":");
  if (colon < 0) return { name: given };
  const path = given.slice(0, colon);
  const name = given.slice(colon + 1);
  const file = findFile(path, workdir);
  if (file !== undefined) return { file, name: name || undefined };
  // The original keeps its built-in suites in this file.
  if (/^suites(\.py)?$/.test(path)) return { name };
  throw new UserError(`Cannot read the suite file ${quoted(path)}: no such file. Check the path.`);
}

function outcomeOf({ failures, observations }: CaseResult): ListedToken["fate"] {
  if (failures.some(({ status }) => status === "failed")) return "failed";
  return observations.length > 0 ? "ok" : "skipped";
}

function loadRunDirectory(folder: string, name: string | undefined): Suite {
  const { cases, groups } = readRunTokens(folder);
  const tokens = cases.map((result): ListedToken => ({
    token: result.name,
    place: { file: folder },
    fate: outcomeOf(result),
    tag: result.group,
    meta: groups?.get(result.group ?? ""),
  }));
  return tokenProblems(tokens, folder, name);
}

async function loadFile(file: string, name: string | undefined): Promise<Suite> {
  const text = readText(file);
  const shownName = inputName(file);
  if (/\.ya?ml$/i.test(file)) {
    const { parseYamlSuite } = await import("../../suites/yaml_suite.ts");
    return expand(parseYamlSuite(text, shownName, name));
  }
  if (/\.m?[jt]s$/i.test(file)) return await loadModuleSuite(file, name);
  const isPython = /\.py$/i.test(file) || /^def \w+\(/m.test(text);
  if (isPython && file !== "-") return await loadPythonSuite(file, text, name);
  return tokenProblems(findTokens(text, shownName), shownName, name);
}

async function load({ file, name }: Source): Promise<Suite> {
  if (file === undefined) return loadBuiltIn(name);
  const isFolder = file !== "-" && statOf(file)?.isDirectory;
  return isFolder ? loadRunDirectory(file, name) : await loadFile(file, name);
}

/** The problems of the suites that `-S` names, in order. A suite that is named twice counts once. */
export async function loadSuites(given: readonly string[], workdir = "."): Promise<Generator<Problem>> {
  const sources = new Map<string, Source>();
  for (const text of given) {
    const source = locate(text, workdir);
    const { file, name } = source;
    // The original knows a suite by its name alone, and the last one of a name wins.
    const key = file === undefined || file.endsWith(".py") ? `:${name}` : `${file}:${name}`;
    const earlier = sources.get(key);
    if (earlier && earlier.file !== file) warn(`${text} replaces the earlier suite of that name.`);
    sources.set(key, source);
  }
  const suites: Suite[] = [];
  for (const source of sources.values()) {
    suites.push(await load(source));
    const problemCount = sum(suites.map(({ length }) => length));
    if (problemCount > LIMITS.cases) {
      throw new UserError(`The suites have more problems than the limit of ${LIMITS.cases}. Name fewer.`);
    }
  }
  return chain(suites);
}
