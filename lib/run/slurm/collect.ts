import { dirname, join } from "node:path";
import type { Measurement } from "../../core/measurement.ts";
import { plural } from "../../core/text.ts";
import type { Journal } from "../../results/journal.ts";
import { note, warn } from "../../system/terminal.ts";
import { type Claimed, journalPath } from "../output.ts";
import { describeFailure } from "../progress.ts";
import { Slots } from "../slots.ts";
import type { Ledger } from "./ledger.ts";
import { bringLog, type Shard } from "./shard.ts";
import { addSpecs } from "./specs.ts";

/** A shard's journal is read again by every `--resume`, and its old failure must not undo a retry. */
function supersedes(arrived: Measurement, known: Measurement | undefined): boolean {
  return !known || known.unfinished === true || (known.status === "failed" && known.startedAt < arrived.startedAt);
}

function merged({ output, earlier }: Claimed, run: string, arrived: readonly Measurement[]): Journal {
  const header = earlier.runs.find(({ id }) => id === run)!;
  const path = journalPath(output);
  const known = new Slots(earlier.measurements.filter((old) => old.run === run));
  const added = new Slots<Measurement>();
  for (const measurement of arrived) {
    if (!header.sides.includes(measurement.side)) continue;
    if (!supersedes(measurement, added.get(measurement) ?? known.get(measurement))) continue;
    added.set(measurement.log ? { ...measurement, log: bringLog(measurement.log, output, run) } : measurement);
  }
  if (added.items.length === 0) return earlier;

  const kept = earlier.measurements.filter((old) => old.run !== run || !added.get(old));
  // An open run tells readers that the files made from the journal lag behind it.
  const runs = earlier.runs.map((other) => other === header ? { ...header, ended: false } : other);
  const journal = { runs, measurements: [...kept, ...added.items] };
  note(`Collected ${plural(added.items.length, "result")} of Slurm jobs into ${path}.`);
  const sizes = { sides: header.sides.length, rounds: Number(header.settings["--rounds"]) };
  for (const measurement of added.items) {
    if (measurement.status !== "failed") continue;
    note(describeFailure(measurement, { ...sizes, log: measurement.log && join(dirname(path), measurement.log) }));
  }
  return journal;
}

/**
 * Adds what shards wrote while nobody was waiting to their run's journals, in memory. `open` has the shards that may
 * write more.
 */
export function collect(
  claimed: readonly Claimed[],
  { ledger, shards, open }: { ledger: Ledger; shards: readonly Shard[]; open: ReadonlySet<Shard> },
): Claimed[] {
  const arrived = shards.flatMap((shard) => open.has(shard) ? shard.readNew() : shard.readRest());
  return claimed.map((item) => {
    if (!ledger.outputs.includes(item.output)) return item;
    if (item.earlier.runs.some(({ id }) => id === ledger.run)) {
      addSpecs(shards, [item.output]);
      return { ...item, earlier: merged(item, ledger.run, arrived) };
    }
    if (open.size === 0 && arrived.length > 0) {
      warn(`${journalPath(item.output)} has lost the run whose results are in ${ledger.folder}. They stay there.`);
      ledger.abandon(item.output);
    }
    return item;
  });
}
