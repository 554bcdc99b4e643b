import { dirname, join } from "node:path";
import type { Command } from "../core/command_text.ts";
import type { Json } from "../core/json.ts";
import { joinWords } from "../core/words.ts";
import { makeFolder, statOf } from "../system/files.ts";
import { sealSecret, sha256 } from "../system/fingerprint.ts";
import { findProgram } from "../system/programs.ts";
import { concealer } from "../system/secrets.ts";
import { type CommandPlace, describeFailure, type Steps } from "./steps.ts";

/** A file that a build may yield, under any of some relative paths. */
export interface Product {
  paths: readonly string[];
  /** What to do if there is none. Left out, the build is complete without it. */
  advice?: string;
}

/** How a source is built. */
export interface Recipe {
  /** All that decides the result besides the source: the commands, the compilers and their variables. */
  identity: Json;
  products: readonly Product[];
  /** Builds, or throws `steps.error`. Gives the folder from which the products' paths start. */
  run(place: CommandPlace, steps: Steps): Promise<string>;
}

export function findProduct(folder: string, { paths }: Product): string | undefined {
  return paths.map((path) => join(folder, path)).find((path) => statOf(path)?.isFile);
}

/** The first product that a complete build has, and `folder` lacks. */
export function findMissing(folder: string, products: readonly Product[]): Product | undefined {
  return products.find((product) => product.advice !== undefined && !findProduct(folder, product));
}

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
function toolchainKey(makefiles: readonly string[]): string {
  const mentioned = new Set(makefiles.flatMap((text) => text.match(/\w+/g) ?? []));
  const matters = (name: string): boolean =>
    (BUILD_VARIABLE.test(name) || mentioned.has(name)) && !PASSING_VARIABLE.test(name);
  const variables = Object.entries(Deno.env.toObject()).filter(([name]) => matters(name)).sort();
  return sha256(JSON.stringify([variables, COMPILERS.map(describeCompiler)]));
}

export interface CommandRecipeOptions {
  /** The file that the commands must make, from the source's top folder. */
  artifact?: string;
  /** The text of the Makefiles. Any variable of the environment that they name counts as part of the recipe. */
  makefiles?: readonly string[];
  /** Advice to add to a failure whose stderr fits a pattern. */
  hints?: readonly (readonly [sign: RegExp, advice: string])[];
}

function artifactFault(tree: string, artifact: string): string | undefined {
  const info = statOf(join(tree, artifact));
  if (!info) return `the build made no ${artifact}. Name what it makes with --artifact`;
  if (info.isFile && info.size > 0) return undefined;
  return `the build left ${artifact} ${info.isFile ? "empty" : "a folder"}. Check the build command`;
}

/** The recipe of a user's own commands, which run one after another in the source's top folder. */
export function commandRecipe(commands: readonly Command[], options: CommandRecipeOptions = {}): Recipe {
  const { artifact, makefiles = [], hints = [] } = options;

  async function run({ tree, prefix = [], env }: CommandPlace, steps: Steps): Promise<string> {
    // `env` looks for a relative program from the tree, and says so plainly if there is none.
    const place = { tree, prefix: [...prefix, "env", "--"], env: { PWD: tree, ...env } };
    if (artifact !== undefined) makeFolder(dirname(join(tree, artifact)));
    for (const command of commands) {
      const result = await steps.run(command, place);
      if (result.code === 0) continue;
      const advice = hints.filter(([sign]) => sign.test(result.stderr)).map(([, advice]) => advice);
      const detail = `\`${joinWords(command)}\` failed with ${describeFailure(result)}`;
      throw steps.error([detail, ...advice].join(". "), result.code);
    }
    const fault = artifact === undefined ? undefined : artifactFault(tree, artifact);
    if (fault) throw steps.error(fault);
    return tree;
  }

  const stored = concealer().json(commands);
  return {
    identity: {
      commands: stored,
      secrets: concealer().seals(stored, sealSecret),
      artifact,
      toolchain: toolchainKey(makefiles),
    },
    products: artifact === undefined ? [] : [{ paths: [artifact], advice: "Name what it makes with --artifact" }],
    run,
  };
}
