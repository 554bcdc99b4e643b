// Finds and loads what -S names. Each form's reader is loaded only when it is needed.
import { UserError } from "../../../core/errors.ts";
import { LIMITS } from "../../../core/limits.ts";
import { sum } from "../../../core/numbers.ts";
import type { CaseResult } from "../../../core/result_set.ts";
import { suggest } from "../../../core/suggest.ts";
import { quoted } from "../../../core/text.ts";
import { inputName, readText, statOf } from "../../../system/files.ts";
import { typable } from "../../../system/invocation.ts";
import { warn } from "../../../system/terminal.ts";
import type { Problem } from "../../problem.ts";
import { BUILT_IN } from "../../suites/built_in.ts";
import { countProblems, expandRule, type Rule } from "../../suites/rule.ts";
import type { ListedToken } from "../../suites/token_suite.ts";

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
async function findFile(file: string, workdir: string): Promise<string | undefined> {
  if (file === "-" || statOf(file)?.isDirectory === false) return file;
  const { basename, dirname, join } = await import("node:path");
  const { isCompiled } = await import("../../../system/programs.ts");
  const script = isCompiled() ? Deno.execPath() : decodeURIComponent(new URL(Deno.mainModule).pathname);
  const python = `${file.replace(/\.py$/, "")}.py`;
  const elsewhere = [join(workdir, file), join(workdir, python), join(dirname(script), basename(python))];
  return [python, file, ...elsewhere].find((path) => statOf(path));
}

async function locate(given: string, workdir: string): Promise<Source> {
  if (BUILT_IN.has(given)) return { name: given };
  if (given === "-" || statOf(given)) return { file: given };
  const colon = given.lastIndexOf(":");
  if (colon < 0) return { name: given };
  const path = given.slice(0, colon);
  const name = given.slice(colon + 1);
  const file = await findFile(path, workdir);
  if (file !== undefined) return { file, name: name || undefined };
  // The original keeps its built-in suites in this file.
  if (/^suites(\.py)?$/.test(path)) return { name };
  throw new UserError(`Cannot read the suite file ${quoted(path)}: no such file. Check the path.`);
}

function outcomeOf({ failures, observations }: CaseResult): ListedToken["fate"] {
  if (failures.some(({ status }) => status === "failed")) return "failed";
  return observations.length > 0 ? "ok" : "skipped";
}

async function loadRunDirectory(folder: string, name: string | undefined): Promise<Suite> {
  const { readRunTokens } = await import("../run_directory.ts");
  const { tokenProblems } = await import("../../suites/token_suite.ts");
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
  if (/\.m?[jt]s$/i.test(file)) {
    const { loadModuleSuite } = await import("./programs.ts");
    return await loadModuleSuite(file, name);
  }
  const isPython = /\.py$/i.test(file) || /^def \w+\(/m.test(text);
  if (isPython && file !== "-") {
    const { loadPythonSuite } = await import("./programs.ts");
    return await loadPythonSuite(file, text, name);
  }
  const { findTokens, tokenProblems } = await import("../../suites/token_suite.ts");
  return tokenProblems(findTokens(text, shownName), shownName, name);
}

async function load({ file, name }: Source): Promise<Suite> {
  if (file === undefined) return loadBuiltIn(name);
  const isFolder = file !== "-" && statOf(file)?.isDirectory;
  return isFolder ? await loadRunDirectory(file, name) : await loadFile(file, name);
}

/** The problems of the suites that `-S` names, in order. A suite that is named twice counts once. */
export async function loadSuites(given: readonly string[], workdir = "."): Promise<Generator<Problem>> {
  const sources = new Map<string, Source>();
  for (const text of given) {
    const source = await locate(text, workdir);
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
