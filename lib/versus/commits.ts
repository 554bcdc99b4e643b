// The sides of `versus` as commits.
import { join, resolve } from "node:path";
import {
  buildCheckout,
  type BuiltCheckout,
  type Checkout,
  checkoutOf,
  openProject,
  type Project,
  workingCheckout,
} from "../build/commits/checkouts.ts";
import { resolveRef } from "../build/commits/repository.ts";
import { uneditedCommit } from "../build/commits/working_tree.ts";
import { liesIn } from "../build/view/view.ts";
import { UserError } from "../core/errors.ts";
import { shortHash } from "../core/text.ts";
import type { CommandSide } from "../run/command/plan.ts";
import { fingerprintedIn } from "../run/concluded.ts";
import { statOf } from "../system/files.ts";
import { redirectedOutputs } from "../system/invocation.ts";
import { findProgram } from "../system/programs.ts";
import { note, warn } from "../system/terminal.ts";
import type { VersusSettings } from "./settings.ts";

export interface NamedCheckout extends Checkout {
  name: string;
}

/** The commits that are sides, and where they come from. */
export interface Checkouts {
  project: Project;
  all: readonly NamedCheckout[];
}

const WORKING_TREE = "working tree";

/** The files that a run writes besides its results, which are no inputs of the working tree. */
function writtenFiles({ reports: { font: _font, ...reports } }: VersusSettings): string[] {
  const paths = Object.values(reports).filter((path) => typeof path === "string");
  return [...paths, ...redirectedOutputs()];
}

/** Looks the refs up, and builds nothing. */
export async function findCheckouts(settings: VersusSettings): Promise<Checkouts | undefined> {
  const { commits } = settings.sides;
  if (!commits) return undefined;
  const project = await openProject(commits);
  const all: NamedCheckout[] = [];
  for (const ref of commits.refs) {
    const id = await resolveRef(project.repository, ref);
    all.push({ ...checkoutOf(id), name: ref === id ? shortHash(id) : ref });
  }
  if (commits.hasWorkingTree) {
    all.push({ ...await workingCheckout(project, writtenFiles(settings)), name: WORKING_TREE });
  }
  return { project, all };
}

export async function buildCheckouts(
  { project, all }: Checkouts,
  { out, run }: VersusSettings,
): Promise<BuiltCheckout[]> {
  const [first, second] = all;
  if (first?.commit !== undefined && first.commit === second?.commit) {
    warn(`${first.name} and ${second.name} are both ${shortHash(first.commit)}, so it is compared with itself.`);
  }
  const prefix = join(out, "/");
  const tenant = {
    out,
    began: run.action === "start" ? [] : fingerprintedIn(prefix),
    isVisiting: run.action === "cancel",
  };
  const built: BuiltCheckout[] = [];
  for (const checkout of all) {
    const name = checkout.name === WORKING_TREE ? `a copy of the ${WORKING_TREE}` : checkout.name;
    const result = await buildCheckout(project, checkout, { name, tenant });
    if (result.kind === "failed") throw new UserError(`Cannot build ${name}: ${result.detail}. See ${result.log}.`);
    if (result.isCached) note(`Using the earlier build of ${name}.`);
    built.push(result);
  }
  return built;
}

/** A command is taken to run a checkout's code, unless all the files that it names lie elsewhere. */
function runsCodeOf(top: string, { command, cwd }: CommandSide): boolean {
  const files = command.map((word) => resolve(cwd, word)).filter((path) => statOf(path)?.isFile);
  return files.length === 0 || files.some((path) => liesIn(top, Deno.realPathSync(path)));
}

/** The commit of a side that the user has built. */
async function commitsInPlace(sides: readonly CommandSide[]): Promise<(string | undefined)[]> {
  if (!findProgram("git")) return [];
  const checkouts = new Map<string, { id: string; top: string } | undefined>();
  for (const cwd of new Set(sides.map((side) => side.cwd))) {
    if (statOf(cwd)?.isDirectory) checkouts.set(cwd, await uneditedCommit(cwd));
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
  sides: readonly (CommandSide & { checkout?: NamedCheckout })[],
  commands: readonly string[],
): Promise<Record<string, string> | undefined> {
  const areInPlace = sides.every(({ checkout }) => !checkout);
  // Of several commands that the user has built in one checkout, at most one can be its commit's.
  if (areInPlace && commands.length > 1) return undefined;
  const commits = areInPlace ? await commitsInPlace(sides) : sides.map(({ checkout }) => checkout?.commit);
  const known = sides.flatMap(({ name }, i) => commits[i] === undefined ? [] : [[name, commits[i]]]);
  return known.length > 0 ? Object.fromEntries(known) : undefined;
}
