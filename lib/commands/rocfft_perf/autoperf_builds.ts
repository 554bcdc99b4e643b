import { isAbsolute, join, normalize } from "node:path";
import { ensureBuilt } from "../../build/installed.ts";
import { findProduct, type Product } from "../../build/recipe.ts";
import { type BuildChoices, makeRecipe } from "../../build/cmake.ts";
import { type Commit, resolveCommit } from "../../build/git.ts";
import { UserError } from "../../core/errors.ts";
import { resolveCommand } from "../../system/programs.ts";
import { warn } from "../../system/terminal.ts";
import { checkCluster } from "../../experiment/measure.ts";
import type { RunSettings } from "../../experiment/run_settings.ts";
import type { Bench } from "../../workloads/fft/run/sides.ts";

export interface BuildFlags extends BuildChoices, RunSettings {
  repository: string;
  referenceRepository?: string;
  commit: string;
  referenceCommit: string;
  static: boolean;
  bench?: string;
  library?: string;
}

/** One of the two commits, built. */
export interface Built {
  /** The start of the commit's hash, as it stands in the names of folders. */
  short: string;
  commit: Commit;
  prefix: string;
  /** Where its results go. */
  output: { side: string; folder: string };
}

function isInside(path: string): boolean {
  return !isAbsolute(path) && !/^\.\.?(\/|$)/.test(normalize(path));
}

function productsOf(flags: BuildFlags): { bench: Product; library: Product } {
  const { bench = flags.static ? "rocfft-bench" : "dyna-rocfft-bench", library } = flags;
  if (library !== undefined && flags.static) {
    throw new UserError("--library is for a bench that loads it, and a --static one is linked. Give one of them.");
  }
  for (const [flag, path] of [["--library", library], ["--bench", flags.static ? bench : undefined]]) {
    if (path === undefined || isInside(path)) continue;
    throw new UserError(`${flag} ${path} lies outside the build. Give its path within the installed build.`);
  }
  // Another library's repository may have no bench that loads libraries, and any other will do.
  const mayBeOutside = !flags.static && flags.bench !== undefined;
  return {
    bench: {
      paths: isInside(bench) ? [bench, join("bin", bench)] : [],
      advice: mayBeOutside ? undefined : "Name the bench with --bench, or check --static",
    },
    library: {
      paths: library === undefined ? ["lib/librocfft.so", "lib64/librocfft.so"] : [library, join("lib", library)],
      advice: flags.static ? undefined : "Name the library with --library, or use --static",
    },
  };
}

/** Six characters, as the original has them, or as many more as tell two commits apart. */
function shortLength(first: string, second: string): number {
  let length = 6;
  while (first !== second && first.slice(0, length) === second.slice(0, length)) length++;
  return length;
}

function arrange(builds: readonly Built[], flags: BuildFlags): Bench[] {
  const { bench, library } = productsOf(flags);
  const benchIn = (prefix: string): string[] => resolveCommand(findProduct(prefix, bench) ?? flags.bench!, "the bench");
  if (!flags.static) {
    const libraries = builds.map(({ prefix }) => Deno.realPathSync(findProduct(prefix, library)!));
    return [{ argv: benchIn(builds[0]!.prefix), libraries, outputs: builds.map(({ output }) => output) }];
  }
  return builds.map(({ prefix, output }) => {
    // Else a system-wide rocFFT on this path would stand in for both builds, and hide any change.
    const path = [join(prefix, "lib"), join(prefix, "lib64"), Deno.env.get("LD_LIBRARY_PATH")].filter(Boolean).join(
      ":",
    );
    return { argv: benchIn(prefix), libraries: [], env: { LD_LIBRARY_PATH: path }, outputs: [output] };
  });
}

/** Builds the reference and the commit under test in `workdir`, and gives the benches that time them. */
export async function buildBoth(flags: BuildFlags, workdir: string): Promise<{ builds: Built[]; benches: Bench[] }> {
  const { bench, library } = productsOf(flags);
  if (bench.paths.length === 0) resolveCommand(flags.bench!, "the bench");
  const recipe = await makeRecipe(flags);
  const reference = await resolveCommit(flags.referenceRepository ?? flags.repository, flags.referenceCommit, workdir);
  const candidate = await resolveCommit(flags.repository, flags.commit, workdir);
  const isSame = reference.id === candidate.id;
  if (isSame) warn(`both refs name ${candidate.id}, so it is compared with itself.`);
  const builds = [reference, candidate].map((commit, i): Built => {
    const short = commit.id.slice(0, shortLength(reference.id, candidate.id));
    const side = `build-${short}${isSame && i > 0 ? "-again" : ""}`;
    return { short, commit, prefix: join(workdir, `build-${short}`), output: { side, folder: join(workdir, side) } };
  });
  await checkCluster(flags, builds.map(({ output }) => join(output.folder, "/")));
  for (const [i, { short, commit, prefix }] of builds.slice(0, isSame ? 1 : 2).entries()) {
    // One bench loads both libraries, and it is the reference's.
    const products = [library, flags.static || i === 0 ? bench : { paths: bench.paths }];
    const clone = join(workdir, `rocFFT-${short}`);
    await ensureBuilt({ commit, recipe, prefix, products, clone, isInUse: flags.resume || flags.cancel === true });
  }
  return { builds, benches: arrange(builds, flags) };
}
