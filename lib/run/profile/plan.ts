// Chooses, before anything runs, how a command's kernels are recorded and whether it can be forked.
import { basename, resolve } from "node:path";
import { UserError } from "../../core/errors.ts";
import { statOf } from "../../system/files.ts";
import { findProgram } from "../../system/programs.ts";
import { readText } from "../../system/text_files.ts";
import { type CommandJob, OUT, type Profiler } from "../command/job.ts";
import { preloadOf } from "./imports.ts";

/** A machine with NVIDIA's driver, or a user who names CUPTI, has no use for AMD's profiler. */
function findRocprof(env: CommandJob["env"]): string | undefined {
  if (env.WAVEKIT_CUPTI || Deno.env.get("WAVEKIT_CUPTI") || findProgram("nvidia-smi")) return undefined;
  const inRocm = `${Deno.env.get("ROCM_PATH") || "/opt/rocm"}/bin/rocprofv3`;
  const found = findProgram("rocprofv3") ?? (statOf(inRocm) && inRocm);
  if (found || !["amd-smi", "rocm-smi"].some(findProgram)) return found;
  throw new UserError("--profile needs rocprofv3 on an AMD GPU. Put it on the PATH: it comes with ROCm 6.2 and later.");
}

/** Only for a plain `python script.py`. What `--prepare` installs, a parent would miss. */
function findPreload({ argv: [program = "", script = ""], cwd, env, prepare }: CommandJob): string[] | undefined {
  const path = resolve(cwd, script);
  const isScript = /^python[\d.]*$/.test(basename(program)) && /^[^-].*\.py$/.test(script) && statOf(path)?.isFile;
  if (!isScript || prepare || Object.values(env).some((value) => value.includes(OUT))) return undefined;
  const preload = preloadOf(readText(path));
  return preload.length > 0 ? preload : undefined;
}

export function profilerOf(job: CommandJob): Profiler | undefined {
  if (job.figures.kind !== "profile") return undefined;
  const rocprof = findRocprof(job.env);
  if (rocprof === undefined) return { preload: findPreload(job) };
  if (job.figures.range === undefined) return { rocprof };
  throw new UserError(
    "--profile-range works only on NVIDIA's GPUs. Leave it out, or narrow the kernels with --filter.",
  );
}
