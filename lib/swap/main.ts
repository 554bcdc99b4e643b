import { join } from "node:path";
import { settleSwap, withProject } from "../build/in_place/source.ts";
import { withLog } from "../core/causes.ts";
import { isTuning } from "../core/sweep/sweep.ts";
import { printable } from "../core/text.ts";
import { listWork } from "../experiment/before_run.ts";
import { judgeSweep } from "../experiment/judge_sweep.ts";
import { publish } from "../experiment/publish.ts";
import { withoutOldReading } from "../experiment/resuming.ts";
import { note } from "../system/terminal.ts";
import { findResumed, findTwins, runBench } from "./bench/bench.ts";
import { runChecks } from "./bench/plan.ts";
import { buildSides } from "./builds.ts";
import type { SwapFlags } from "./flags.ts";
import { runJobs } from "./jobs.ts";
import { checkProject, checkSetUp } from "./preflight.ts";
import { asRanking, withKernels } from "./ranking.ts";
import { type SwapSettings, swapSettings } from "./settings.ts";
import { type BuiltSide, isReady, toSweepSides, withFailures } from "./sides.ts";

/** The sides once all that comes before the benchmark is done. */
interface Prepared {
  sides: readonly BuiltSide[];
  /** Whether every job that was followed succeeded. */
  jobsPassed: boolean;
}

/** Builds, checks and tests the sides, or finds those of the run that is resumed. */
async function prepare(settings: SwapSettings): Promise<Prepared> {
  const { project, sides, build, check, jobs, bench, say } = settings;
  const { made, resumed } = await withProject(project.root, async () => {
    const made = await checkProject(settings);
    return { made, resumed: bench && await findResumed(project, sides, bench, made) };
  });
  if (resumed) return { sides: resumed, jobsPassed: true };

  const built = await buildSides(project, sides, build, { made, say });
  const checked = check ? withFailures(built, await runChecks(project.root, built, check, say)) : built;
  const { failures, passed } = await runJobs(checked, jobs, say);
  return { sides: withFailures(checked, failures), jobsPassed: passed };
}

function concludeWithoutBench({ say, sweep }: SwapSettings, { sides, jobsPassed }: Prepared): number {
  const failures = sides.flatMap(({ name, failure }) => failure ? [{ name, ...failure }] : []);
  if (isTuning(sweep)) {
    for (const { name, detail, log } of failures) note(printable(withLog(`${name}: ${detail}`, log)));
  }
  if (failures.length > 0) {
    note(printable(`Failed: ${failures.map(({ name, cause }) => `the ${cause} of ${name}`).join(", ")}.`));
  }
  if (failures.length > 0 || !jobsPassed) return failures[0]?.code ?? 1;
  say("Done.");
  return 0;
}

/** Builds, tests and ranks as the flags ask. Gives the exit status. */
export async function swap(flags: SwapFlags): Promise<number> {
  const root = Deno.realPathSync(".");
  await settleSwap(root);
  const settings = await swapSettings(flags, root);
  const { sweep, gate, reports, say } = settings;
  if (flags.dryRun) return listWork(sweep, settings.sides.map(({ name }) => name));
  await checkSetUp(settings);
  const asked = settings.bench;
  const bench = asked && { ...asked, run: withoutOldReading(asked.run, join(asked.out, "/")) };
  const { sides, jobsPassed } = await prepare({ ...settings, bench });
  if (!bench) return concludeWithoutBench(settings, { sides, jobsPassed });

  const ready = sides.filter(isReady);
  const twins = findTwins(ready, sweep, bench);
  const timed = ready.filter(({ name }) => !twins.has(name));
  const measured = await runBench(root, { all: sides, timed }, bench, say);
  const sets = withKernels(measured.sets);
  say();
  const swept = judgeSweep(sets, gate, { sweep, sides: toSweepSides(sides, twins) });
  const figure = measured.isWallTime ? "wall time" : "metric";
  const status = await publish(isTuning(sweep) ? swept : asRanking(swept, { sets, gate, figure }), reports);
  return jobsPassed ? status : 1;
}
