// How rocFFT, or a library that is laid out like it, is built and installed.
import { join } from "node:path";
import { findMissing, type Product, type Recipe } from "../../../build/recipe.ts";
import type { CommandPlace, Steps } from "../../../build/steps.ts";
import type { Command } from "../../../core/command_text.ts";
import type { Confined } from "../../../core/confinement.ts";
import { attempt } from "../../../system/file_errors.ts";
import { listFolder, makeFolder, removeIfPresent, statOf } from "../../../system/files.ts";
import { findProgram, requireProgram } from "../../../system/programs.ts";
import { note } from "../../../system/terminal.ts";
import { askTool } from "../../../system/tools.ts";

/** What the user says about a build. */
export interface BuildChoices {
  /** Within the repository. Default: `projects/rocfft` where there is one, else the top. */
  sourceDir?: string;
  cxxCompiler?: string;
  cCompiler?: string;
  cmakeOptions: readonly string[];
}

/** What decides what a commit builds to, besides its surroundings. */
export type CmakeSettings = {
  sourceDir?: string;
  options: readonly string[];
};

const ROCFFT_OPTIONS = ["-DBUILD_CLIENTS_BENCH=ON", "-DROCFFT_CALLBACKS_ENABLED=OFF", "-DSINGLELIB=ON"];

function chooseCompilers({ cxxCompiler, cCompiler, cmakeOptions }: BuildChoices): [language: string, path: string][] {
  const given = ([["CXX", cxxCompiler], ["C", cCompiler]] as const).flatMap(([language, name]): [string, string][] =>
    name === undefined ? [] : [[language, requireProgram(name, "the compiler")]]
  );
  if (given.length > 0 || cmakeOptions.some((option) => /CMAKE_C(XX)?_COMPILER[:=]/.test(option))) return given;
  const [cxx, c] = ["amdclang++", "amdclang"].map(findProgram);
  if (cxx && c) return [["CXX", cxx], ["C", c]];
  note("amdclang++ is not on the PATH, so CMake chooses the compilers. --cxx_compiler and --c_compiler name others.");
  return [];
}

/** The user's options come last, and so win. */
export async function cmakeSettingsOf(choices: BuildChoices): Promise<CmakeSettings> {
  const compilers = chooseCompilers(choices);
  const target = /amdgcn-amd-amdhsa--(\S+)/.exec(await askTool(["rocminfo"]) ?? "")?.[1] ?? "";
  return {
    sourceDir: choices.sourceDir,
    options: [
      ...compilers.map(([language, path]) => `-DCMAKE_${language}_COMPILER=${path}`),
      ...ROCFFT_OPTIONS,
      `-DAMDGPU_TARGETS=${target}`,
      "-DCMAKE_BUILD_TYPE=Release",
      ...choices.cmakeOptions.map((option) => /^\w[^=]*=/.test(option) ? `-D${option}` : option),
    ],
  };
}

function findSource(clone: string, { sourceDir }: CmakeSettings, steps: Steps): string {
  const source = (sourceDir === undefined ? ["projects/rocfft", "."] : [sourceDir]).map((part) => join(clone, part))
    .find((folder) => statOf(join(folder, "CMakeLists.txt")));
  if (source !== undefined) return source;
  throw steps.error(`${join(clone, sourceDir ?? ".")} has no CMakeLists.txt. Name its folder with --source_dir`);
}

/** Builds a clone from nothing, and installs it into `prefix` with the benches that rocFFT only stages. */
async function buildWithCmake(
  { tree: clone, confine }: CommandPlace,
  prefix: string,
  settings: CmakeSettings,
  steps: Steps,
): Promise<void> {
  requireProgram("cmake", "the program");
  const source = findSource(clone, settings, steps);
  const tree = join(clone, "autoperf-build");
  // A kill can leave half an object file that looks up to date.
  removeIfPresent(tree, { recursive: true });
  makeFolder(tree);
  const speedUps = [
    ...findProgram("ccache") ? ["-DCMAKE_CXX_COMPILER_LAUNCHER=ccache"] : [],
    ...findProgram("ninja") && !settings.options.some((option) => option.startsWith("-G")) ? ["-G", "Ninja"] : [],
  ];
  const cores = Deno.env.get("CMAKE_BUILD_PARALLEL_LEVEL") || String(navigator.hardwareConcurrency);
  const commands: Command[] = [
    ["cmake", ...speedUps, ...settings.options, `-DCMAKE_INSTALL_PREFIX=${prefix}`, source],
    ["cmake", "--build", ".", "--parallel", cores],
    ["cmake", "--install", "."],
  ];
  const given = { commands, env: { PWD: tree }, cwd: tree };
  const confined: Confined = confine?.(given) ?? given;
  for (const command of confined.commands) await steps.must(command, tree, confined.env, confined.launcher);
  const staging = join(tree, "clients", "staging");
  for (const name of statOf(staging) ? listFolder(staging) : []) {
    const from = join(staging, name);
    const to = join(prefix, name);
    if (statOf(from)?.isFile) attempt("write", to, () => Deno.copyFileSync(from, to));
  }
}

/** The recipe that builds with CMake and installs into `prefix`. */
export function cmakeRecipe(settings: CmakeSettings, prefix: string, products: readonly Product[]): Recipe {
  const made = ["lib", "lib64", "bin", ...products.flatMap(({ paths }) => paths)];
  return {
    identity: settings,
    words: settings.options,
    parts: made,
    products,
    async run(place, steps) {
      // CMake would keep an installed file whose time looks right, and a build that no longer makes one must not
      // inherit it.
      for (const path of made) removeIfPresent(join(prefix, path), { recursive: true });
      await buildWithCmake(place, prefix, settings, steps);
      const missing = findMissing(prefix, products);
      if (missing) throw steps.error(`it left no ${missing.paths[0]} in ${prefix}. ${missing.advice}`);
      return prefix;
    },
  };
}
