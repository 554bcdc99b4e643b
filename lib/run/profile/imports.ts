// What a warm parent may import for a Python script without changing what the script does.
import { distinct } from "../../core/collections.ts";

/** Libraries that are slow to import, and start no GPU when they are. */
const LIBRARIES = ["torch", "numpy", "triton", "scipy", "pandas", "torchvision", "einops"];
/** Modules of Python's own whose import changes nothing for those. */
const STANDARD =
  ("__future__ abc argparse collections contextlib copy csv ctypes dataclasses datetime enum functools " +
    "gc glob io itertools json logging math os pathlib pickle random re statistics string subprocess sys tempfile time " +
    "typing warnings").split(" ");

const PREAMBLE = /^(\s|#.*|"""[^]*?"""|'''[^]*?''')*/;
const IMPORT =
  /^(?:import[ \t]+([\w., \t]+)|from[ \t]+([\w.]+)[ \t]+import\b[ \t]*(?:\([^)]*\)|[\w, \t*]+))(?=[#;\r\n]|$);?/;

function modulesOf([, listed, from = ""]: readonly (string | undefined)[]): string[] {
  return (listed ?? from).split(",").map((item) => item.trim().split(/\s/)[0] ?? "");
}

function isIn(names: readonly string[], module: string): boolean {
  return names.includes(module.split(".")[0] ?? "");
}

function isKnown(module: string): boolean {
  return isIn(LIBRARIES, module) || isIn(STANDARD, module);
}

/**
 * The libraries that a script imports before it does anything else. Any statement, and any module that is not known,
 * could set a variable or a path that they read, so the list ends there.
 */
export function preloadOf(script: string): string[] {
  const leading: string[] = [];
  let rest = script.replace(PREAMBLE, "");
  for (let found; (found = IMPORT.exec(rest)); rest = rest.slice(found[0].length).replace(PREAMBLE, "")) {
    leading.push(...modulesOf(found));
  }
  const unknown = leading.findIndex((module) => !isKnown(module));
  const preload = distinct(leading.slice(0, unknown < 0 ? undefined : unknown)).filter((name) => isIn(LIBRARIES, name));

  // PyTorch's optimizers import its compiler, which takes seconds and reads many variables as it does.
  const canChangeImports = unknown >= 0 || /\bimport\b|environ|putenv|sys\.path|__import__|\bexec\(/.test(rest);
  const needsCompiler = preload.some((name) => isIn(["torch"], name)) && /\boptim\b|\bcompile\b/.test(script);
  return needsCompiler && !canChangeImports ? [...preload, "torch._dynamo"] : preload;
}
