import { UserError } from "../../core/errors.ts";
import { note } from "../../system/terminal.ts";
import { rank } from "../../workloads/variants/ranking.ts";
import { compareOptionsOf, warnOfDoubts } from "../judging.ts";
import { writeReports } from "../reporting.ts";
import { buildAll, type Entrant } from "./building.ts";
import type { Flags } from "./command.ts";
import { runJobs } from "./jobs.ts";
import { findResumed, runBench, runChecks } from "./measuring.ts";
import { checkFlags, checkProject } from "./preflight.ts";
import { settleSwap, withProject } from "../../workloads/variants/recovery.ts";
import { readRequest, type Request } from "./request.ts";
import { formatRanking } from "./standings.ts";

function conclude({ say }: Request, entrants: readonly Entrant[], jobsPassed: boolean): number {
  const failures = entrants.flatMap(({ name, failure }) => failure ? [{ name, ...failure }] : []);
  if (failures.length > 0) note(`Failed: ${failures.map(({ name, cause }) => `the ${cause} of ${name}`).join(", ")}.`);
  if (failures.length > 0 || !jobsPassed) return failures[0]?.code ?? 1;
  say("Done.");
  return 0;
}

/** Builds, tests and ranks as the flags ask. Gives the exit status. */
export async function swap(flags: Flags): Promise<number> {
  const root = Deno.realPathSync(".");
  await settleSwap({ root });
  const request = readRequest(flags, root);
  const { project, check, bench, say } = request;
  const options = compareOptionsOf(flags);
  await checkFlags(request);
  const { targets, resumed } = await withProject(project, async () => {
    const targets = await checkProject(request);
    return { targets, resumed: flags.resume || flags.cancel ? await findResumed(request, targets) : undefined };
  });
  if (flags.cancel && !resumed) throw new UserError(`There is no benchmark to cancel in ${request.out}. Check --out.`);

  const entrants = resumed ?? await buildAll(request, targets);
  if (check && !resumed) await runChecks(request, check, entrants);
  const jobsPassed = resumed !== undefined || await runJobs(request, entrants);
  if (!bench) return conclude(request, entrants, jobsPassed);

  const ranking = rank(await runBench(request, bench, entrants), options);
  say();
  formatRanking(ranking, project.settings.metric === "" ? "wall time" : "metric").forEach((line) => say(line));
  warnOfDoubts(ranking.comparisons);
  if (ranking.reference) await writeReports(ranking.comparisons, flags);
  return ranking.failed.length > 0 || !jobsPassed ? 1 : 0;
}
