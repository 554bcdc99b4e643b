import { readText, statOf } from "../system/files.ts";
import { sha256 } from "../system/fingerprint.ts";
import { findProgram } from "../system/programs.ts";
import { isRecipe } from "./file_kinds.ts";
import type { Project } from "./project.ts";
import type { Survey } from "./survey.ts";

const COMPILERS = ["nvcc", "hipcc", "cc", "c++", "gcc", "g++", "clang", "clang++"];
const BUILD_VARIABLE =
  /^(CC|CXX|FC|LD|AR|LDLIBS|CPATH|(LIBRARY|\w+_INCLUDE)_PATH|\w*FLAGS|(CUDA|NVCC|HIP|ROCM|CMAKE)\w*)$/;
// These differ from one login or job to the next, and no compiler reads them.
const PASSING_VARIABLE = /^(_|PWD|OLDPWD|SHLVL|MAKEFLAGS|MFLAGS|\w+_VISIBLE_DEVICES)$/;

/** A hash of what decides a build besides the project's files: its commands, the compilers, and their variables. */
export function toolchainKey({ settings: { steps, artifact } }: Project, survey: Survey): string {
  const recipes = [...survey].filter(([path, { kind }]) => kind === "file" && isRecipe(path));
  const mentioned = new Set(recipes.flatMap(([, { source }]) => readText(source).match(/\w+/g) ?? []));
  const variables = Object.entries(Deno.env.toObject())
    .filter(([name]) => (BUILD_VARIABLE.test(name) || mentioned.has(name)) && !PASSING_VARIABLE.test(name)).sort();
  const programs = COMPILERS.map(findProgram).map((path) => path && [path, statOf(path)?.size, statOf(path)?.mtime]);
  return sha256(JSON.stringify([steps, artifact, variables, programs]));
}
