import { UserError } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import { LeftAsAsked } from "../executor.ts";
import type { Identity } from "../identity.ts";
import type { Claimed } from "../output.ts";
import type { Plan } from "../plan.ts";
import { findResumable } from "../resume.ts";
import { type RunOptions, runPlan } from "../runner.ts";
import { cancelJobs } from "./client/cancel.ts";
import { Ledger } from "./ledger.ts";
import { jobsOf, shardsOf } from "./shard.ts";
import { findLostIds, inDoubt, nameArrays } from "./survey.ts";
import { takeOver } from "./takeover.ts";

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
