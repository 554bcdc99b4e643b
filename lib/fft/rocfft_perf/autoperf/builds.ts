// The two commits of `autoperf`, built by the CMake recipe into the original's folders.
import { isAbsolute, join, normalize } from "node:path";
import { announce, build } from "../../../build/build.ts";
import { commitSource, resolveCommit } from "../../../build/commits/clone.ts";
import type { Commit } from "../../../build/commits/fresh_clone.ts";
import { findProduct, type Product, type Recipe } from "../../../build/recipe.ts";
import type { Source } from "../../../build/source.ts";
import { BUILD_RECORD, checkStaleness } from "../../../build/staleness.ts";
import { SHOW_COMMANDS } from "../../../build/steps.ts";
import { UserError } from "../../../core/errors.ts";
import { checkCluster } from "../../../experiment/measure.ts";
import { withoutReplay } from "../../../experiment/resuming.ts";
import type { RunSettings } from "../../../experiment/run_settings.ts";
import { journalPath } from "../../../run/output.ts";
import { statOf } from "../../../system/files.ts";
import { resolveCommand } from "../../../system/programs.ts";
import { note, warn } from "../../../system/terminal.ts";
import type { Bench } from "../timing/benches.ts";
import { type BuildChoices, cmakeRecipe, cmakeSettingsOf } from "./cmake.ts";

/** What `autoperf` needs of a build, and how it times that. */
export interface BenchChoices {
  /** Each build runs its own bench. Otherwise one bench loads both libraries. */
  static: boolean;
  bench?: string;
  library?: string;
}

export interface Installed {
  prefix: string;
  /** Where its results go. */
  output: { side: string; folder: string };
}

function isInside(path: string): boolean {
  return !isAbsolute(path) && !/^\.\.?(\/|$)/.test(normalize(path));
}

function benchName(choices: BenchChoices): string {
  return choices.bench ?? (choices.static ? "rocfft-bench" : "dyna-rocfft-bench");
}

function checkChoices(choices: BenchChoices): void {
  const { library } = choices;
  const bench = benchName(choices);
  if (library !== undefined && choices.static) {
    throw new UserError("--library is for a bench that loads it, and a --static one is linked. Give one of them.");
  }
  for (const [flag, path] of [["--library", library], ["--bench", choices.static ? bench : undefined]]) {
    if (path === undefined || isInside(path)) continue;
    throw new UserError(`${flag} ${path} lies outside the build. Give its path within the installed build.`);
  }
  if (!isInside(bench)) resolveCommand(bench, "the bench");
}

/** Fails on choices that no build could meet. */
function productsOf(choices: BenchChoices): { bench: Product; library: Product } {
  checkChoices(choices);
  const { library } = choices;
  const bench = benchName(choices);
  // Another library's repository may have no bench that loads libraries, and any other will do.
  const mayBeOutside = !choices.static && choices.bench !== undefined;
  return {
    bench: {
      paths: isInside(bench) ? [bench, join("bin", bench)] : [],
      advice: mayBeOutside ? undefined : "Name the bench with --bench, or check --static",
    },
    library: {
      paths: library === undefined ? ["lib/librocfft.so", "lib64/librocfft.so"] : [library, join("lib", library)],
      advice: choices.static ? undefined : "Name the library with --library, or use --static",
    },
  };
}

/** Else a system-wide rocFFT on the loader's path would stand in for both builds, and hide any change. */
function loaderPath(prefix: string): string {
  return [join(prefix, "lib"), join(prefix, "lib64"), Deno.env.get("LD_LIBRARY_PATH")].filter(Boolean).join(":");
}

/** The benches that time two finished builds. */
export function benchesOf(builds: readonly [Installed, Installed], choices: BenchChoices): Bench[] {
  const { bench, library } = productsOf(choices);
  const benchIn = ({ prefix }: Installed): string[] =>
    resolveCommand(findProduct(prefix, bench) ?? benchName(choices), "the bench");
  if (choices.static) {
    return builds.map((build) => {
      const env = { LD_LIBRARY_PATH: loaderPath(build.prefix) };
      return { argv: benchIn(build), libraries: [], env, outputs: [build.output] };
    });
  }
  const libraries = builds.map(({ prefix }) => {
    const path = findProduct(prefix, library);
    if (path === undefined) throw new UserError(`The library has gone from ${prefix}. Run the command again.`);
    return Deno.realPathSync(path);
  });
  return [{ argv: benchIn(builds[0]), libraries, outputs: builds.map(({ output }) => output) }];
}

