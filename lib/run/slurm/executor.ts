import { UserError } from "../../core/errors.ts";
import { requireSlurm } from "../../slurm/commands.ts";
import { queryJobs } from "../../slurm/query.ts";
import { note } from "../../system/terminal.ts";
import { LeftAsAsked, type Work } from "../executor.ts";
import type { Claimed, Output } from "../output.ts";
import type { Case, Plan } from "../plan.ts";
import { findResumable, settingsOf } from "../resume.ts";
import { type RunOptions, runPlan, type RunResult } from "../runner.ts";
import { tasksOf } from "./assignment.ts";
import { Follower } from "./follow.ts";
import { Ledger } from "./ledger.ts";
import type { Shard } from "./shard.ts";
import { awaitSpecs } from "./specs.ts";
import { settleTerms, type SlurmOptions, submitCases, type Terms, validateTerms } from "./submission.ts";
import { countStates, nameArrays } from "./survey.ts";
import { type Takeover, takeOver } from "./takeover.ts";

interface Session extends SlurmOptions {
  outputs: readonly Output[];
  terms: Terms;
  rejoined: Takeover["rejoined"];
}

/** The cases with work left that no open shard has. A case is never in two shards at once. */
function unassigned<Data>({ plan, isDone }: Work<Data>, open: ReadonlySet<Shard>): Case<Data>[] {
  const taken = new Set([...open].flatMap((shard) => shard.caseIds()));
  return plan.cases.filter((item) => !taken.has(item.id) && !tasksOf(item, plan.rounds).every(isDone));
}

function describeOpen(open: readonly Shard[]): string {
  return `Left Slurm ${nameArrays(open)} to go on (${countStates(open)}). ` +
    "Run the same command with --resume to collect the results, or with --cancel to end the jobs.";
}

async function detach(open: readonly Shard[]): Promise<never> {
  const statuses = await queryJobs(open.map(({ job }) => job!)).catch(() => []);
  open.forEach((shard, i) => shard.status = statuses[i]);
  throw new LeftAsAsked(describeOpen(open));
}

async function execute<Data>(work: Work<Data>, session: Session): Promise<void> {
  const { outputs, terms, specs, rejoined } = session;
  const ledger = rejoined?.ledger ?? Ledger.create(work.run, outputs);
  const open = new Set(rejoined?.open);
  const follower = new Follower(work, ledger, session.graceMs);
  const adopted = new Set(open);
  if (specs && !work.plan.cases.some((item) => tasksOf(item, work.plan.rounds).some(work.isDone))) {
    outputs.forEach(awaitSpecs);
  }
  if (open.size > 0) note(`Picking up Slurm ${nameArrays([...open])} (${countStates([...open])}).`);
  try {
    // A second pass retries the failures in the cases that adopted shards held.
    for (let cases = unassigned(work, open); cases.length + open.size > 0; cases = unassigned(work, open)) {
      if (cases.length > 0) await submitCases(cases, { work, ledger, terms, specs, open });
      if (session.detach) await detach([...open]);
      await follower.follow(open, adopted);
    }
  } catch (error) {
    if (open.size > 0 && !(error instanceof LeftAsAsked)) note(describeOpen([...open]));
    throw error;
  }
  // After a loss the folder stays, for files that may still show up.
  if (!follower.hasLosses) return ledger.release();
  ledger.closeArrays(open);
  note("Run the same command with --resume to submit what is missing.");
}

/** A run that cannot go on, as after a rebuild, still gets the results that its jobs have finished. */
async function checkResumable<Data>(plan: Plan<Data>, found: readonly Claimed[]): Promise<void> {
  try {
    findResumable(found, settingsOf(plan, found.flatMap(({ output }) => output.sides)));
  } catch (error) {
    await takeOver(found, "other").catch((other) => {
      if (!(other instanceof UserError)) throw other;
    });
    throw error;
  }
}

/** Runs a plan as Slurm jobs. Detaching throws {@link LeftAsAsked}. */
export async function runOnSlurm<Data>(
  plan: Plan<Data>,
  options: RunOptions<Data>,
  slurm: SlurmOptions,
): Promise<RunResult> {
  requireSlurm();
  const { outputs, resume } = options;
  const terms = await settleTerms(slurm);
  let rejoined: Takeover["rejoined"];
  async function prepare(found: readonly Claimed[]): Promise<readonly Claimed[]> {
    if (resume) await checkResumable(plan, found);
    const takeover = await takeOver(found, resume ? "rejoin" : "other");
    rejoined = takeover.rejoined;
    // A new run sets earlier results aside, so first make sure that it can start.
    if (!resume) await validateTerms(terms, outputs[0]!.prefix);
    return takeover.claimed;
  }
  const executor = <D>(work: Work<D>): Promise<void> => execute(work, { ...slurm, outputs, terms, rejoined });
  return await runPlan(plan, { ...options, prepare, executor });
}
