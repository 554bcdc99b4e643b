import { UserError } from "../../core/errors.ts";
import type { Notifier } from "../../core/notifier.ts";
import { journalPieces } from "../../results/journal/journal.ts";
import { writeAtomic } from "../../system/files.ts";
import { type Claimed, journalPath, type Output } from "../output.ts";
import { NoAnswer } from "./client/query.ts";
import { collect } from "./collect.ts";
import { explainShard } from "./follow.ts";
import { Ledger } from "./ledger.ts";
import { linkPath } from "./link.ts";
import { type Shard, shardsOf } from "./shard.ts";
import { stopAwaitingSpecs } from "./specs.ts";
import { countStates, findLostIds, findOpen, nameArrays } from "./survey.ts";

/** Why the outputs are being opened. `rejoin` is `--resume --slurm`; `cancelled` follows `--cancel`. */
export type Purpose = "other" | "rejoin" | "cancelled";

export interface Takeover {
  /** With all that earlier shards have written. */
  claimed: readonly Claimed[];
  /** For `rejoin`: the resumed run's ledger, and its shards that may write more. */
  rejoined?: { ledger: Ledger; open: Set<Shard> };
}

function outputName(ledger: Ledger): string {
  return ledger.outputs[0]!.prefix.slice(0, -1);
}

function saveChanged(claimed: readonly Claimed[], before: readonly Claimed[]): void {
  claimed.forEach(({ output, earlier }, i) => {
    if (earlier !== before[i]?.earlier) writeAtomic(journalPath(output), journalPieces(earlier));
  });
}

async function survey(ledger: Ledger, shards: readonly Shard[]): Promise<Set<Shard> | NoAnswer> {
  try {
    await findLostIds(ledger);
    return await findOpen(shards);
  } catch (error) {
    if (!(error instanceof NoAnswer)) throw error;
    const escape = `If they are surely gone, delete ${ledger.outputs.map(linkPath).join(" and ")}.`;
    return new NoAnswer(`${outputName(ledger)} has Slurm jobs that may be live. ${error.message} ${escape}`);
  }
}

function stillOut(ledger: Ledger, open: readonly Shard[]): UserError {
  return new UserError(
    `${outputName(ledger)} is in use by Slurm ${nameArrays(open)} (${countStates(open)}). ` +
      "Wait for that run with --slurm --resume, end it with --cancel, or choose another output.",
  );
}

/** Fails if jobs may still write to one of the outputs. It changes nothing, so it needs no lock. */
export async function checkIdle(outputs: readonly Output[]): Promise<void> {
  for (const ledger of Ledger.find(outputs)) {
    const open = await survey(ledger, shardsOf(ledger));
    if (open instanceof NoAnswer) throw open;
    if (open.size > 0) throw stillOut(ledger, [...open]);
  }
}

/** Deals with what earlier Slurm runs left in some outputs, so that no result is lost and no two runs share one. */
export async function takeOver(found: readonly Claimed[], purpose: Purpose, notifier: Notifier): Promise<Takeover> {
  let claimed = found;
  for (const ledger of Ledger.find(found.map(({ output }) => output))) {
    const shards = shardsOf(ledger);
    // Asking comes before reading, so that a shard that has ended is read to its end.
    const open = purpose === "cancelled" ? new Set<Shard>() : await survey(ledger, shards);
    const before = claimed;
    claimed = collect(before, { ledger, shards, notifier, open: open instanceof NoAnswer ? new Set(shards) : open });
    const rejoins = purpose === "rejoin" && claimed.every(({ earlier }) => earlier.runs.at(-1)?.id === ledger.run);
    // A run that resumes writes its journals anyway.
    if (!rejoins || open instanceof NoAnswer) saveChanged(claimed, before);
    if (open instanceof NoAnswer) throw open;
    for (const shard of shards) {
      // Its exit status has shown up before the end of its journal.
      if (purpose !== "cancelled" && !shard.array.ended && shard.exitStatus() === 0 && !shard.complete) open.add(shard);
      if (shard.status && !open.has(shard) && !shard.complete) notifier.note(`${explainShard(shard).detail}.`);
    }
    ledger.closeArrays(open);
    if (purpose === "cancelled") continue;
    if (rejoins) return { claimed, rejoined: { ledger, open } };
    if (open.size > 0) throw stillOut(ledger, [...open]);
    ledger.outputs.forEach(stopAwaitingSpecs);
    ledger.release();
  }
  return { claimed };
}
