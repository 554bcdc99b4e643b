import { groupBy } from "../core/collections.ts";
import { ResultPacker } from "../core/packed_results.ts";
import { hasFailed, type ProcessRecord } from "../core/process_record.ts";

/** The records of one work, by round. */
export type RecordsByRound = readonly (readonly ProcessRecord[] | undefined)[];

/** The records that count as done when a run is resumed. */
export function finishedRecords(records: readonly ProcessRecord[], retryFailed: boolean): ProcessRecord[] {
  const finished = records.filter(({ unfinished }) => !unfinished);
  if (!retryFailed) return finished;
  return finished.flatMap((record) => {
    if (!hasFailed(record)) return record;
    const results = record.results.filter(({ status }) => status !== "failed");
    const isRetriedWhole = record.unlisted || record.failure !== undefined || results.length === 0;
    return isRetriedWhole ? [] : { ...record, results };
  });
}

/** A run's records so far, arranged for the schedule. */
export class History {
  readonly #byWork = new Map<string, (ProcessRecord[] | undefined)[]>();
  readonly #packer = new ResultPacker();
  /** The latest reading of the run's clock, from which a resumed run goes on. */
  clockMs = 0;
  /** Failed processes that are to be run again, by their work. */
  readonly toRetry: ReadonlyMap<string, readonly ProcessRecord[]>;

  constructor(records: Iterable<ProcessRecord> = [], toRetry: readonly ProcessRecord[] = []) {
    this.toRetry = groupBy(toRetry, ({ work }) => work);
    for (const record of records) this.add(record);
  }

  add(record: ProcessRecord): void {
    this.#packer.pack(record);
    // Lists get their exact size. One that is pushed to keeps room for 16 more, which adds up over 100,000 works.
    const rounds = this.#byWork.get(record.work) ?? [undefined];
    this.#byWork.set(record.work, rounds);
    rounds[record.round] = rounds[record.round]?.concat(record) ?? [record];
    this.clockMs = Math.max(this.clockMs, record.clockMs ?? 0);
  }

  of(work: string): RecordsByRound {
    return this.#byWork.get(work) ?? [];
  }

  recordsOf(work: string): ProcessRecord[] {
    return this.of(work).flatMap((records) => records ?? []);
  }

  /**
   * Whether a record tells anything that no later or equal one has told. A shard's journal is read again by every
   * `--resume`, and its old failure must not undo a retry.
   */
  isNews(record: ProcessRecord): boolean {
    const sameRound = this.of(record.work)[record.round] ?? [];
    const since = sameRound.filter((known) => !known.unfinished && known.startedAt >= record.startedAt);
    if (since.length === 0) return true;
    if (record.unlisted) return record.sides.some((side) => !since.some((known) => known.sides.includes(side)));
    const told = new Set(since.flatMap(({ results }) => results.map((result) => `${result.side}\n${result.case}`)));
    return record.results.some((result) => !told.has(`${result.side}\n${result.case}`));
  }
}
