// Finds and loads what -S names. Each form's reader is loaded only when it is needed.
import { UserError } from "../../../core/errors.ts";
import { LIMITS } from "../../../core/limits.ts";
import { sum } from "../../../core/numbers.ts";
import { suggest } from "../../../core/suggest.ts";
import { quoted } from "../../../core/text.ts";
import type { Problem } from "../../../fft/problem.ts";
import { BUILT_IN } from "../../../fft/suites/built_in.ts";
import { countProblems, expandRule, type Rule } from "../../../fft/suites/rule.ts";
import type { ListedToken } from "../../../fft/suites/token_suite.ts";
import { inputName, readText, statOf } from "../../../system/files.ts";
import { warn } from "../../../system/terminal.ts";

/** A built-in suite, or one in a file. */
interface Source {
  file?: string;
  name?: string;
}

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
  const near = suggest(name, [...BUILT_IN.keys()]);
  throw new UserError(
    `There is no suite or file ${quoted(name)}. ${
      near ? `Did you mean ${near}? ` : ""
    }\`rocfft_perf suites\` lists them.`,
  );
}

/** As the original does, tries the file as given and with `.py`, then in `workdir` and beside the script. */
async function findFile(file: string, workdir: string): Promise<string | undefined> {
  if (file === "-" || statOf(file)?.isDirectory === false) return file;
  const [{ basename, dirname, join }, { isCompiled }] = await Promise.all([
    import("node:path"),
    import("../../../system/programs.ts"),
  ]);
  const self = isCompiled() ? Deno.execPath() : decodeURIComponent(new URL(Deno.mainModule).pathname);
  const python = `${file.replace(/\.py$/, "")}.py`;
  const elsewhere = [join(workdir, file), join(workdir, python), join(dirname(self), basename(python))];
  return [python, file, ...elsewhere].find((path) => statOf(path));
}

async function locate(given: string, workdir: string): Promise<Source> {
  if (BUILT_IN.has(given)) return { name: given };
  if (given === "-" || statOf(given)) return { file: given };
  const colon = given.lastIndexOf(":");
  if (colon < 0) return { name: given };
  const [path, name] = [given.slice(0, colon), given.slice(colon + 1)];
  const file = await findFile(path, workdir);
  if (file !== undefined) return { file, name: name || undefined };
  // The original keeps its built-in suites in this file.
  if (/^suites(\.py)?$/.test(path)) return { name };
  throw new UserError(`Cannot read the suite file ${quoted(path)}: no such file. Check the path.`);
}

async function tokensOfRun(folder: string): Promise<ListedToken[]> {
  const { cases, groups } = (await import("../../../experiment/run_directory.ts")).readRunDirectory(folder);
  return cases.map(({ name, group, observations, failures }) => ({
    token: name,
    place: { file: folder },
    fate: failures.some(({ status }) => status === "failed") ? "failed" : observations.length > 0 ? "ok" : "skipped",
    tag: group,
    meta: groups?.get(group!),
  }));
}

async function load({ file, name }: Source): Promise<Suite> {
  if (file === undefined) return loadBuiltIn(name!);
  const shown = inputName(file);
  const isRun = file !== "-" && statOf(file)?.isDirectory;
  const text = isRun ? "" : readText(file);
  if (!isRun && /\.ya?ml$/i.test(file)) {
    return expand((await import("../../../fft/suites/yaml_suite.ts")).parseYamlSuite(text, shown, name));
  }
  if (!isRun && /\.m?[jt]s$/i.test(file)) return (await import("./programs.ts")).loadModuleSuite(file, name);
  if (!isRun && file !== "-" && (/\.py$/i.test(file) || /^def \w+\(/m.test(text))) {
    return (await import("./programs.ts")).loadPythonSuite(file, text, name);
  }
  const { findTokens, tokenProblems } = await import("../../../fft/suites/token_suite.ts");
  return tokenProblems(isRun ? await tokensOfRun(file) : findTokens(text, shown), shown, name);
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
    if (sum(suites.map(({ length }) => length)) <= LIMITS.cases) continue;
    throw new UserError(`The suites have more problems than the limit of ${LIMITS.cases}. Name fewer.`);
  }
  return chain(suites);
}
