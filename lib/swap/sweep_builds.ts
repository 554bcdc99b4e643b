import { basename, extname, join, relative, resolve } from "node:path";
import { build } from "../build/build.ts";
import { isWithin } from "../build/paths.ts";
import { fillCopy, readTexts, workplaceIn } from "../build/private_copy.ts";
import { sideBySide } from "../build/side_by_side.ts";
import { readMakefiles, type Survey, surveyProject } from "../build/survey.ts";
import { listTree } from "../build/tree.ts";
import { assemble, WorkCopy } from "../build/work_copy.ts";
import { plural, printable } from "../core/text.ts";
import { makeFolder, removeIfPresent } from "../system/files.ts";
import { sha256 } from "../system/fingerprint.ts";
import { type Delivery, failureOf, needsRuns, type Order, SWEEP_MARK, warnIfExposed } from "./building.ts";
import { artifactOf } from "./commands.ts";
import { copyRulesOf, overlay, rivalFolderOf } from "./copies.ts";
import type { Targets } from "./make_targets.ts";
import { statePath, type Variant } from "./project.ts";
import { recipeOf } from "./recipe.ts";
import { withProject } from "./recovery.ts";
import type { Request } from "./request.ts";
import { freeze } from "./runs.ts";

/** What people write beside a project, and a build reads only if it names the file. */
const PAPERWORK = /\.(md|txt|log|out|csv|tsv|jsonl?|xml|html|pdf|docx|svg|png)$|^kernel_swap\.ya?ml$/;

/** One variant's project as it stood when the sweep began, and the copies in which it is built. */
interface Workshop {
  /** Is removed when the builds have ended. */
  folder: string;
  original: string;
  survey: Survey;
  makefiles: readonly string[];
  /** A hash of the files that a build may read. */
  files: string;
  /** One for each build that runs at once. */
  copies: WorkCopy[];
}

/** Leaves out other variants and the results of earlier sweeps, which would otherwise make every build stale. */
function hashInputs({ project, out }: Request, variant: Variant, survey: Survey): string {
  const idleFolderOf = (path: string): string | undefined => rivalFolderOf(path, project, variant.name);
  const texts = readTexts(survey, { recipe: recipeOf(project, { suffix: variant.name }), idleFolderOf });
  const allText = [...texts.values()].join("\n");
  const outFolder = relative(project.root, resolve(out));
  const inputs = [...survey].filter(([path, { kind }]) => {
    if (texts.has(path)) return true;
    if (kind === "folder" || (outFolder !== "" && isWithin(path, outFolder))) return false;
    const idle = idleFolderOf(path);
    if (idle !== undefined) return allText.includes(basename(idle));
    const namings = [basename(path), `*${extname(path)}`, `%${extname(path)}`];
    return !PAPERWORK.test(basename(path)) || namings.some((text) => allText.includes(text));
  });
  return sha256(JSON.stringify(inputs.map(([path, { key }]) => [path, key]).sort()));
}

/** The caller holds the project's lock. */
function openWorkshop(request: Request, variant: Variant, common: Survey): Workshop {
  const { project } = request;
  const folder = statePath(project, "builds", `${variant.name}${SWEEP_MARK}copies`);
  const original = join(folder, "original");
  const survey = overlay(common, project, variant);
  removeIfPresent(folder, { recursive: true });
  fillCopy(survey, original);
  const files = hashInputs(request, variant, survey);
  return { folder, original, survey, makefiles: readMakefiles(survey), files, copies: [] };
}

function copyFor({ folder, original, survey, copies }: Workshop, lane: number): WorkCopy {
  // Each has a folder of its own, since that holds its guard.
  const laneFolder = join(folder, String(lane));
  makeFolder(laneFolder);
  return copies[lane] ??= new WorkCopy(original, workplaceIn(join(laneFolder, "tree"), survey));
}

async function buildOne(
  request: Request,
  order: Order,
  workshop: Workshop,
  lane: number,
): Promise<Delivery & { isCached?: boolean }> {
  const { project } = request;
  const { folder, filling } = order;
  const { original, survey, files, makefiles } = workshop;
  const source = copyFor(workshop, lane).source({ files }, folder, [artifactOf(project.settings, filling)]);
  const result = await build(source, recipeOf(project, filling, makefiles), { folder });
  if (result.kind === "failed") return { failure: failureOf(result) };
  const fill = (tree: string): string[] => {
    assemble(original, result.tree, tree);
    return listTree(result.tree).map(({ path }) => path);
  };
  const run = needsRuns(request) ? await freeze(project, filling, { survey, fill }) : undefined;
  return { run, isCached: result.isCached };
}

/** Builds a sweep's combinations side by side, each from nothing or from the cache. The caller holds the variants' locks. */
export async function buildSweep(request: Request, orders: readonly Order[], { made }: Targets): Promise<Delivery[]> {
  const { project, buildsAtOnce, say } = request;
  const work = await withProject(project, () => {
    const common = surveyProject(copyRulesOf(project), made);
    const workshops = new Map<Variant, Workshop>();
    return orders.map((order) => {
      const workshop = workshops.get(order.variant) ?? openWorkshop(request, order.variant, common);
      workshops.set(order.variant, workshop);
      return { order, workshop };
    });
  });
  const [first] = work;
  if (first) {
    const { original, survey } = first.workshop;
    await warnIfExposed(request, workplaceIn(original, survey).prefix, survey);
  }

  say(`Building ${plural(orders.length, "combination")}, ${buildsAtOnce} at a time...`);
  let ended = 0;
  try {
    return await sideBySide(work, buildsAtOnce, async ({ order, workshop }, lane) => {
      const delivery = await buildOne(request, order, workshop, lane);
      const state = delivery.failure ? "FAILED" : delivery.isCached ? "built before" : "built";
      ended++;
      say(printable(`[${ended}/${orders.length}] ${order.name}: ${state}`));
      return delivery;
    });
  } finally {
    for (const folder of new Set(work.map(({ workshop }) => workshop.folder))) {
      removeIfPresent(folder, { recursive: true });
    }
  }
}
