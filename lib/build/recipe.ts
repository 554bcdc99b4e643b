import { dirname, join, resolve } from "node:path";
import type { Command } from "../core/command_text.ts";
import type { Confined } from "../core/confinement.ts";
import type { Json } from "../core/json.ts";
import { joinWords } from "../core/words.ts";
import { makeFolder, statOf } from "../system/files.ts";
import { sealSecret } from "../system/fingerprint.ts";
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
  /** What decides the result besides the source and the surroundings: the commands and their options. */
  identity: Json;
  /** The words of its commands. The programs and scripts that they name are among the build's surroundings. */
  words: readonly string[];
  /** The names that it makes in the products' folder, where that holds other things too. */
  parts?: readonly string[];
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

export interface CommandRecipeOptions {
  /** The file that the commands must make, from the source's top folder. */
  artifact?: string;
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
  const { artifact, hints = [] } = options;

  async function run({ tree, prefix = [], env, confine }: CommandPlace, steps: Steps): Promise<string> {
    const given = { commands, env: { PWD: tree, ...env }, cwd: tree };
    const confined: Confined = confine?.(given) ?? given;
    // `env` looks for a relative program from the tree, and says so plainly if there is none.
    let place = { tree, prefix: [...prefix, ...confined.launcher ?? [], "env", "--"], env: confined.env };
    if (artifact !== undefined) makeFolder(dirname(join(tree, artifact)));
    for (const command of confined.commands) {
      const [program, target, ...others] = command;
      if (program === "cd" && target !== undefined && others.length === 0) {
        const folder = resolve(place.tree, target);
        if (!statOf(folder)?.isDirectory) throw steps.error(`\`${joinWords(command)}\` finds no such folder`);
        place = { ...place, tree: folder, env: { ...place.env, PWD: folder } };
        continue;
      }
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
    identity: { commands: stored, secrets: concealer().seals(stored, sealSecret), artifact },
    words: commands.flat(),
    products: artifact === undefined ? [] : [{ paths: [artifact], advice: "Name what it makes with --artifact" }],
    run,
  };
}
