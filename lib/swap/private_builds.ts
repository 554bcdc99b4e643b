import { join } from "node:path";
import { prepareCopy, type PrivateCopy } from "../build/private_copy.ts";
import type { Recipe } from "../build/recipe.ts";
import { sideBySide } from "../build/side_by_side.ts";
import { readMakefiles, type Survey, surveyProject } from "../build/survey.ts";
import { copyTree } from "../build/tree.ts";
import { note } from "../system/terminal.ts";
import {
  announce,
  buildAloud,
  type Delivery,
  failureOf,
  needsRuns,
  type Order,
  tellOfFailure,
  type Voice,
  warnIfExposed,
} from "./building.ts";
import { artifactOf } from "./commands.ts";
import { copyRulesOf, overlay, rivalFolderOf } from "./copies.ts";
import type { Targets } from "./make_targets.ts";
import { publish } from "./publish.ts";
import { recipeOf } from "./recipe.ts";
import { withProject } from "./recovery.ts";
import type { Request } from "./request.ts";
import { freeze } from "./runs.ts";

interface Prepared {
  order: Order;
  survey: Survey;
  recipe: Recipe;
  copy: PrivateCopy;
}

/** The caller holds the project's lock. */
async function prepareAll({ project }: Request, orders: readonly Order[], { made }: Targets): Promise<Prepared[]> {
  const common = surveyProject(copyRulesOf(project), made);
  const prepared: Prepared[] = [];
  for (const order of orders) {
    const survey = overlay(common, project, order.variant);
    const recipe = recipeOf(project, order.filling, readMakefiles(survey));
    const idleFolderOf = (path: string): string | undefined => rivalFolderOf(path, project, order.variant.name);
    const copy = await prepareCopy(survey, { folder: order.folder, recipe, idleFolderOf });
    prepared.push({ order, survey, recipe, copy });
  }
  return prepared;
}

/** Holds a build's lines back until `release`, so that those of builds that run at once do not mix. */
function heldBack(voice: Voice): Voice & { release(): void } {
  const held: (() => void)[] = [];
  return {
    say: (line) => held.push(() => voice.say(line)),
    note: (line) => held.push(() => voice.note(line)),
    release: () => held.forEach((speak) => speak()),
  };
}

async function buildOne(request: Request, { order, survey, recipe, copy }: Prepared, voice: Voice): Promise<Delivery> {
  const { project } = request;
  announce(request, order, voice);
  if (copy.afreshFor) voice.note(`${order.name} is built from nothing, since ${copy.afreshFor}.`);
  const result = await buildAloud(request, order, { place: copy, recipe, voice });
  if (result.kind === "failed") return { failure: failureOf(result) };

  const fill = (tree: string): void => copyTree(copy.tree, tree);
  const run = needsRuns(request) ? await freeze(project, order.filling, { survey, fill }) : undefined;
  const artifact = join(copy.tree, artifactOf(project.settings, order.filling));
  await withProject(project, () => publish(project, order.variant.name, artifact));
  return { run };
}

/** Builds each variant in a copy of its own, which the next build starts from. The caller holds the variants' locks. */
export async function buildPrivately(
  request: Request,
  orders: readonly Order[],
  targets: Targets,
): Promise<Delivery[]> {
  // All are copied before any is built, so that an edit made meanwhile reaches none of them.
  const prepared = await withProject(request.project, () => prepareAll(request, orders, targets));
  const [first] = prepared;
  if (first) await warnIfExposed(request, first.copy.prefix, first.survey);
  const aloud = { say: request.say, note };
  return await sideBySide(prepared, request.buildsAtOnce, async (item) => {
    const held = heldBack(aloud);
    const delivery = await buildOne(request, item, request.buildsAtOnce > 1 ? held : aloud).finally(held.release);
    tellOfFailure(item.order, delivery);
    return delivery;
  });
}
