// The sides of `versus` as commits.
import { relative, resolve } from "node:path";
import {
  buildCheckout,
  type Checkout,
  checkoutOf,
  openProject,
  shortHash,
  workingCheckout,
} from "../build/commits/checkouts.ts";
import { resolveRef } from "../build/commits/repository.ts";
import { uneditedCommit } from "../build/commits/working_tree.ts";
import { staysInside } from "../build/paths.ts";
import { UserError } from "../core/errors.ts";
import { warnOfOwnBuild } from "../experiment/measure_commands.ts";
import type { CommandSide } from "../run/command/plan.ts";
import { statOf } from "../system/files.ts";
import { findProgram } from "../system/programs.ts";
import { note, warn } from "../system/terminal.ts";
import type { SideSettings } from "./settings.ts";

export interface NamedCheckout extends Checkout {
  name: string;
}

const WORKING_TREE = "working tree";

/** Looks the refs up, and builds nothing. */
export async function findCheckouts(
  { commits, commands }: SideSettings,
  output: { out: string; resume: boolean },
): Promise<NamedCheckout[]> {
  if (!commits) return [];
  const project = await openProject(commits);
  warnOfOwnBuild(project.repository, commands);
  const checkouts: NamedCheckout[] = [];
  for (const ref of commits.refs) {
    const id = await resolveRef(project.repository, ref);
    checkouts.push({ ...await checkoutOf(project, id), name: ref === id ? shortHash(id) : ref });
  }
  if (commits.hasWorkingTree) checkouts.push({ ...await workingCheckout(project, output), name: WORKING_TREE });
  return checkouts;
}

export async function buildCheckouts(checkouts: readonly NamedCheckout[]): Promise<void> {
  const [first, second] = checkouts;
  if (first?.commit !== undefined && first.commit === second?.commit) {
    warn(`${first.name} and ${second.name} are both ${shortHash(first.commit)}, so it is compared with itself.`);
  }
  for (const checkout of checkouts) {
    const name = checkout.name === WORKING_TREE ? `a copy of the ${WORKING_TREE}` : checkout.name;
    const result = await buildCheckout(checkout, name);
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

/** The commit of a side that the user has built. */
async function commitsInPlace(sides: readonly CommandSide[], out: string): Promise<(string | undefined)[]> {
  if (!findProgram("git")) return [];
  const checkouts = new Map<string, { id: string; top: string } | undefined>();
  for (const cwd of new Set(sides.map((side) => side.cwd))) {
    if (statOf(cwd)?.isDirectory) checkouts.set(cwd, await uneditedCommit(cwd, out));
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
  checkouts: readonly NamedCheckout[],
  { commands, out }: { commands: readonly string[]; out: string },
): Promise<Record<string, string> | undefined> {
  // Of several commands that the user has built in one checkout, at most one can be its commit's.
  if (checkouts.length === 0 && commands.length > 1) return undefined;
  const commits = checkouts.length === 0
    ? await commitsInPlace(sides, out)
    : sides.map(({ cwd }) => checkouts.find(({ folder }) => liesIn(folder, cwd))?.commit);
  const known = sides.flatMap(({ name }, i) => commits[i] === undefined ? [] : [[name, commits[i]]]);
  return known.length > 0 ? Object.fromEntries(known) : undefined;
}