/** A commit, as the user named it. */
export interface NamedCommit {
  repository: string;
  ref: string;
  /** Its name in the reports. */
  label?: string;
}

/** Which two commits to build, how, and what each build must leave. */
export interface CommitBuildSettings {
  reference: NamedCommit;
  candidate: NamedCommit;
  cmake: BuildChoices;
  benches: BenchChoices;
}

/** One of the two commits, built. */
export interface CommitBuild extends Installed {
  commit: Commit;
  /** The start of the commit's hash, as it stands in the names of folders. */
  short: string;
}

export type BothBuilds = readonly [reference: CommitBuild, candidate: CommitBuild];

/** Six characters, as the original has them, or as many more as tell two commits apart. */
function shortLength(first: string, second: string): number {
  let length = 6;
  while (first !== second && first.slice(0, length) === second.slice(0, length)) length++;
  return length;
}

function placeBuilds(reference: Commit, candidate: Commit, workdir: string): BothBuilds {
  const length = shortLength(reference.id, candidate.id);
  function place(commit: Commit, suffix: string): CommitBuild {
    const short = commit.id.slice(0, length);
    const side = `build-${short}${suffix}`;
    return { commit, short, prefix: join(workdir, `build-${short}`), output: { side, folder: join(workdir, side) } };
  }
  return [place(reference, ""), place(candidate, reference.id === candidate.id ? "-again" : "")];
}

/** Refuses to replace a build, for when an unfinished run may depend on it. */
async function checkUnchanged({ prefix }: CommitBuild, source: Source, recipe: Recipe): Promise<void> {
  const staleness = await checkStaleness(prefix, source, recipe, { surroundings: true });
  if (staleness.kind !== "afresh" || staleness.reason === undefined) return;
  throw new UserError(
    `The build in ${prefix} has changed, or was made with other options (${BUILD_RECORD} lists them). ` +
      "Repeat the first run's arguments, or start afresh without --resume.",
  );
}

/** Installs a commit, unless a finished build of it is there. Results in its folder are kept. */
async function install(
  { commit, prefix }: CommitBuild,
  { source, recipe, isResumed }: { source: Source; recipe: Recipe; isResumed: boolean },
): Promise<void> {
  const options = { folder: prefix, onStart: announce(commit.id), lenient: { surroundings: isResumed } };
  const result = await build(source, recipe, { ...SHOW_COMMANDS, ...options });
  if (result.kind === "failed") throw new UserError(`Cannot build ${commit.id}: ${result.detail}. See ${result.log}.`);
  if (result.isCached) note(`Using the build of ${commit.id} in ${prefix}.`);
}

/** Builds the reference and the commit under test in `workdir`, whose lock the caller holds. Says how to time them. */
export async function buildBoth(
  given: CommitBuildSettings,
  workdir: string,
  asked: RunSettings,
): Promise<{ builds: BothBuilds; run: RunSettings }> {
  const { bench, library } = productsOf(given.benches);
  const settings = await cmakeSettingsOf(given.cmake);
  const reference = await resolveCommit(given.reference.repository, given.reference.ref, workdir);
  const candidate = await resolveCommit(given.candidate.repository, given.candidate.ref, workdir);
  const isSame = reference.id === candidate.id;
  if (isSame) warn(`both refs name ${candidate.id}, so it is compared with itself.`);
  const builds = placeBuilds(reference, candidate, workdir);
  const prefixes = builds.map(({ output }) => join(output.folder, "/"));
  const run = withoutReplay(asked, prefixes);
  await checkCluster(run, prefixes);

  for (const [i, placed] of builds.slice(0, isSame ? 1 : 2).entries()) {
    // One bench loads both libraries, and it is the reference's.
    const products = [library, given.benches.static || i === 0 ? bench : { paths: bench.paths }];
    const source = commitSource(placed.commit, join(workdir, `rocFFT-${placed.short}`), placed.prefix);
    const recipe = cmakeRecipe(settings, placed.prefix, products);
    const isResumed = run.action !== "start" &&
      statOf(journalPath({ prefix: join(placed.output.folder, "/") })) !== undefined;
    if (isResumed) await checkUnchanged(placed, source, recipe);
    await install(placed, { source, recipe, isResumed });
  }
  return { builds, run };
}
