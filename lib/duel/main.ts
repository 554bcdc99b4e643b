import { join } from "node:path";
import { resultsOf } from "../core/process_record.ts";
import { isTuning } from "../core/sweep/sweep.ts";
import { checkEnding, listWork } from "../experiment/before_run.ts";
import { inPlanOrder } from "../experiment/case_order.ts";
import { judgePairs } from "../experiment/judge_pairs.ts";
import { judgeSweep } from "../experiment/judge_sweep.ts";
import { measure } from "../experiment/measure.ts";
import { publish } from "../experiment/publish.ts";
import { withoutReplay } from "../experiment/resuming.ts";
import { labelSets } from "../experiment/selection.ts";
import { explainSets } from "../kernels/explain.ts";
import { note } from "../system/terminal.ts";
import { detailsOf, withDetails } from "./details.ts";
import type { DuelFlags } from "./flags.ts";
import { planDuel, toSweepSides } from "./plan.ts";
import { duelProtocol } from "./protocol.ts";
import { duelSettingsOf } from "./settings.ts";

/** Checks and times the functions, and judges them as `versus` does commands. Gives the exit status. */
export async function runDuel(flags: DuelFlags): Promise<number> {
  const settings = await duelSettingsOf(flags);
  const { job: { sides, cases }, sweep, counts, run, out, gate, reports } = settings;
  const names = sides.map(({ name }) => name);
  if (flags.dryRun) return listWork(sweep, names);
  const prefix = join(out, "/");
  await checkEnding(sweep, settings, prefix);

  const measured = await measure(await planDuel(settings), withoutReplay(run, [prefix]), {
    protocol: duelProtocol,
    outputs: [{ prefix, sides: names, holdsOneRun: true }],
    compare: gate.compare,
    specs: "default",
    describesMachine: true,
  });
  note(`The results are in ${out}.`);
  const sets = inPlanOrder(labelSets(measured.sets(), names), cases.map(({ id }) => id));
  const pairs = isTuning(sweep) ? undefined : judgePairs(explainSets(sets), gate);
  const findings = pairs ?? judgeSweep(sets, gate, { sweep, sides: toSweepSides(sides) });
  const details = detailsOf(sets, {
    results: resultsOf(measured.processes),
    counts,
    comparisons: pairs?.results.comparisons ?? [],
    measure: gate.compare.measure,
  });
  return await publish(withDetails(findings, details), reports);
}
