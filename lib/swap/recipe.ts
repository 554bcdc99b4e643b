import { join, relative } from "node:path";
import { commandRecipe } from "../build/command_recipe.ts";
import { staysInside } from "../build/paths.ts";
import type { Recipe } from "../build/recipe.ts";
import { artifactOf, buildCommandsOf, type Filling } from "./commands.ts";
import type { Project } from "./project.ts";

/** Failures that a private copy may have caused. */
const HINTS = [
  [/Read-only file system/, "If the build writes to a large file, name that file with --copy or --exclude"],
  [/\.\.\/.*No such file|No rule to make target .\.\.\//, "If it needs files outside the project, give --in-place"],
] as const;

/** How a variant is built. `makefiles` has the text of the project's Makefiles. */
export function recipeOf({ settings }: Project, filling: Filling, makefiles: readonly string[] = []): Recipe {
  const artifact = artifactOf(settings, filling);
  const commands = buildCommandsOf(settings, filling);
  if (settings.inPlace) return commandRecipe(commands, { artifact });
  const recipe = commandRecipe(commands, { artifact, makefiles, hints: HINTS });
  return {
    ...recipe,
    async run(place, steps) {
      const tree = await recipe.run(place, steps);
      if (staysInside(relative(Deno.realPathSync(tree), Deno.realPathSync(join(tree, artifact))))) return tree;
      throw steps.error(`the build left ${artifact} a link out of the private copy. Try --in-place`);
    },
  };
}
