import { basename, join, normalize } from "node:path";
import { isRecipe } from "../build/file_kinds.ts";
import { statePath } from "../build/project/state_folder.ts";
import { type Found, placeCopy } from "../build/tree.ts";
import type { Command } from "../core/command_text.ts";
import type { Combination } from "../core/sweep/parameters.ts";
import { splitLines } from "../core/text.ts";
import { removeIfPresent } from "../system/files.ts";
import { runProcess } from "../system/process.ts";
import { fill, fillCommand, SUFFIX } from "./names.ts";
import type { Project } from "./project.ts";

// Stands in for the suffix, for Makefiles that stop without one.
const PROBE = "kernel_swap_probe";

interface Targets {
  /** The names that would do something of their own, were the suffix one of them. */
  reserved: ReadonlySet<string>;
  /** The files that make could write again, from the project's folder. */
  made: ReadonlySet<string>;
}

/** The targets in the output of `make -p` that a rule names, and whether make could write each again if it exists. */
function parseMakeDatabase(text: string): Map<string, boolean> {
  const targets = new Map<string, boolean>();
  const start = text.lastIndexOf("\n# Files\n");
  for (const block of start < 0 ? [] : text.slice(start).split("\n\n")) {
    const lines = splitLines(block);
    const at = lines.findIndex((line) => /^# {2}\S/.test(line));
    const [, name, prerequisites] = /^([^#\s][^:]*):+ *([^|]?)/.exec(lines[at - 1] ?? "") ?? [];
    if (name === undefined || lines.includes("# Not a target:")) continue;
    // A catch-all `%:` rule fits every name and declares none.
    if (lines.includes(`#  Implicit/static pattern stem: '${name}'`)) continue;
    const isPhony = lines.some((line) => line.startsWith("#  Phony target"));
    targets.set(name, (isPhony || prerequisites !== "") && /^# {2}(recipe|commands) to execute/m.test(block));
  }
  return targets;
}

function isMake(step: Command): boolean {
  const program = step[0] === "env" ? step.slice(1).find((word) => !word.includes("=")) : step[0];
  return /^g?make$/.test(basename(program ?? ""));
}

/**
 * Asks make what the build's Makefiles declare. Even `make -n` can write files, so it runs on a copy of the Makefiles.
 * `values` are those of any one combination.
 */
export async function findTargets(project: Project, listing: readonly Found[], values: Combination): Promise<Targets> {
  const { steps } = project;
  const scratch = statePath(project.root, "probe");
  const filling = { suffix: PROBE, values };
  const reserved = new Set<string>();
  const made = new Set<string>();
  const named = new Set(steps.flat().map((word) => basename(word.replace(/^(-f|--(make)?file=)/, ""))));
  try {
    for (const step of steps.filter(isMake)) {
      for (const { path, source, info } of listing) {
        const isRead = isRecipe(path) || path.endsWith(".inc") || named.has(basename(path));
        if (info?.isFile && info.size < 2 ** 22 && isRead) placeCopy(source, join(scratch, path));
      }
      const argv = [...fillCommand(step, filling, fill(project.artifact, filling)), "-pqr"];
      const env = { LC_ALL: "C", MAKEFLAGS: "", GIT_CEILING_DIRECTORIES: join(scratch, "..") };
      const { stdout } = await runProcess(argv, { cwd: scratch, env, timeoutMs: 60_000, maxOutputBytes: 2 ** 28 });
      const folder = /(?:^| )(?:-C ?|--directory[= ])(\S+)/.exec(step.join(" "))?.[1] ?? ".";
      for (const [name, isRemade] of parseMakeDatabase(stdout)) {
        if (step.includes(SUFFIX)) reserved.add(name);
        if (isRemade) made.add(normalize(join(folder, name)));
      }
    }
  } finally {
    removeIfPresent(scratch, { recursive: true });
  }
  return { reserved, made };
}
