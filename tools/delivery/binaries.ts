import { UserError } from "../../lib/core/errors.ts";
import { versionLine } from "../../lib/core/version.ts";
import { removeIfPresent, statOf } from "../../lib/system/files.ts";
import { findProgram } from "../../lib/system/programs.ts";
import { entryOf } from "./bundles.ts";
import { condaPath, condaProgram } from "./conda.ts";
import { type Script, step } from "./project.ts";

/** A way to turn a bundle into a binary. */
export interface Compiler {
  argv: readonly string[];
  env?: Record<string, string>;
}

// The newest Deno that can serve as its own runtime. Later ones download another, and given themselves make plain deno.
const OFFLINE_VERSION = "1.41.0";

/** Plain `deno compile`, which downloads its runtime on first use. */
export const CURRENT_COMPILER: Compiler = { argv: [Deno.execPath(), "compile"] };

/** Installs conda-forge's old Deno into `.tools`, unless it is there. */
export async function offlineCompiler(): Promise<Compiler> {
  if (!statOf(condaPath("deno", OFFLINE_VERSION)) && !findProgram("micromamba")) {
    throw new UserError(
      "Compiling without Deno's download site needs `micromamba` on the PATH. Install it, or use `deno task portable`.",
    );
  }
  const deno = await condaProgram("deno", OFFLINE_VERSION);
  return {
    argv: [deno, "compile", "--unstable-fs", "--unstable-ffi", "--allow-hrtime"],
    env: { DENORT_BIN: deno, DENO_NO_UPDATE_CHECK: "1" },
  };
}

/** Compiles a bundle, and starts the binary with an empty environment before giving it its name. */
export async function compileScript(
  { name, permissions }: Script,
  compiler: Compiler,
  paths: { bundles: string; out: string },
): Promise<void> {
  const trial = `${paths.out}/${name}-untried`;
  try {
    const flags = ["--no-config", "--no-check", ...permissions, "-o", trial];
    await step([...compiler.argv, ...flags, entryOf(paths.bundles, name)], { env: compiler.env });
    Deno.chmodSync(trial, 0o755);
    const { stdout } = await step(["env", "-i", trial, "--version"], { timeoutMs: 60_000 });
    if (stdout !== versionLine(name)) {
      throw new UserError(`The binary of ${name} does not run the script.`);
    }
    Deno.renameSync(trial, `${paths.out}/${name}`);
  } finally {
    removeIfPresent(trial);
  }
}
