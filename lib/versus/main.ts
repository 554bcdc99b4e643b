import { join } from "node:path";
import { cleanBuilds, openProject } from "../build/commits/checkouts.ts";
import { buildSettingsOf } from "../cli/flags/benchmark_settings.ts";
import { nameOf } from "../core/sweep/parameters.ts";
import { isTuning } from "../core/sweep/sweep.ts";
import { checkEnding, listWork } from "../experiment/before_run.ts";
import { inPlanOrder } from "../experiment/case_order.ts";
import { judgePairs } from "../experiment/judge_pairs.ts";
import { judgeSweep } from "../experiment/judge_sweep.ts";
import { measureCommands } from "../experiment/measure_commands.ts";
import { publish } from "../experiment/publish.ts";
import { withoutOldReading } from "../experiment/resuming.ts";
import { labelSets } from "../experiment/selection.ts";
import { explainSets } from "../kernels/explain.ts";
import { recordKernelsOf } from "../kernels/record.ts";
import { note } from "../system/terminal.ts";
import { judgeFailedChecks, runChecks } from "./checks.ts";
import type { VersusFlags } from "./flags.ts";
import { versusSettingsOf } from "./settings.ts";
import { buildSides, findSides } from "./sides.ts";

/** Times the commands in interleaved rounds, and judges them as `compare` does. Gives the exit status. */
export async function runVersus(flags: VersusFlags): Promise<number> {
  const onlyCleans = flags.typed.has("clean") && !flags.typed.has("commands");
  const settings = onlyCleans ? undefined : await versusSettingsOf(flags);
  if (flags.clean && !flags.dryRun) await cleanBuilds(await openProject(buildSettingsOf(flags)));
  if (!settings) return 0;

  const { sides: { sweep }, out, gate, reports } = settings;
  const { sides, checkouts } = await findSides(settings);
  const names = sides.map(({ name }) => name);
  if (flags.dryRun) return listWork(sweep, names);
  const prefix = join(out, "/");
  await checkEnding(sweep, settings, prefix);

  const run = withoutOldReading(settings.run, prefix);
  const built = await buildSides({ sides, checkouts }, { ...settings, run });
  const { failures, sets: checked } = await runChecks(built, run, out);
  // A sweep goes on without the combinations that are wrong.
  const plan = { ...built, sides: built.sides.filter(({ name }) => !failures.has(name)) };
  if (failures.size > 0 && (!isTuning(sweep) || plan.sides.length === 0)) {
    return await publish(judgeFailedChecks(checked, failures), reports);
  }
  const swept = sides.map((side) => ({ ...side, failure: failures.get(side.name) }));
  const describe = isTuning(sweep) ? undefined : recordKernelsOf;
  const sets = await measureCommands(plan, run, { prefix, specs: "default", compare: gate.compare, describe });
  note(`The results are in ${out}.`);
  const findings = isTuning(sweep)
    ? judgeSweep(inPlanOrder(sets, sweep.cases.map(nameOf)), gate, { sweep, sides: swept })
    : judgePairs(explainSets(labelSets(sets, names)), gate);
  return await publish(findings, reports);
}
