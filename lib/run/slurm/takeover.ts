import { dirname, join } from "node:path";
import { UserError } from "../../core/errors.ts";
import type { Notifier } from "../../core/notifier.ts";
import { sum } from "../../core/numbers.ts";
import { onSides, type ProcessRecord } from "../../core/process_record.ts";
import { plural } from "../../core/text.ts";
import { journalPieces, type ProcessJournal } from "../../results/journal/journal.ts";
import type { JournalRun } from "../../results/journal/lines.ts";
import { writeAtomic } from "../../system/files.ts";
import { History } from "../history.ts";
import { bringLog, type Claimed, journalPath, linkPath, type Output } from "../output.ts";
import { mostRounds } from "../plan.ts";
import { FailureNotes } from "../progress.ts";
import { NoAnswer } from "./client/query.ts";
import { explainShard } from "./follow.ts";
import { Ledger } from "./ledger.ts";
import {
  addSpecs,
  countStates,
  findLostIds,
  findOpen,
  nameArrays,
  type Shard,
  shardsOf,
  stopAwaitingSpecs,
} from "./shard.ts";

function merged(item: Claimed, header: JournalRun, arrived: readonly ProcessRecord[]): ProcessJournal {
  const { output, earlier, notifier } = item;
  const path = journalPath(output);
  const history = new History(earlier.processes.filter(({ run }) => run === header.id));
  const added: ProcessRecord[] = [];
  for (const whole of arrived) {
    const record = onSides(whole, header.sides);
    if (!record || !history.isNews(record)) continue;
    history.add(record);
    added.push(record.log ? { ...record, log: bringLog(record.log, item, header.id) } : record);
  }
  if (added.length === 0) return earlier;

  notifier.note(
    `Collected ${plural(sum(added.map(({ results }) => results.length)), "result")} of Slurm jobs into ${path}.`,
  );
  const failures = new FailureNotes({
    sides: header.sides.length,
    hasRounds: !header.rounds || mostRounds(header.rounds) > 1,
  }, notifier);
  for (const record of added) failures.tell(record, record.log && join(dirname(path), record.log));
  // An open run tells readers that the files made from the journal lag behind it.
  const runs = earlier.runs.map((other) => other === header ? { ...header, ended: false } : other);
  return { runs, processes: [...earlier.processes, ...added] };
}

/**
 * Adds what shards wrote while nobody was waiting to their run's journals, in memory. `open` has the shards that may
 * write more.
 */
function collect(
  claimed: readonly Claimed[],
  ledger: Ledger,
  shards: readonly Shard[],
  open: ReadonlySet<Shard>,
  notifier: Notifier,
): Claimed[] {
  const arrived = shards.flatMap((shard) => open.has(shard) ? shard.readNew() : shard.readRest(notifier));
  return claimed.map((item) => {
    if (!ledger.outputs.includes(item.output)) return item;
    const header = item.earlier.runs.find(({ id }) => id === ledger.run);
    if (header) {
      addSpecs(shards, [item.output]);
      return { ...item, earlier: merged(item, header, arrived) };
    }
    if (open.size === 0 && arrived.length > 0) {
      notifier.warn(
        `${journalPath(item.output)} has lost the run whose results are in ${ledger.folder}. They stay there.`,
      );
      ledger.abandon(item.output);
    }
    return item;
  });
}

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
    claimed = collect(before, ledger, shards, open instanceof NoAnswer ? new Set(shards) : open, notifier);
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
