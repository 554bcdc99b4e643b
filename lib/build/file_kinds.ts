import { basename } from "node:path";
import { readChunks } from "../system/files.ts";

/** A file that a compiler is given by name. */
export function isUnit(path: string): boolean {
  return /\.(cu|hip|c|cc|cpp|cxx|c\+\+|s|asm|f|f90)$/i.test(path);
}

export function isSource(path: string): boolean {
  return isUnit(path) || /\.(cuh|h|hh|hpp|hxx|inc|inl|ipp|tpp|cl)$/i.test(path);
}

/** A file that says how to build. */
export function isRecipe(path: string): boolean {
  return /^(gnu)?makefile|^(CMakeLists\.txt|meson\.build|configure)$|\.(mk|mak|make|cmake|ninja)$/i.test(
    basename(path),
  );
}

/** Output of profilers, jobs and compilers that no build reads, and that a later job may write again. */
export function isLitter(path: string): boolean {
  return /\.(nsys-rep|ncu-rep|qdrep|qdstrm|nvvp|d)$|^slurm-\d.*\.out$|^core\.\d+$|^\.wavekit-.*\.tmp$/.test(
    basename(path),
  );
}

/** What a build makes only on its way to something else, so that no benchmark reads it. */
export function isIntermediate(path: string): boolean {
  const isBookkeeping = /(^|\/)(CMakeFiles\/|CMakeCache\.txt$|compile_commands\.json$|\.ninja_)/.test(path);
  return isBookkeeping || isRecipe(path) || /\.(o|obj|a|d|log)$/.test(path);
}

/** Whether a compiler or linker made a file, by its name or by the first bytes of `content`. */
export function isCompiled(path: string, content: string = path): boolean {
  if (isSource(path) || isRecipe(path)) return false;
  if (/\.(o|obj|a|so|ptx|cubin|fatbin|hsaco|bc|gch|pch)$/.test(path)) return true;
  const [head = []] = readChunks(content, 8);
  const magic = String.fromCharCode(...head);
  return magic.startsWith("\x7fELF") || magic.startsWith("!<arch>");
}

export function isCode(path: string): boolean {
  return isSource(path) || isRecipe(path) || /\.(py|pyx|sh|bash|patch|diff|rs|go|zig|jl|ts|js|mjs)$/.test(path);
}

/** What a program has said, and none reads. */
export function isLog(path: string): boolean {
  return /\.(log|err)$|^nohup\.out$/.test(basename(path));
}
