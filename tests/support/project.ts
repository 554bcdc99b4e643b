import { cpSync } from "node:fs";
import { join } from "node:path";
import { listScripts } from "../../tools/delivery/project.ts";
import { ROOT, run } from "./harness.ts";

export const SCRIPTS = listScripts().map(({ name }) => name);
/** Those that `wavekit` runs. */
export const SUBCOMMANDS = SCRIPTS.filter((name) => name !== "wavekit");

/** Runs a program, and throws with its output unless it ends with one of `statuses`. */
export async function succeed(argv, { statuses = [0], ...options } = {}) {
  const result = await run(argv, options);
  if (statuses.includes(result.code)) return result;
  throw new Error(`${argv.join(" ")} exited with ${result.code}\n${result.stdout}\n${result.stderr}`);
}

/** Copies what a clone would hold of the product, as the working tree has it now. */
export function copyProject(folder) {
  for (
    const name of [
      "deno.json",
      "deno.lock",
      "package.json",
      ".gitignore",
      "LICENSE",
      "README.md",
      "CHANGELOG.md",
      "mod.ts",
      "lib",
      "scripts",
      "tools",
      "docs",
      "examples",
    ]
  ) {
    cpSync(join(ROOT, name), join(folder, name), { recursive: true });
  }
  return folder;
}
