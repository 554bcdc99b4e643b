import { join } from "node:path";
import type { Built, Failed } from "../build/build.ts";
import { awaitLock } from "../build/locks.ts";
import { isBelowLink, placeEntry, type Survey, surveyProject } from "../build/survey.ts";
import { placeCopy, placeShared } from "../build/tree.ts";
import { isTuning } from "../core/sweep/sweep.ts";
import { listSome } from "../core/text.ts";
import { removeIfPresent, statOf } from "../system/files.ts";
import { note } from "../system/terminal.ts";
import { makeBackupFolders, swapFolder } from "./backup_folders.ts";
import {
  announce,
  buildAloud,
  type Delivery,
  failureOf,
  needsRuns,
  type Order,
  tellOfFailure,
  warnIfExposed,
} from "./building.ts";
import { artifactOf } from "./commands.ts";
import { copyRulesOf, isVariantBinary, overlay } from "./copies.ts";
import type { Targets } from "./make_targets.ts";
import { findProducts, type Scope } from "./products.ts";
import { shown } from "./project.ts";
import { publish } from "./publish.ts";
import { recipeOf } from "./recipe.ts";
import { buildersLockIn, ownerLockIn, tellOfEdits, withProject } from "./recovery.ts";
import type { Request } from "./request.ts";
import { freeze, launcherOf, type VariantRun } from "./runs.ts";
import { type Restored, swapBack } from "./swap_back.ts";
import { swapIn } from "./swap_in.ts";
import type { SwapJournal } from "./swap_journal.ts";

/** What all the builds of one command have in common. */
interface Context extends Targets {
  request: Request;
  /** In a sweep: a frozen file for each path and content so far, which later runs share. */
  frozen: Map<string, string>;
}

/** Copies the project as a build in place has left it. Gives the paths that differ from `before`. */
function copyBuilt({ request, made, frozen }: Context, scope: Scope, before: Survey, tree: string): string[] {
  const { project } = request;
  const [artifact = ""] = scope.made;
  const built = surveyProject(copyRulesOf(project), made);
  for (const [path, entry] of built) {
    const twin = frozen.get(`${path} ${entry.key}`);
    if (twin !== undefined && statOf(twin)) placeShared(twin, join(tree, path));
    else placeEntry(entry, join(tree, path));
    if (entry.kind === "file" && isTuning(request.sweep)) frozen.set(`${path} ${entry.key}`, join(tree, path));
  }
  const products = findProducts(project, scope).files
    .filter((path) => !isVariantBinary(path, project) && statOf(join(project.root, path))?.isFile);
  // Below a link, the copy would land among the user's files.
  const copied = [...products, artifact].filter((path) => !isBelowLink(built, path));
  for (const path of copied) placeCopy(join(project.root, path), join(tree, path));
  const changed = [...built].filter(([path, { kind, key }]) => kind === "file" && before.get(path)?.key !== key);
  return [...copied, ...changed.map(([path]) => path)];
}

/** Swaps the variant in, does `work` with the words that go before each command, and restores the project. */
async function whileSwapped<T>(
  { project, say }: Request,
  { variant }: Order,
  scope: Scope,
  work: (prefix: readonly string[]) => Promise<T>,
): Promise<{ outcome: T; restored: Restored | undefined }> {
  const spare = makeBackupFolders(project);
  const owner = await awaitLock(ownerLockIn(spare), "another kernel_swap that is using this project");
  let journal: SwapJournal | undefined;
  let restored: Restored | undefined;
  let outcome: T;
  try {
    say(`Backing up current kernel files to ${shown(swapFolder(project))} and ${spare}`);
    journal = swapIn(project, variant, scope, spare);
    outcome = await work(
      [swapFolder(project), spare].flatMap((folder) => ["flock", "--shared", buildersLockIn(folder)]),
    );
  } finally {
    say("Restoring original kernel files from backup...");
    restored = await swapBack(project, journal).finally(() => owner.release());
    if (restored) tellOfEdits(restored);
  }
  if (!restored?.edited.length) say("Restoration complete.");
  return { outcome, restored };
}

/** Why a build cannot be trusted to have read the variant, if it cannot. */
function doubtOf(restored: Restored | undefined): string | undefined {
  if (restored?.edited.length) return "a kernel was edited during the build, so its binary is not used";
  if (!restored?.reverted.length) return undefined;
  return `the build put git's version of ${listSome(restored.reverted)} over the variant's. Leave out --in-place`;
}

/** The caller holds the project's lock. */
async function buildOne(context: Context, order: Order): Promise<Delivery> {
  const { request, made } = context;
  const { project } = request;
  const { root, settings } = project;
  const voice = { say: request.say, note };
  const artifact = artifactOf(settings, order.filling);
  const scope = { made: [artifact, ...made], skipped: [...settings.exclude, ...settings.link] };
  const kept = join(order.folder, "artifact");
  const survey = needsRuns(request) && overlay(surveyProject(copyRulesOf(project), made), project, order.variant);

  async function buildAndFreeze(prefix: readonly string[]): Promise<{ result: Built | Failed; run?: VariantRun }> {
    const recipe = recipeOf(project, order.filling);
    const result = await buildAloud(request, order, { place: { tree: root, prefix }, recipe, voice });
    if (result.kind === "failed") return { result };
    placeCopy(join(root, artifact), kept);
    if (!survey) return { result };
    const fill = (tree: string): string[] => copyBuilt(context, scope, survey, tree);
    const run = await freeze(project, order.filling, { survey, fill });
    if (order.sides[0] === request.sides[0]) await warnIfExposed(request, launcherOf(run), survey);
    return { result, run };
  }

  announce(request, order, voice);
  const { outcome: { result, run }, restored } = await whileSwapped(request, order, scope, buildAndFreeze);
  const doubt = doubtOf(restored);
  if (doubt !== undefined) return { failure: failureOf({ detail: doubt, code: 1, log: result.log }) };
  if (result.kind === "failed") return { failure: failureOf(result) };
  if (!isTuning(request.sweep)) publish(project, order.variant.name, kept);
  removeIfPresent(kept);
  return { run };
}

/** Builds one after another in the project itself. */
export async function buildInPlace(request: Request, orders: readonly Order[], targets: Targets): Promise<Delivery[]> {
  const context = { ...targets, request, frozen: new Map<string, string>() };
  const deliveries: Delivery[] = [];
  for (const order of orders) {
    // The lock is taken anew each time, since a build may delete it.
    const delivery = await withProject(request.project, () => buildOne(context, order));
    tellOfFailure(order, delivery);
    deliveries.push(delivery);
  }
  return deliveries;
}
