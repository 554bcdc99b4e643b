import { UserError } from "../core/errors.ts";
import type { ResultSet } from "../core/result_set.ts";
import { describeSweep, isTuning } from "../core/sweep/sweep.ts";
import { printable } from "../core/text.ts";
import { present } from "../experiment/conclude.ts";
import { concludeTuning } from "../experiment/tuning.ts";
import { AUTO_ROUNDS_ADVICE } from "../report/advice.ts";
import { note, print } from "../system/terminal.ts";
import { runBench } from "./bench.ts";
import { figuresOf } from "./bench_plan.ts";
import { listOrders, withBuildLocks } from "./building.ts";
import { runChecks } from "./checks.ts";
import { buildInPlace } from "./in_place_builds.ts";
import { runJobs } from "./jobs.ts";
import type { Targets } from "./make_targets.ts";
import { buildPrivately } from "./private_builds.ts";
import { checkProject } from "./project_checks.ts";
import { judgeVariants, rank, setsOfSides } from "./ranking.ts";
import { settleSwap, withProject } from "./recovery.ts";
import { readRequest, type Request, type SwapOptions } from "./request.ts";
import { checkBraces, checkRequest } from "./request_checks.ts";
import { findResumed } from "./resuming.ts";
import { type BuiltSide, isReady, toSweepSides, withFailures } from "./sides.ts";
import { formatRankings } from "./standings.ts";
import { buildSweep } from "./sweep_builds.ts";
import { findTwins } from "./twins.ts";

/** The sides once all that comes before the benchmark is done. */
interface Prepared {
  sides: readonly BuiltSide[];
  /** Whether every job that was followed succeeded. */
  jobsPassed: boolean;
}

async function buildSides(request: Request, targets: Targets): Promise<BuiltSide[]> {
  const orders = listOrders(request);
  const buildInCopies = isTuning(request.sweep) ? buildSweep : buildPrivately;
  const deliveries = request.project.settings.inPlace
    ? await buildInPlace(request, orders, targets)
    : await withBuildLocks(request, () => buildInCopies(request, orders, targets));
  const bySide = new Map(orders.flatMap(({ sides }, i) => sides.map((side) => [side, deliveries[i]] as const)));
  return request.sides.map((side) => ({ ...side, run: bySide.get(side)?.run, failure: bySide.get(side)?.failure }));
}

/** Builds, checks and tests the sides, or finds those of the run that is resumed. */
async function prepare(request: Request): Promise<Prepared> {
  const { project, check, run, out } = request;
  const { targets, resumed } = await withProject(project, async () => {
    const targets = await checkProject(request);
    return { targets, resumed: run.action !== "start" ? await findResumed(request, targets) : undefined };
  });
  if (resumed) return { sides: resumed, jobsPassed: true };
  if (run.action === "cancel") throw new UserError(`There is no benchmark to cancel in ${out}. Check --out.`);

  const built = await buildSides(request, targets);
  const checked = check ? withFailures(built, await runChecks(request, check, built)) : built;
  const { failures, passed } = await runJobs(request, checked);
  return { sides: withFailures(checked, failures), jobsPassed: passed };
}

function concludeWithoutBench({ say, sweep }: Request, { sides, jobsPassed }: Prepared): number {
  const failures = sides.flatMap(({ name, failure }) => failure ? [{ name, ...failure }] : []);
  if (isTuning(sweep)) {
    for (const { name, detail, log } of failures) note(printable(`${name}: ${detail}${log ? `; log: ${log}` : ""}`));
  }
  if (failures.length > 0) {
    note(printable(`Failed: ${failures.map(({ name, cause }) => `the ${cause} of ${name}`).join(", ")}.`));
  }
  if (failures.length > 0 || !jobsPassed) return failures[0]?.code ?? 1;
  say("Done.");
  return 0;
}

async function concludeRanking({ project, concluding, say }: Request, sets: readonly ResultSet[]): Promise<number> {
  const compare = { ...concluding.compare, moreRounds: AUTO_ROUNDS_ADVICE };
  const findings = judgeVariants(sets, compare);
  const rankings = rank(findings, compare);
  const figure = figuresOf(project.settings).kind === "wall" ? "wall time" : "metric";
  for (const line of formatRankings(rankings, findings.comparisons, figure)) say(line);
  // The rankings stand in for the verdicts, and are shown even when a report takes stdout.
  if (findings.comparisons.length > 0) await present(findings, { ...concluding, compare, format: () => "" });
  return rankings.some(({ failed }) => failed.length > 0) ? 1 : 0;
}

async function benchAndConclude(request: Request, sides: readonly BuiltSide[]): Promise<number> {
  const { sweep, concluding, winners, say } = request;
  const ready = sides.filter(isReady);
  const twins = findTwins(request, ready);
  const { sets, hasGaps } = await runBench(request, sides, ready.filter(({ name }) => !twins.has(name)));
  say();
  const status = isTuning(sweep)
    ? await concludeTuning(sets, { sweep, sides: toSweepSides(sides, twins) }, { ...concluding, winners })
    : await concludeRanking(request, setsOfSides(sides, sets));
  return hasGaps ? 1 : status;
}

/** Builds, tests and ranks as the options ask. Gives the exit status. */
export async function swap(options: SwapOptions): Promise<number> {
  const root = Deno.realPathSync(".");
  await settleSwap({ root });
  const request = await readRequest(options, root);
  checkBraces(request);
  if (options.dryRun) {
    for (const line of describeSweep(request.sweep, request.sides.map(({ name }) => name))) print(line);
    return 0;
  }
  await checkRequest(request);
  const prepared = await prepare(request);
  if (request.benches.length === 0) return concludeWithoutBench(request, prepared);
  const status = await benchAndConclude(request, prepared.sides);
  return prepared.jobsPassed ? status : 1;
}
