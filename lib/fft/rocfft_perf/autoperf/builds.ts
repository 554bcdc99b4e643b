// The two commits of `autoperf`, built by the CMake recipe into the original's folders.
import { join } from "node:path";
import { type BuildChoices, makeRecipe } from "../../../build/cmake.ts";
import { type Commit, resolveCommit } from "../../../build/git.ts";
import { ensureBuilt } from "../../../build/installed.ts";
import { checkCluster } from "../../../experiment/measure.ts";
import type { RunSettings } from "../../../experiment/run_settings.ts";
import { warn } from "../../../system/terminal.ts";
import { type BenchChoices, type Installed, productsOf } from "./benches.ts";

export interface BuildOptions extends BuildChoices, BenchChoices {
  run: RunSettings;
  repository: string;
  referenceRepository?: string;
  commit: string;
  referenceCommit: string;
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

/** Builds the reference and the commit under test in `workdir`. */
export async function buildBoth(options: BuildOptions, workdir: string): Promise<BothBuilds> {
  const { repository, referenceRepository = repository } = options;
  const { bench, library } = productsOf(options);
  const recipe = await makeRecipe(options);
  const reference = await resolveCommit(referenceRepository, options.referenceCommit, workdir);
  const candidate = await resolveCommit(repository, options.commit, workdir);
  const isSame = reference.id === candidate.id;
  if (isSame) warn(`both refs name ${candidate.id}, so it is compared with itself.`);
  const builds = placeBuilds(reference, candidate, workdir);
  await checkCluster(options.run, builds.map(({ output }) => join(output.folder, "/")));

  const isInUse = options.run.action !== "start";
  for (const [i, { short, commit, prefix }] of builds.slice(0, isSame ? 1 : 2).entries()) {
    // One bench loads both libraries, and it is the reference's.
    const products = [library, options.static || i === 0 ? bench : { paths: bench.paths }];
    await ensureBuilt({ commit, recipe, prefix, products, clone: join(workdir, `rocFFT-${short}`), isInUse });
  }
  return builds;
}
