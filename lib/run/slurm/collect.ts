import { dirname, join } from "node:path";
import type { Notifier } from "../../core/notifier.ts";
import { sum } from "../../core/numbers.ts";
import { onSides, type ProcessRecord } from "../../core/process_record.ts";
import { plural } from "../../core/text.ts";
import type { ProcessJournal } from "../../results/journal/journal.ts";
import type { JournalRun } from "../../results/journal/lines.ts";
import { History } from "../history.ts";
import { bringLog, type Claimed, journalPath } from "../output.ts";
import { mostRounds } from "../plan.ts";
import { FailureNotes } from "../progress.ts";
import type { Ledger } from "./ledger.ts";
import type { Shard } from "./shard.ts";
import { addSpecs } from "./specs.ts";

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
export function collect(
  claimed: readonly Claimed[],
  { ledger, shards, open, notifier }: {
    ledger: Ledger;
    shards: readonly Shard[];
    open: ReadonlySet<Shard>;
    notifier: Notifier;
  },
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
