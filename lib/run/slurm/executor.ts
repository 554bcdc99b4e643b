import { asUserError, UserError } from "../../core/errors.ts";
import type { Notifier } from "../../core/notifier.ts";
import { plural } from "../../core/text.ts";
import { type ActiveRun, LeftAsAsked } from "../executor.ts";
import type { Claimed, Output } from "../output.ts";
import type { Plan, Work } from "../plan.ts";
import { checkVariables, findResumable, type Identity } from "../resume.ts";
import { type RunOptions, runPlan, type StoredRun } from "../runner.ts";
import { hasTasks } from "../schedule.ts";
import { requireSlurm } from "./client/commands.ts";
import { cancelJobs, queryJobs } from "./client/query.ts";
import { Follower } from "./follow.ts";
import { Ledger } from "./ledger.ts";
import { awaitSpecs, countStates, findLostIds, inDoubt, jobsOf, nameArrays, type Shard, shardsOf } from "./shard.ts";
import { fitToCluster, type JobOptions, type SlurmOptions, submitWork, validateJobOptions } from "./submission.ts";
import { type Takeover, takeOver } from "./takeover.ts";

interface Session extends SlurmOptions {
  outputs: readonly Output[];
  jobOptions: JobOptions;
  rejoined: Takeover["rejoined"];
}

/** The work that is not done and that no open shard has. A work is never in two shards at once. */
function unassigned<Data>({ plan, history }: ActiveRun<Data>, open: ReadonlySet<Shard>): Work<Data>[] {
  const taken = new Set([...open].flatMap((shard) => shard.workIds()));
  return plan.work.filter((work) => !taken.has(work.id) && hasTasks(plan, work, history));
}

function describeOpen(open: readonly Shard[]): string {
  return `Left Slurm ${nameArrays(open)} to go on (${countStates(open)}). ` +
    "Run the same command with --resume to collect the results, or with --cancel to end the jobs.";
}

async function detach(open: readonly Shard[]): Promise<never> {
  const statuses = await queryJobs(jobsOf(open)).catch(() => []);
  open.forEach((shard, i) => shard.status = statuses[i]);
  throw new LeftAsAsked(describeOpen(open));
}

async function execute<Data>(run: ActiveRun<Data>, session: Session): Promise<void> {
  const { outputs, jobOptions, specs, rejoined } = session;
  const ledger = rejoined?.ledger ?? Ledger.create(run.id, outputs);
  const open = new Set(rejoined?.open);
  const follower = new Follower(run, ledger, session.graceMs);
  const adopted = new Set(open);
  if (specs && run.plan.work.every(({ id }) => run.history.of(id).length === 0)) outputs.forEach(awaitSpecs);
  if (open.size > 0) run.notifier.note(`Picking up Slurm ${nameArrays([...open])} (${countStates([...open])}).`);
  try {
    // A second pass goes on with the work that adopted shards held: its retries, or rounds beyond their limit.
    for (let left = unassigned(run, open); left.length + open.size > 0; left = unassigned(run, open)) {
      if (left.length > 0) {
        // Slurm gives new jobs the variables of this process.
        checkVariables(run.resumed, run.notifier);
        await submitWork(left, { run, ledger, jobOptions, specs, open });
      }
      if (session.detach) await detach([...open]);
      await follower.follow(open, adopted);
    }
  } catch (error) {
    if (open.size > 0 && !(error instanceof LeftAsAsked)) run.notifier.note(describeOpen([...open]));
    throw error;
  }
  // After a loss the folder stays, for files that may still show up.
  if (!follower.hasLosses) return ledger.release();
  ledger.closeArrays(open);
  run.notifier.note("Run the same command with --resume to submit what is missing.");
}

/** A run that cannot go on, as after a rebuild, still gets the results that its jobs have finished. */
async function checkResumable(found: readonly Claimed[], identity: Identity, notifier: Notifier): Promise<void> {
  try {
    findResumable(found, identity);
  } catch (error) {
    await takeOver(found, "other", notifier).catch(asUserError);
    throw error;
  }
}

/** Runs a plan as Slurm jobs. Detaching throws {@link LeftAsAsked}. */
export async function runOnSlurm<Data>(
  plan: Plan<Data>,
  options: RunOptions<Data>,
  slurm: SlurmOptions,
): Promise<StoredRun[]> {
  requireSlurm();
  const { outputs, resume, notifier } = options;
  const jobOptions = await fitToCluster(slurm, notifier);
  let rejoined: Takeover["rejoined"];
  async function prepare(found: readonly Claimed[], identity: Identity): Promise<readonly Claimed[]> {
    if (resume) await checkResumable(found, identity, notifier);
    const takeover = await takeOver(found, resume ? "rejoin" : "other", notifier);
    rejoined = takeover.rejoined;
    // A new run sets earlier results aside, so first make sure that it can start.
    if (!resume) await validateJobOptions(jobOptions, notifier, outputs[0]!.prefix);
    return takeover.claimed;
  }
  const executor = <D>(run: ActiveRun<D>): Promise<void> => execute(run, { ...slurm, outputs, jobOptions, rejoined });
  return await runPlan(plan, { ...options, prepare, executor });
}

/** Cancels the outputs' jobs, keeps what they have finished, and throws {@link LeftAsAsked} to say so. */
export async function cancelRun<Data>(plan: Plan<Data>, options: RunOptions<Data>): Promise<never> {
  // This takes no lock, so it works while another process waits for the jobs.
  const ledgers = Ledger.find(options.outputs);
  if (ledgers.length === 0) throw new LeftAsAsked("The output has no Slurm jobs, so nothing was cancelled.");
  for (const ledger of ledgers) await findLostIds(ledger);
  const shards = inDoubt(ledgers.flatMap((ledger) => shardsOf(ledger)));
  const statuses = await cancelJobs(jobsOf(shards));
  const cancelled = shards.filter((_, i) => statuses[i]?.state === "CANCELLED");
  const whatHappened = cancelled.length > 0
    ? `Cancelled ${plural(cancelled.length, "shard")} of Slurm ${nameArrays(cancelled)}.`
    : "The Slurm jobs had already ended.";
  const done = new LeftAsAsked(`${whatHappened} Finished results are kept, and --resume goes on from there.`);

  // Resuming the run for a moment brings the files made from its journal up to date.
  async function prepare(found: readonly Claimed[], identity: Identity): Promise<readonly Claimed[]> {
    const { claimed } = await takeOver(found, "cancelled", options.notifier);
    if (!findResumable(claimed, identity)) throw done;
    return claimed;
  }
  try {
    await runPlan(plan, {
      ...options,
      resume: true,
      onReady: undefined,
      prepare,
      executor: () => Promise.reject(done),
    });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    if (error !== done) {
      options.notifier.warn(`the result files were left as they are. ${error.message.replace(/\. [^.]+\.$/, ".")}`);
    }
  }
  throw done;
}
