// The sides of `versus` as commits.
import { isAbsolute, join, relative, resolve } from "node:path";
import {
  buildCheckout,
  type BuildFlags,
  type Checkout,
  checkoutOf,
  openProject,
  shortHash,
  workingCheckout,
} from "../build/commits/checkouts.ts";
import { type Repository, resolveRef } from "../build/commits/repository.ts";
import { uneditedCommit } from "../build/commits/working_tree.ts";
import { isCompiled } from "../build/file_kinds.ts";
import { staysInside } from "../build/paths.ts";
import { parseCommand } from "../core/command_text.ts";
import { UserError } from "../core/errors.ts";
import { placeholdersIn } from "../core/sweep/placeholders.ts";
import { plural } from "../core/text.ts";
import type { CommandSide, SideFlags } from "../run/command/sides.ts";
import { statOf } from "../system/files.ts";
import { findProgram } from "../system/programs.ts";
import { note, warn } from "../system/terminal.ts";

export interface RefFlags extends BuildFlags, SideFlags {
  refs: readonly string[];
  /** Time one ref by itself, and not against the working tree. */
  alone?: boolean;
  out: string;
  resume?: boolean;
}

export interface RefSide extends Checkout {
  name: string;
}

const WORKING_TREE = "working tree";

function checkRefFlags({ refs, alone, build, repository, buildDir, cwds }: RefFlags): void {
  if (alone && refs.length !== 1) throw new UserError("--alone goes with one --commit. Give one, or leave it out.");
  const builds = refs.length > 0 || build !== undefined;
  if (!builds && (repository !== undefined || buildDir !== undefined)) {
    throw new UserError("--repository and --build-dir need --commit or --build.");
  }
  if (builds) checkCwds(cwds);
}

/** A folder outside the commit's own would time the same code on every side. */
export function checkCwds(cwds: readonly string[]): void {
  const outside = cwds.find((cwd) => isAbsolute(cwd) || !staysInside(join(cwd)));
  if (outside === undefined) return;
  throw new UserError(`--cwd ${outside} lies outside the commits' own folders. Give a folder within the project.`);
}

/** A commit is built once, so the values of `--param` and `--case` cannot reach its build. */
export function checkBuildBraces({ build = "" }: BuildFlags, names: readonly string[]): void {
  const name = placeholdersIn(build).find((name) => names.includes(name));
  if (name === undefined) return;
  throw new UserError(
    `--build holds {${name}}, but each commit is built once. To build for each value, use kernel_swap.`,
  );
}

/** A script in the checkout may well run each commit's code. A program that was compiled there hardly does. */
export function warnOfOwnBuild({ top }: Repository, commands: readonly string[]): void {
  for (const text of commands) {
    const [program = ""] = statOf(text)?.isFile ? [text] : parseCommand(text, "benchmark");
    if (!isAbsolute(program) || !liesIn(top, program) || !statOf(program)?.isFile || !isCompiled(program)) continue;
    warn(`${program} is one program for all commits. To run each commit's own, give a relative path.`);
  }
}

/** Looks the refs up, and builds nothing. Without `--commit` and `--build` there are none. */
export async function findRefSides(flags: RefFlags): Promise<RefSide[]> {
  const { refs, alone, build } = flags;
  checkRefFlags(flags);
  if (refs.length === 0 && build === undefined) return [];
  const project = await openProject(flags);
  warnOfOwnBuild(project.repository, flags.commands);
  const sides: RefSide[] = [];
  for (const ref of refs) {
    const id = await resolveRef(project.repository, ref);
    sides.push({ ...await checkoutOf(project, id), name: ref === id ? shortHash(id) : ref });
  }
  if (refs.length < 2 && !alone) sides.push({ ...await workingCheckout(project, flags), name: WORKING_TREE });
  return sides;
}

/** The flags with each side in its commit's folder. */
export function placeSides(flags: SideFlags, sides: readonly RefSide[]): SideFlags {
  if (sides.length === 0) return flags;
  const { commands, envs, cwds, prepares, labels } = flags;
  const lists = { "COMMAND": commands, "--env": envs, "--cwd": cwds, "--prepare": prepares };
  for (const [flag, { length }] of Object.entries(lists)) {
    if (length <= 1 || length === sides.length) continue;
    throw new UserError(
      `${flag} is given ${length} times for ${plural(sides.length, "commit")}. Give one for all, or one for each.`,
    );
  }
  return {
    ...flags,
    cwds: sides.map(({ cwd }, i) => join(cwd, cwds[i] ?? cwds[0] ?? "")),
    labels: [...sides.map(({ name }, i) => labels[i] || name), ...labels.slice(sides.length)],
  };
}

export async function buildRefSides(sides: readonly RefSide[]): Promise<void> {
  const [first, second] = sides;
  if (first?.commit !== undefined && first.commit === second?.commit) {
    warn(`${first.name} and ${second.name} are both ${shortHash(first.commit)}, so it is compared with itself.`);
  }
  for (const side of sides) {
    const name = side.name === WORKING_TREE ? `a copy of the ${WORKING_TREE}` : side.name;
    const result = await buildCheckout(side, name);
    if (result.kind === "failed") throw new UserError(`Cannot build ${name}: ${result.detail}. See ${result.log}.`);
    if (result.isCached) note(`Using the earlier build of ${name}.`);
  }
}

function liesIn(folder: string, path: string): boolean {
  return staysInside(relative(folder, path));
}

/** A command is taken to run a checkout's code, unless all the files that it names lie elsewhere. */
function runsCodeOf(top: string, { command, cwd }: CommandSide): boolean {
  const files = command.map((word) => resolve(cwd, word)).filter((path) => statOf(path)?.isFile);
  return files.length === 0 || files.some((path) => liesIn(top, Deno.realPathSync(path)));
}

/** The commit of a side that the user has built. Of several commands in one checkout, at most one can be its commit's. */
async function commitsInPlace(sides: readonly CommandSide[], flags: RefFlags): Promise<(string | undefined)[]> {
  if (flags.commands.length > 1 || !findProgram("git")) return [];
  const checkouts = new Map<string, { id: string; top: string } | undefined>();
  for (const cwd of new Set(sides.map((side) => side.cwd))) {
    if (statOf(cwd)?.isDirectory) checkouts.set(cwd, await uneditedCommit(cwd, flags.out));
  }
  return sides.map((side) => {
    const checkout = checkouts.get(side.cwd);
    // Two folders of one checkout are two builds, as with `--cwd old --cwd new`.
    const folders = [...checkouts.values()].filter((other) => other?.top === checkout?.top);
    return checkout && folders.length === 1 && runsCodeOf(checkout.top, side) ? checkout.id : undefined;
  });
}

/** The commit that each side measures, by the side's name, where that is known. */
export async function commitsOfSides(
  sides: readonly CommandSide[],
  refSides: readonly RefSide[],
  flags: RefFlags,
): Promise<Record<string, string>> {
  const commits = refSides.length === 0
    ? await commitsInPlace(sides, flags)
    : sides.map(({ cwd }) => refSides.find(({ folder }) => liesIn(folder, cwd))?.commit);
  return Object.fromEntries(sides.flatMap(({ name }, i) => commits[i] === undefined ? [] : [[name, commits[i]]]));
}
