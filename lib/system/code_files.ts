// Finds the files whose code a command runs: its program, the scripts and libraries among its arguments, and what they
// link to or import from their project. Data files are left out, since a benchmark may write to them.
import { dirname, resolve } from "node:path";
import { readChunks } from "./files.ts";
import { findImports } from "./imports.ts";
import { ifAllowed, infoOf, namesIn, textOf } from "./peek.ts";
import { findProgram } from "./programs.ts";
import { editablePaths, findPythons, PYTHON, siteFolders } from "./python_packages.ts";

export interface CommandLine {
  argv: readonly string[];
  env?: Readonly<Record<string, string | undefined>>;
  cwd?: string;
  /** Given for a side that is a copy of a project: more files that stand for its code. */
  records?: readonly string[];
}

const CODE_ENDING = /\.(py|pyz|sh|bash|ts|mts|js|mjs|cjs|rb|pl|jl|lua|R|jar|wasm|so(\.\d+)*)$/;
const INTERPRETER = /(^|\/)((ba|da|z)?sh|python[\d.]*|node|perl|ruby|julia|lua|Rscript)$/;
const FLAG_OR_NUMBER = /^(-[\w-]*|\d+)$/;
const MAY_HOLD_A_PATH = /[/=: >]|^python/;
const OUTPUT_FLAG = /^(-o|--out(put)?([-_]file)?|\d?>>?)$/;
const SYSTEM_LIBRARY = /^(\/usr)?\/lib(32|64)?\//;
const SYSTEM_PROGRAM = /^(\/usr)?\/s?bin\//;
const LOADER_VARIABLES = ["LD_LIBRARY_PATH", "LD_PRELOAD"];

function startOf(path: string): string {
  for (const chunk of readChunks(path)) return new TextDecoder().decode(chunk.subarray(0, 4));
  return "";
}

function isElf(path: string): boolean {
  return startOf(path) === "\x7fELF";
}

/** The mode alone does not tell: on some shared file systems every file is executable. */
function isProgram(path: string, { mode }: Deno.FileInfo): boolean {
  if (((mode ?? 0) & 0o111) === 0) return false;
  return ifAllowed(() => isElf(path) || startOf(path).startsWith("#!")) ?? true;
}

