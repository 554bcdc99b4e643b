// The Python code that the command line names, and what that code imports.
import { dirname, join, resolve } from "node:path";
import { UserError } from "../core/errors.ts";
import { quoted } from "../core/text.ts";
import { statOf } from "../system/files.ts";
import { readText } from "../system/text_files.ts";

/** A function in a file or a module. One of KernelBench's files has no name. */
export type Source = { file: string | null; module: string | null; name: string | null };

const DOTTED = /^[\p{L}_][\p{L}\d_]*(\.[\p{L}_][\p{L}\d_]*)*$/u;
const IMPORT = /^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+import[ \t]+(\([^)]*\)|.*)|import[ \t]+(.*))/gm;
const NATIVE_SOURCE = /["']([^"'\n]+\.(?:cu|cuh|hip|cpp|cc|c|h|hpp|so))["']/g;
const FRAMEWORK = /^(torch|triton|numpy|jax|cupy)(\.|$)/;

/** What a framework would otherwise load or work out in every round, at its first use. */
const NEEDED_LATER: Readonly<Record<string, readonly string[]>> = {
  numpy: ["numpy.random"],
  triton: ["triton.runtime.cache:triton_key", "triton.compiler.compiler:triton_key"],
};

/** Reads `FILE:NAME`, `MODULE:NAME` or `FILE`. */
export function parseSource(text: string): Source {
  const [, place = text, name = null] = statOf(text)?.isFile ? [] : /^(.*?)::?([^:/]*)$/s.exec(text) ?? [];
  const isFile = place.endsWith(".py") || place.includes("/");
  if (isFile && !statOf(place)?.isFile) throw new UserError(`There is no file ${quoted(place)}. Check the path.`);
  const isUnderstood = name === null ? place.endsWith(".py") : DOTTED.test(name) && (isFile || DOTTED.test(place));
  if (!isUnderstood) {
    throw new UserError(
      `Cannot read ${quoted(text)}. Name a function as FILE:NAME or MODULE:NAME, as in ref.py:softmax.`,
    );
  }
  return isFile ? { file: resolve(place), module: null, name } : { file: null, module: place, name };
}

/** The modules that a text may import. Of `from a import b`, those are `a` and `a.b`. */
function importsOf(text: string): string[] {
  return [...text.matchAll(IMPORT)].flatMap(([, from, members = "", modules = ""]) => {
    const names = (members || modules).replace(/#.*|[()]/g, "").split(",").flatMap((part) => /[\w.]+/.exec(part) ?? []);
    return from === undefined ? names : [from, ...names.map((name) => from.replace(/(?<=\w)$/, ".") + name)];
  });
}

/** The files that importing a module would run, if it lay in a folder. */
function filesOfModule(module: string, folder: string): string[] {
  const [, dots = "", name = ""] = /^(\.*)(.*)$/.exec(module) ?? [];
  const base = join(folder, "../".repeat(Math.max(0, dots.length - 1)));
  const stems = name.split(".").map((_, i, parts) => join(base, ...parts.slice(0, i + 1)));
  return stems.flatMap((stem) => [`${stem}.py`, join(stem, "__init__.py")]).filter((path) => statOf(path)?.isFile);
}

/** What some sources use, as far as their text shows. */
export interface Uses {
  /** The user's Python files. */
  files: string[];
  /** The C++ and CUDA files and libraries that those name. */
  nativeFiles: string[];
  /** What a warm parent can import for them. */
  preload: string[];
}

export function findUses(sources: readonly Source[]): Uses {
  const roots = [".", ...(Deno.env.get("PYTHONPATH") ?? "").split(":").filter(Boolean)].map((path) => resolve(path));
  const files = new Set(sources.flatMap(({ file }) => file ?? []));
  const folders = [...new Set([...[...files].map(dirname), ...roots])];
  const nativeFiles = new Set<string>();
  const frameworks = new Set<string>();

  function follow(module: string, from: readonly string[]): void {
    if (FRAMEWORK.test(module)) frameworks.add(module.split(".")[0] ?? "").add(module);
    else for (const path of from.flatMap((folder) => filesOfModule(module, folder))) files.add(path);
  }

  for (const { module } of sources) if (module !== null) follow(module, roots);
  // The set grows as it is walked.
  for (const file of files) {
    const text = readText(file);
    const folder = dirname(file);
    for (const module of importsOf(text)) follow(module, module.startsWith(".") ? [folder] : folders);
    if (text.includes("torch.compile")) follow("torch._inductor.compile_fx", []);
    const named = [...text.matchAll(NATIVE_SOURCE)].flatMap(([, name = ""]) => [resolve(folder, name), resolve(name)]);
    for (const path of named) if (statOf(path)?.isFile) nativeFiles.add(path);
  }
  // ROCm hides its GPU from a PyTorch that is imported after CuPy.
  const ordered = [...frameworks].sort((a, b) => Number(b === "torch") - Number(a === "torch"));
  const preload = ordered.flatMap((module) => [module, ...NEEDED_LATER[module] ?? []]);
  return { files: [...files], nativeFiles: [...nativeFiles], preload };
}
