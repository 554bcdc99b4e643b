// Builds the sides, hands the user their binaries, and freezes what is to run.
import { dirname, join, relative, resolve } from "node:path";
import { prepareBuild, type PreparedBuild, sideBySide } from "../build/build.ts";
import { type Cache, withLocks } from "../build/cache.ts";
import { projectInPlace, withProject } from "../build/in_place/source.ts";
import { shown, staysInside } from "../build/paths.ts";
import { privateCopy, sharedCopies } from "../build/project/copies.ts";
import { buildView } from "../build/project/copy_view.ts";
import { findWritable, writeGuard } from "../build/project/guard.ts";
import { statePath } from "../build/project/state_folder.ts";
import { linkedData, overlay, type ProjectSource, type Survey, surveyProject } from "../build/project/survey.ts";
import { commandRecipe, type Recipe } from "../build/recipe.ts";
import { placeCopy, replaceWith } from "../build/tree.ts";
import { openView } from "../build/view/confine.ts";
import { returnInstalls } from "../build/view/installs.ts";
import { groupBy } from "../core/collections.ts";
import type { Command } from "../core/command_text.ts";
import { listSome } from "../core/text.ts";
import { makeFolder, statOf } from "../system/files.ts";
import { sha256 } from "../system/fingerprint.ts";
import { warn } from "../system/terminal.ts";
import { readText } from "../system/text_files.ts";
import { type Filling, withSuffix } from "./names.ts";
import { copyRulesOf, fillBuild, type Project, rivalFolders, swapOf, type Variant } from "./project.ts";
import { freeze } from "./runs.ts";
import { type BuiltSide, type VariantSide, variantsOf } from "./sides.ts";
import { type BuildTranscript, startTranscripts } from "./transcript.ts";

/** In the name of a build's folder, this ends the suffix. In a sweep, a hash of the build's commands follows. */
const SUFFIX_END = "@";

