// Finds the files whose code a command runs: its program, the scripts and libraries among its arguments, and what they
// link to. Data files are left out, since a benchmark may write to them.
import { resolve } from "node:path";
import { UserError } from "../core/errors.ts";
import { listFolder, readChunks, statOf } from "./files.ts";
import { findProgram } from "./programs.ts";

export interface CommandLine {
  argv: readonly string[];
  env?: Readonly<Record<string, string | undefined>>;
  cwd?: string;
}

const CODE_ENDING = /\.(py|pyz|sh|bash|ts|mts|js|mjs|cjs|rb|pl|jl|lua|R|jar|wasm|so(\.\d+)*)$/;
const INTERPRETER = /(^|\/)((ba|da|z)?sh|python[\d.]*|node|perl|ruby|julia|lua|Rscript)$/;
const OUTPUT_FLAG = /^(-o|--out(put)?)(=|$)/;
const SYSTEM_LIBRARY = /^(\/usr)?\/lib(32|64)?\//;
const SYSTEM_PROGRAM = /^(\/usr)?\/s?bin\//;
const LOADER_VARIABLES = ["LD_LIBRARY_PATH", "LD_PRELOAD"];

/** What we may not look at is the program's to complain of. */
function ifAllowed<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    if (error instanceof UserError || /Requires .* access/.test(String(error))) return undefined;
    throw error;
  }
}

function isElf(path: string): boolean {
  for (const chunk of readChunks(path)) return new TextDecoder().decode(chunk.subarray(0, 4)) === "\x7fELF";
  return false;
}

/** The libraries that a program links to. The system's own are left out, since they differ between a cluster's nodes. */
export function linkedLibraries(program: string, { env = {}, cwd = "." }: Omit<CommandLine, "argv"> = {}): string[] {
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
    const names = this.#folders.get(folder) ?? new Set(ifAllowed(() => listFolder(folder)));
    this.#folders.set(folder, names);
    return names.has(name);
  }

  /** For the program that a launcher such as `taskset` is to run. The system's own are passed over. */
  #isOnPath(name: string): boolean {
    if (!this.#onPath) {
      const folders = (Deno.env.get("PATH") ?? "").split(":").filter((folder) => !SYSTEM_PROGRAM.test(`${folder}/`));
      this.#onPath = new Set(folders.flatMap((folder) => ifAllowed(() => listFolder(folder)) ?? []));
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
    const info = ifAllowed(() => statOf(path));
    const isCode = info?.isFile && (isRun || CODE_ENDING.test(word) || ((info.mode ?? 0) & 0o111) !== 0);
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

  filesOf(command: CommandLine): string[] {
    const [program = "", ...args] = command.argv;
    const files = [...this.#ofProgram(program, command)];
    // An argument may be a whole command, as after `sh -c`.
    const words = args.flatMap((arg) => arg.includes(" ") ? [arg, ...arg.split(/[\s;&|()'"]+/)] : arg);
    words.forEach((word, i) => {
      const before = words[i - 1] ?? program;
      if (OUTPUT_FLAG.test(word) || (OUTPUT_FLAG.test(before) && !before.includes("="))) return;
      // As in `--lib=libfft.so`, and pytest's `test_ops.py::test_sort`.
      const name = word.replace(/^[\w-]+=|::.*/g, "");
      if (name.includes("/") || this.#isIn(command.cwd ?? ".", name)) {
        files.push(...this.#look(name, command, INTERPRETER.test(before)));
      } else if (this.#isOnPath(name)) files.push(...this.#ofProgram(name, command));
    });
    return files;
  }
}
