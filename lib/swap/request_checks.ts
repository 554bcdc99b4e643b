import { join } from "node:path";
import { isSource } from "../build/file_kinds.ts";
import { distinct } from "../core/collections.ts";
import { UserError } from "../core/errors.ts";
import { checkPlaceholders, placeholdersIn } from "../core/sweep/placeholders.ts";
import { isTuning, namesOf } from "../core/sweep/sweep.ts";
import { listSome } from "../core/text.ts";
import { checkConclusion } from "../experiment/conclude.ts";
import { gpusOf } from "../experiment/measure.ts";
import { checkTuningReports } from "../experiment/tuning.ts";
import { doubtOfDirection } from "../run/command/job.ts";
import { requireSlurm } from "../run/slurm/client/commands.ts";
import { statOf } from "../system/files.ts";
import { warn } from "../system/terminal.ts";
import { figuresOf, journalOf } from "./bench_plan.ts";
import { OWN_NAMES } from "./commands.ts";
import type { Request } from "./request.ts";

/** Fails on braces that would stay as they are, and on values that would change nothing. */
export function checkBraces({ project: { settings }, sweep, benches, check }: Request): void {
  const building = [settings.build, settings.artifact];
  const names = namesOf(sweep);
  if (names.length === 0) return;
  const caseNames = sweep.caseParameters.map(({ name }) => name);
  const misplaced = building.flatMap(placeholdersIn).find((name) => caseNames.includes(name));
  if (misplaced !== undefined) {
    throw new UserError(`The build holds {${misplaced}}, but all cases share one build. Make it a --param.`);
  }
  const allowed = [...OWN_NAMES, "out"];
  const texts = [...building, ...check ?? [], ...settings.bench];
  // Without a benchmark, a name that only the benchmark takes is no slip.
  if (benches.length === 0) return checkPlaceholders(texts, { wanted: [], allowed: [...names, ...allowed] });
  checkPlaceholders(texts, { wanted: names, allowed });
  checkPlaceholders([...building, ...settings.bench], { wanted: names, allowed });
}

function warnOfIdleFiles({ project: { settings: { kernels } }, sides }: Request): void {
  for (const { folder, files, ignored } of distinct(sides.map(({ variant }) => variant))) {
    if (folder && !files.some((file) => statOf(join(kernels, file)))) {
      warn(`no file of ${folder} replaces one in ${kernels}. Check the names, unless the build finds new files.`);
    }
    const sources = ignored.filter(isSource);
    if (sources.length > 0) warn(`${folder}: ${listSome(sources)} will not be swapped in. Add a --pattern for that.`);
  }
}

async function checkBench(request: Request): Promise<void> {
  const { project, sweep, sides, jobs, config, concluding, winners } = request;
  if (sides.length < 2 && !isTuning(sweep)) {
    throw new UserError("--bench has only the baseline to rank. Name a variant, or give --all or --param.");
  }
  figuresOf(project.settings);
  const doubt = doubtOfDirection(project.settings);
  if (doubt) warn(`${doubt} Lower is taken to be better.`);
  const inputs = [config ?? "kernel_swap.yaml", journalOf(request), ...jobs.map(({ file }) => file)];
  checkTuningReports(sweep, { ...concluding, winners }, inputs);
  await checkConclusion(concluding, { inputs: inputs.filter((input) => input !== "-") });
}

/** Refuses flags that would do nothing, and values that would fail only once everything was built. */
export async function checkRequest(request: Request): Promise<void> {
  const { project, jobs, check, benches, run, wait, buildsAtOnce } = request;
  const hasBench = benches.length > 0;
  if (wait && jobs.length === 0) throw new UserError("--wait has no job to follow. Add --test, --nsys or --ncu.");
  if (run.where.kind === "slurm" && !hasBench && !check) {
    throw new UserError("--slurm needs --bench or --check. --test submits a job file.");
  }
  if (project.settings.inPlace && buildsAtOnce > 1) {
    throw new UserError("--in-place builds in the project itself, so only one at a time. Leave out -j.");
  }
  // Only a command that waits may have to cancel.
  if (run.where.kind === "slurm" || (jobs.length > 0 && (wait || hasBench))) requireSlurm();
  else if (jobs.length > 0) requireSlurm(["sbatch", "squeue"]);
  await gpusOf(run.where);
  warnOfIdleFiles(request);
  if (hasBench) await checkBench(request);
}