/** Failures that a private copy may have caused. */
const HINTS = [
  [/Read-only file system/, "If the build writes to a large file, name that file with --copy or --exclude"],
  [/\.\.\/.*No such file|No rule to make target .\.\.\//, "If it needs files outside the project, give --in-place"],
] as const;

export interface VariantBuildSettings {
  atOnce: number;
  isSweep: boolean;
  /** Each build is frozen, for jobs, a check or a benchmark to run in. */
  freezes: boolean;
  /** The folder of the benchmark's results, which no build reads. */
  out: string;
  jobFiles: readonly string[];
}

/** One build, named after the first of its sides. It has several where only the benchmark takes a parameter. */
interface VariantBuild extends VariantSide {
  /** Its name in the cache. */
  key: string;
  filling: Filling;
  folder: string;
  commands: readonly Command[];
  artifact: string;
}

/** What a variant is built from, and how. */
interface Inputs {
  source: ProjectSource;
  recipe: Recipe;
}

interface Context {
  /** The files that make could write again. */
  made: ReadonlySet<string>;
  say(line: string): void;
}

type Outcome = Pick<BuiltSide, "run" | "failure">;

export function suffixOfBuild(key: string): string {
  return key.split(SUFFIX_END)[0] ?? key;
}

/** All the builds of a variant share one lock, since a sweep has hundreds. */
export function cacheOf(root: string): Cache {
  return {
    folder: statePath(root, "builds"),
    isBuild: (key) =>
      key.endsWith(`${SUFFIX_END}copies`) || statOf(statePath(root, "builds", key, "build.log")) !== undefined,
    lockOf: (key) => statePath(root, "locks", suffixOfBuild(key)),
  };
}

function buildOf(project: Project, side: VariantSide): VariantBuild {
  const { variant: { name: suffix }, values } = side;
  const filling = { suffix, values };
  const { commands, artifact } = fillBuild(project, filling);
  const hash = sha256(JSON.stringify([commands, artifact])).slice(0, 16);
  const key = Object.keys(values).length === 0 ? suffix : suffix + SUFFIX_END + hash;
  return { ...side, key, filling, folder: join(cacheOf(project.root).folder, key), commands, artifact };
}

/** The recipe of a build in a copy. */
function recipeInCopy(
  root: string,
  { commands, artifact }: Pick<VariantBuild, "commands" | "artifact">,
): Recipe {
  const recipe = commandRecipe(commands, { artifact, hints: HINTS });
  return {
    ...recipe,
    async run(place, steps) {
      const view = buildView(root, place.tree);
      const tree = await recipe.run({ ...place, confine: await openView(view, "build") }, steps)
        .finally(() => returnInstalls(view, { commands, env: {}, cwd: place.tree }));
      if (staysInside(relative(Deno.realPathSync(tree), Deno.realPathSync(join(tree, artifact))))) return tree;
      throw steps.error(`the build left ${artifact} a link out of the private copy. Try --in-place`);
    },
  };
}

/** Takes a variant's files from the survey of the project, and gives the inputs of each of its builds. */
function copyVariant(
  project: Project,
  variant: Variant,
  common: Survey,
  { isSweep, out }: VariantBuildSettings,
): (build: VariantBuild) => Inputs {
  const survey = overlay(common, swapOf(project, variant).replacements);
  const idleFolderOf = rivalFolders(project, variant.name);
  const sharedSource = isSweep && sharedCopies(survey, {
    folder: join(cacheOf(project.root).folder, `${variant.name}${SUFFIX_END}copies`),
    recipe: recipeInCopy(project.root, fillBuild(project, { suffix: variant.name })),
    idleFolderOf,
    out: relative(project.root, resolve(out)),
  });
  return (build) => ({
    source: sharedSource ? sharedSource(build.folder, build.artifact) : privateCopy(survey, build.folder, idleFolderOf),
    recipe: recipeInCopy(project.root, build),
  });
}

/** Warns of linked data that a command could write to. The guard that it tries goes in `folder`. */
async function warnIfExposed(survey: Survey, folder: string, jobFiles: readonly string[]): Promise<void> {
  const linked = linkedData(survey);
  const advice = "If a program could write there, use `chmod a-w` or --copy.";
  makeFolder(folder);
  const exposed = await findWritable(writeGuard(folder, linked), linked);
  if (exposed.length > 0) {
    return warn(`this system cannot make linked data read-only: ${listSome(exposed.map(shown))}. ${advice}`);
  }
  const stepping = jobFiles.find((file) => /^[^#\n]*\bsrun\b/m.test(readText(file)));
  if (!stepping) return;
  const writable = await findWritable([], linked);
  if (writable.length === 0) return;
  warn(`what srun starts in ${stepping} can write to linked data: ${listSome(writable.map(shown))}. ${advice}`);
}

/** Puts an artifact where the user expects the variant's binary, in one step. The caller holds the project's lock. */
function deliver({ root, binary }: Project, name: string, artifact: string): void {
  const path = join(root, withSuffix(binary, name));
  const folder = dirname(path);
  makeFolder(folder);
  // A kill should leave nothing in the user's folder, but a rename cannot cross file systems.
  const near = statOf(folder)?.dev === statOf(statePath(root))?.dev ? statePath(root) : folder;
  replaceWith(path, join(near, ".wavekit-binary.tmp"), (temporary) => placeCopy(artifact, temporary));
}

/** A build whose files have been taken. */
interface PendingBuild {
  build: VariantBuild;
  source: ProjectSource;
  prepared: PreparedBuild;
  transcript: BuildTranscript;
}

/** Takes the files for all builds at once, so that a later edit reaches none. The caller holds the project's lock. */
async function prepareAll(
  project: Project,
  builds: readonly VariantBuild[],
  settings: VariantBuildSettings,
  { made, say }: Context,
): Promise<PendingBuild[]> {
  const { isSweep, freezes, atOnce, jobFiles } = settings;
  const rules = copyRulesOf(project, made);
  // A project that is too large to copy can still be built in place.
  const survey: Survey = project.inPlace && !freezes ? new Map() : surveyProject(rules);
  await warnIfExposed(survey, builds[0]?.folder ?? "", jobFiles);

  const shared = isSweep ? new Map<string, string>() : undefined;
  function inPlace({ variant, folder, commands, artifact }: VariantBuild): Inputs {
    const options = { rules, folder, artifact, keepsProject: freezes, shared, say };
    return { source: projectInPlace(swapOf(project, variant), options), recipe: commandRecipe(commands, { artifact }) };
  }

  const pending: PendingBuild[] = [];
  const transcriptOf = startTranscripts(project, { isSweep, atOnce, count: builds.length, say });
  for (const [variant, own] of groupBy(builds, ({ variant }) => variant)) {
    const inputsOf = project.inPlace ? inPlace : copyVariant(project, variant, survey, settings);
    for (const build of own) {
      const { source, recipe } = inputsOf(build);
      const transcript = transcriptOf(build);
      const prepared = await prepareBuild(source, recipe, { ...transcript.listeners, folder: build.folder });
      pending.push({ build, source, prepared, transcript });
    }
  }
  return pending;
}

async function finish(
  project: Project,
  pending: PendingBuild,
  { freezes, isSweep }: VariantBuildSettings,
): Promise<Outcome> {
  const { build, source, prepared, transcript } = pending;
  transcript.begin(prepared.afreshFor);
  const result = await prepared.run().finally(transcript.flush);
  transcript.end(result);
  if (result.kind === "failed") {
    const { detail, code, log } = result;
    return { failure: { cause: "build", detail, code, log: shown(log) } };
  }
  const run = freezes ? await freeze(project, build.filling, (tree) => source.exportTo(result.tree, tree)) : undefined;
  const artifact = join(result.tree, build.artifact);
  if (!isSweep) await withProject(project.root, () => deliver(project, build.variant.name, artifact));
  return { run };
}

export function buildSides(
  project: Project,
  sides: readonly VariantSide[],
  settings: VariantBuildSettings,
  context: Context,
): Promise<BuiltSide[]> {
  const all = sides.map((side) => buildOf(project, side));
  const builds = [...groupBy(all, ({ key }) => key).values()].map(([first]) => first);
  const locks = builds.map(({ key }) => cacheOf(project.root).lockOf(key));
  const holder = `another build of ${listSome(variantsOf(sides).map(({ name }) => name))}`;

  return withLocks(locks, holder, async () => {
    const pending = await withProject(project.root, () => prepareAll(project, builds, settings, context));
    const outcomes = new Map<string | undefined, Outcome>();
    try {
      await sideBySide(pending, settings.atOnce, async (item) => {
        outcomes.set(item.build.key, await finish(project, item, settings));
      });
    } finally {
      for (const { source } of pending) source.discard?.();
    }
    return sides.map((side, i) => ({ ...side, ...outcomes.get(all[i]?.key) }));
  });
}