/** An argument may be a whole command, as after `sh -c`. `--out=FILE` and `>FILE` count as two words. */
function wordsOf(args: readonly string[]): string[] {
  const words = args.flatMap((arg) => arg.includes(" ") ? [arg, ...arg.split(/[\s;&|()'"]+/)] : arg);
  return words.flatMap((word) => /^(--out[\w-]*)=(.*)|^(\d?>>?)(.+)/s.exec(word)?.slice(1).filter(Boolean) ?? word);
}

/** Adds the loader's variables that the command sets itself, as in `env LD_LIBRARY_PATH=old/lib ./bench`. */
function withOwnVariables(command: CommandLine, words: readonly string[]): CommandLine {
  const set = words.flatMap((word) => {
    const [, name = "", value] = /^(\w+)=(\S*)$/.exec(word) ?? [];
    return LOADER_VARIABLES.includes(name) ? [[name, value]] : [];
  });
  return set.length === 0 ? command : { ...command, env: { ...command.env, ...Object.fromEntries(set) } };
}

/** The files that `python -m` may run for a module in the working folder. */
function filesOfModule(name: string): string[] {
  const path = name.replaceAll(".", "/");
  return [`./${path}.py`, `./${path}/__main__.py`];
}

/** The libraries that a program links to. The system's own are left out, since they differ between a cluster's nodes. */
function linkedLibraries(program: string, { env = {}, cwd = "." }: Omit<CommandLine, "argv"> = {}): string[] {
  const ldd = findProgram("ldd");
  if (!ldd) return [];
  const loader = Object.fromEntries(LOADER_VARIABLES.flatMap((name) => env[name] ? [[name, env[name]]] : []));
  const { stdout } = new Deno.Command(ldd, { args: [program], env: loader, cwd }).outputSync();
  const found = [...new TextDecoder().decode(stdout).matchAll(/^\s*(?:\S+ => )?(.*\/.*) \(0x/gm)];
  return found.map(([, path = ""]) => resolve(cwd, path)).filter((path) => !SYSTEM_LIBRARY.test(path));
}

/** Remembers its answers, since a plan may have 100,000 commands that differ only in their numbers. */
export class CodeFinder {
  readonly #folders = new Map<string, ReadonlySet<string>>();
  readonly #found = new Map<string, readonly string[]>();
  #onPath: ReadonlySet<string> | undefined;

  #isIn(folder: string, name: string): boolean {
    let names = this.#folders.get(folder);
    if (!names) {
      names = new Set(namesIn(folder));
      this.#folders.set(folder, names);
    }
    return names.has(name);
  }

  /** For the program that a launcher such as `taskset` is to run. The system's own are passed over. */
  #isOnPath(name: string): boolean {
    if (!this.#onPath) {
      const folders = (Deno.env.get("PATH") ?? "").split(":").filter((folder) => !SYSTEM_PROGRAM.test(`${folder}/`));
      this.#onPath = new Set(folders.flatMap(namesIn));
    }
    return this.#onPath.has(name);
  }

  #withLibraries(path: string, command: CommandLine): string[] {
    const mayDiffer = !SYSTEM_PROGRAM.test(path) || LOADER_VARIABLES.some((name) => command.env?.[name]);
    return mayDiffer && ifAllowed(() => isElf(path)) ? [path, ...linkedLibraries(path, command)] : [path];
  }

  #look(word: string, command: CommandLine, isRun: boolean): readonly string[] {
    const { cwd = ".", env } = command;
    const key = [word, cwd, isRun, env?.LD_LIBRARY_PATH, env?.LD_PRELOAD].join("\0");
    const known = this.#found.get(key);
    if (known) return known;
    const path = resolve(cwd, word);
    const info = infoOf(path);
    const isCode = info?.isFile && (isRun || CODE_ENDING.test(word) || isProgram(path, info));
    const files = isCode ? this.#withLibraries(path, command) : [];
    this.#found.set(key, files);
    return files;
  }

  #ofProgram(program: string, command: CommandLine): readonly string[] {
    if (program.includes("/")) return this.#look(program, command, true);
    const onPath = this.#found.get(program) ?? [findProgram(program) ?? ""];
    this.#found.set(program, onPath);
    return onPath.flatMap((path) => path === "" ? [] : this.#look(path, command, true));
  }

  #ofArgument(word: string, before: string, command: CommandLine): readonly string[] {
    // As in `--lib=libgemm.so`, and pytest's `test_ops.py::test_sort`.
    const name = word.replace(/^[\w-]+=|::.*/g, "");
    if (name.includes("/") || this.#isIn(command.cwd ?? ".", name)) {
      return this.#look(name, command, INTERPRETER.test(before));
    }
    return this.#isOnPath(name) ? this.#ofProgram(name, command) : [];
  }

  /** False for most flags and numbers, which a large plan has by the million. */
  #mayNameCode(arg: string, { cwd = "." }: CommandLine): boolean {
    if (FLAG_OR_NUMBER.test(arg)) return false;
    return MAY_HOLD_A_PATH.test(arg) || this.#isIn(cwd, arg) || this.#isOnPath(arg);
  }

  /** The project's modules and scripts that some files load. Installed packages are not followed, but editable ones are. */
  #withImports(files: readonly string[], { argv, env, cwd = ".", records }: CommandLine): readonly string[] {
    const code = argv.filter((arg, i) => argv[i - 1] === "-c" && /\bimport\b|\.py\b/.test(arg));
    const modules = argv.join(" ").match(/(?<=python[\d.]*(?: -\w+)*) -m [\w.]+/g) ?? [];
    const inline = [...code, ...modules].join("\n");
    const key = [...files, cwd, inline, env?.PYTHONPATH].join("\0");
    const known = this.#found.get(key);
    if (known) return known;
    const scripts = files.filter((path) =>
      !SYSTEM_PROGRAM.test(path) && !path.includes("/shims/") && textOf(path) !== ""
    );
    const shell = [argv.join(" "), ...scripts.filter((path) => !path.endsWith(".py")).map(textOf)].join("\n");
    // In a copy, editable installs lead to the copy, for which its records stand.
    const sites = records ? [] : findPythons(argv, shell, { env, cwd }).flatMap((python) => siteFolders(python, cwd));
    const set = [...shell.matchAll(/\bPYTHONPATH=["']?([^\s"']+)/g)].map(([, value]) => value);
    const searched = [env?.PYTHONPATH ?? Deno.env.get("PYTHONPATH"), ...set].join(":").split(":");
    const installs = sites.flatMap(editablePaths).filter((path) => !/\/(site|dist)-packages(\/|$)/.test(path));
    const roots = [...searched, ...installs.flatMap((path) => [path, dirname(path)])].map((path) => resolve(cwd, path));
    const all = [...new Set([...files, ...findImports(scripts, { inline, cwd: resolve(cwd), roots }).files])];
    this.#found.set(key, all);
    return all;
  }

  filesOf(command: CommandLine): readonly string[] {
    const files = this.#withImports(this.namedBy(command), command);
    return command.records ? [...files, ...command.records] : files;
  }

  /** As {@link filesOf}, without what the scripts import. */
  namedBy(given: CommandLine): readonly string[] {
    const [program = "", ...args] = given.argv;
    const isPlain = !PYTHON.test(program) && !args.some((arg) => this.#mayNameCode(arg, given));
    if (isPlain) return this.#ofProgram(program, given);
    const words = wordsOf(args);
    const command = withOwnVariables(given, words);
    const hasPython = [program, ...words].some((word) => PYTHON.test(word));
    const outputs = words.filter((_, i) => OUTPUT_FLAG.test(words[i - 1] ?? ""));
    const ofArguments = words.flatMap((word, i) => {
      const before = words[i - 1] ?? program;
      const names = hasPython && before === "-m" ? filesOfModule(word) : [word];
      return names.flatMap((name) => this.#ofArgument(name, before, command));
    });
    // What a command writes is not its code, even if it runs it too, as in `cc a.c -o a && ./a`.
    const written = new Set(outputs.map((word) => resolve(command.cwd ?? ".", word)));
    return [...this.#ofProgram(program, command), ...ofArguments.filter((path) => !written.has(path))];
  }
}
