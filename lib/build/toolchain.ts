import { statOf } from "../system/files.ts";
import { sha256 } from "../system/fingerprint.ts";
import { findProgram } from "../system/programs.ts";

const COMPILERS = ["nvcc", "hipcc", "cc", "c++", "gcc", "g++", "clang", "clang++"];
const BUILD_VARIABLE =
  /^(CC|CXX|FC|LD|AR|LDLIBS|CPATH|(LIBRARY|\w+_INCLUDE)_PATH|\w*FLAGS|(CUDA|NVCC|HIP|ROCM|CMAKE)\w*)$/;
// These differ from one login or job to the next, and no compiler reads them.
const PASSING_VARIABLE = /^(_|PWD|OLDPWD|SHLVL|MAKEFLAGS|MFLAGS|\w+_VISIBLE_DEVICES)$/;

function describeCompiler(name: string): unknown {
  const path = findProgram(name);
  return path && [path, statOf(path)?.size, statOf(path)?.mtime];
}

/** A hash of the compilers, of their usual variables, and of any other variable that the Makefiles' text names. */
export function toolchainKey(makefiles: readonly string[]): string {
  const mentioned = new Set(makefiles.flatMap((text) => text.match(/\w+/g) ?? []));
  const matters = (name: string): boolean =>
    (BUILD_VARIABLE.test(name) || mentioned.has(name)) && !PASSING_VARIABLE.test(name);
  const variables = Object.entries(Deno.env.toObject()).filter(([name]) => matters(name)).sort();
  return sha256(JSON.stringify([variables, COMPILERS.map(describeCompiler)]));
}
