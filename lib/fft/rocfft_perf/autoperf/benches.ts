// What `autoperf` needs of a build, and how it times that.
import { isAbsolute, join, normalize } from "node:path";
import { findProduct, type Product } from "../../../build/recipe.ts";
import { UserError } from "../../../core/errors.ts";
import { resolveCommand } from "../../../system/programs.ts";
import type { Bench } from "../timing/benches.ts";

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
export function productsOf(choices: BenchChoices): { bench: Product; library: Product } {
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
