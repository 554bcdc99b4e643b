import { dirname, join, relative, resolve } from "node:path";
import { UserError } from "../../core/errors.ts";
import {
  array,
  COUNT,
  countUpTo,
  object,
  optional,
  type StoredFormat,
  storedFormat,
  TEXT,
  textLike,
} from "../../core/stored.ts";
import { makeFolder, removeIfPresent, statOf, writeAtomic } from "../../system/files.ts";
import { readText } from "../../system/text_files.ts";
import { concealer } from "../../system/secrets.ts";
import { hasLink, linkPath, type Output } from "../output.ts";
import { IF_DAMAGED } from "./assignment.ts";

/** One call of sbatch. It is stored before the call, so that a job is never queued unknown. */
export interface ArrayRecord {
  name: string;
  /** The number of the shard that is its task 0. */
  first: number;
  size: number;
  /** A single job, on a cluster without arrays. */
  plain?: boolean;
  /** The user's options, which say on which cluster to look for it. */
  sbatch: readonly string[];
  /** Absent until sbatch has answered. */
  id?: string;
  cluster?: string;
  /** None of its tasks will run again, so Slurm need not be asked. */
  ended?: boolean;
}

interface LedgerRecord {
  run: string;
  /** The numbers of the outputs that may still want results from here. */
  outputs: readonly number[];
  arrays: ArrayRecord[];
}

const MOST_SHARDS = 1_000_000;

export const LEDGER: StoredFormat<LedgerRecord> = storedFormat({
  name: "wavekit-slurm-run",
  version: 1,
  fields: {
    run: TEXT,
    outputs: array(COUNT),
    arrays: array(object({
      name: TEXT,
      first: COUNT,
      size: countUpTo(MOST_SHARDS),
      sbatch: array(TEXT),
      cluster: optional(TEXT),
      id: optional(textLike(/^\d+$/)),
    })),
  },
  advice: IF_DAMAGED,
});

const LINK = storedFormat<{ folder: string; output: number }>({
  name: "wavekit-slurm-link",
  version: 1,
  fields: { folder: TEXT, output: COUNT },
  advice: IF_DAMAGED,
});

/** Clearing up is no reason to fail: over NFS a log that Slurm still has open cannot be removed. */
function tryToRemove(path: string, recursive: boolean): void {
  try {
    Deno.removeSync(path, { recursive });
  } catch {
    // Left for the user.
  }
}

function unlink(output: Output): void {
  removeIfPresent(linkPath(output));
  tryToRemove(dirname(linkPath(output)), false);
}

/** The record of what a run has submitted, in the folder that it shares with its workers. */
export class Ledger {
  /** The outputs in hand that lead here, with their numbers. */
  readonly #linked = new Map<Output, number>();

  private constructor(readonly folder: string, private readonly entries: LedgerRecord) {}

  static create(run: string, outputs: readonly Output[]): Ledger {
    const homes = outputs.map((output) => {
      makeFolder(dirname(linkPath(output)));
      return Deno.realPathSync(dirname(linkPath(output)));
    });
    const folder = join(homes[0]!, crypto.randomUUID().slice(0, 8));
    const ledger = new Ledger(folder, { run, outputs: [...outputs.keys()], arrays: [] });
    makeFolder(folder);
    ledger.save();
    outputs.forEach((output, i) => {
      writeAtomic(linkPath(output), LINK.format({ folder: relative(homes[i]!, folder), output: i }));
      ledger.#linked.set(output, i);
    });
    return ledger;
  }

  /** The ledgers that some outputs lead to. */
  static find(outputs: readonly Output[]): Ledger[] {
    const found = new Map<string, Ledger>();
    for (const output of outputs.filter(hasLink)) {
      const path = linkPath(output);
      const link = LINK.parse(readText(path), path);
      const folder = resolve(Deno.realPathSync(dirname(path)), link.folder);
      const file = join(folder, "run.json");
      if (!statOf(file)) {
        throw new UserError(
          `${path} leads to Slurm results in ${folder}, which is gone. ` +
            "Put that folder back, or check with squeue that its jobs have ended and delete the link.",
        );
      }
      const ledger = found.get(folder) ?? new Ledger(folder, LEDGER.parse(readText(file), file));
      found.set(folder, ledger);
      ledger.#linked.set(output, link.output);
    }
    return [...found.values()];
  }

  get run(): string {
    return this.entries.run;
  }

  /** Call {@link save} after a change. */
  get arrays(): ArrayRecord[] {
    return this.entries.arrays;
  }

  get outputs(): Output[] {
    return [...this.#linked.keys()];
  }

  save(): void {
    // The options of sbatch may export a secret.
    const isPrivate = concealer().secrets.length > 0;
    writeAtomic(join(this.folder, "run.json"), LEDGER.format(this.entries), { isPrivate });
  }

  /** Notes that every array has ended, but those of the `open` shards. */
  closeArrays(open: Iterable<{ array: ArrayRecord }>): void {
    const live = new Set([...open].map(({ array }) => array));
    for (const array of this.arrays) if (!live.has(array)) array.ended = true;
    this.save();
  }

  /** Cuts an output loose that has not taken its results, and so keeps the folder. */
  abandon(output: Output): void {
    unlink(output);
    this.#linked.delete(output);
  }

  /** Call when the outputs in hand have all that they will get. The folder goes with the last of the run's. */
  release(): void {
    const leaving = [...this.#linked.values()];
    this.entries.outputs = this.entries.outputs.filter((number) => !leaving.includes(number));
    this.outputs.forEach(unlink);
    if (this.entries.outputs.length > 0) return this.save();
    tryToRemove(this.folder, true);
    tryToRemove(dirname(this.folder), false);
  }
}
