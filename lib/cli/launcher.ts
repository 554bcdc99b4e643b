import { relative } from "node:path";
import { joinWords } from "../core/words.ts";
import type { Launcher } from "../system/invocation.ts";
import { findProgram, isCompiled } from "../system/programs.ts";

const NPM_LINK = "/node_modules/.bin/wavekit";

function shortPath(path: string): string {
  const inside = relative(Deno.cwd(), path);
  if (inside.startsWith("..")) return path;
  return inside.includes("/") ? inside : `./${inside}`;
}

function launcherWords(name: string): string[] {
  const onPath = findProgram(name);
  if (onPath?.endsWith(NPM_LINK) && Deno.env.has("npm_command")) {
    // npx put the link on our PATH, but not on the user's. Outside its project, it would fetch another `wavekit`.
    const project = onPath.slice(0, -NPM_LINK.length);
    return `${Deno.cwd()}/`.startsWith(`${project}/`) ? ["npx", "wavekit"] : [onPath];
  }
  if (onPath) return [name];
  if (isCompiled()) return [shortPath(Deno.execPath())];
  if (!Deno.mainModule.startsWith("file:")) return ["deno", "run", "-A", Deno.mainModule];
  const file = decodeURIComponent(new URL(Deno.mainModule).pathname);
  // The file of a bundle that its launcher starts. See tools/delivery/bundles.ts.
  const entry = `/lib/${name}.main.js`;
  if (file.endsWith(entry)) return [shortPath(`${file.slice(0, -entry.length)}/${name}`)];
  // The script's first line looks for Deno on the PATH.
  return findProgram("deno") ? [shortPath(file)] : [Deno.execPath(), "run", "-A", shortPath(file)];
}

/** Works out how the user can start this program again: `wavekit`, or a script that was started by itself. */
export function findLauncher(name: string = "wavekit"): Launcher {
  try {
    const words = launcherWords(name);
    return { words, text: joinWords(words) };
  } catch {
    // A permission that was withheld, or a working folder that is gone, is for the script to complain of.
    return { words: [name], text: name };
  }
}
