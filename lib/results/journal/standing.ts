import { groupBy } from "../../core/collections.ts";
import { keepResults, type ProcessRecord, type Result, resultsOf } from "../../core/process_record.ts";

/** The results that stand for one case on one side, in the order of finishing. */
export interface StandingCase<Kept> {
  id: string;
  work: string;
  entries: Kept[];
  /** No entry is of a later round. A result of a later one thus replaces none, and needs no search. */
  lastRound: number;
}

interface SideIndex<Kept> {
  cases: Map<string, StandingCase<Kept>>;
  /** The cases of each unlisted work. */
  ofWork: Map<string, StandingCase<Kept>[]>;
}

/**
 * The results of one run that still stand. A journal keeps every process, but a retry or a repeated round replaces the
 * earlier results of its cases, and for unlisted work the whole earlier process.
 */
export class Standing<Kept> {
  readonly #sides = new Map<string, SideIndex<Kept>>();
  readonly #roundOf: (entry: Kept) => number | undefined;

  constructor(roundOf: (entry: Kept) => number | undefined) {
    this.#roundOf = roundOf;
  }

  #dropRound(item: StandingCase<Kept> | undefined, round: number): void {
    if (!item || round > item.lastRound) return;
    item.entries = item.entries.filter((entry) => this.#roundOf(entry) !== round);
  }

  #side(side: string): SideIndex<Kept> {
    let index = this.#sides.get(side);
    if (!index) {
      index = { cases: new Map(), ofWork: new Map() };
      this.#sides.set(side, index);
    }
    return index;
  }

  #case({ work, unlisted }: ProcessRecord, result: Result): StandingCase<Kept> {
    const { cases, ofWork } = this.#side(result.side);
    const known = cases.get(result.case);
    if (known) return known;
    const item: StandingCase<Kept> = { id: result.case, work, entries: [], lastRound: -1 };
    cases.set(item.id, item);
    if (unlisted) {
      const siblings = ofWork.get(work) ?? [];
      siblings.push(item);
      ofWork.set(work, siblings);
    }
    return item;
  }

  /** `toEntry` says what to keep of each result. */
  add(
    record: ProcessRecord,
    toEntry: (result: Result, item: StandingCase<Kept>) => Kept,
    results: readonly Result[] = record.results,
  ): void {
    const { work, round } = record;
    for (const side of record.unlisted ? record.sides : []) {
      const { cases, ofWork } = this.#side(side);
      this.#dropRound(cases.get(work), round);
      for (const item of ofWork.get(work) ?? []) this.#dropRound(item, round);
    }
    for (const result of results) {
      const item = this.#case(record, result);
      this.#dropRound(item, round);
      const entry = toEntry(result, item);
      // Many cases have one result, and an empty list that is pushed to keeps room for 16 more.
      if (item.entries.length === 0) item.entries = [entry];
      else item.entries.push(entry);
      item.lastRound = Math.max(item.lastRound, round);
    }
  }

  /** Whether the entry that was kept of a result still stands. */
  holds({ side, case: id }: Result, entry: Kept): boolean {
    return this.#sides.get(side)?.cases.get(id)?.entries.includes(entry) ?? false;
  }

  get sides(): string[] {
    return [...this.#sides.keys()];
  }

  /** A side's cases, in order of first appearance. */
  cases(side: string): StandingCase<Kept>[] {
    const all = this.#sides.get(side)?.cases.values() ?? [];
    return [...all].filter(({ entries }) => entries.length > 0);
  }
}

/** The records without the results that a later process of their run has replaced. */
export function standingRecords(records: readonly ProcessRecord[]): ProcessRecord[] {
  return [...groupBy(records, ({ run }) => run).values()].flatMap((ofRun) => {
    const standing = new Standing<ProcessRecord>(({ round }) => round);
    for (const record of ofRun) standing.add(record, () => record);
    return keepResults(ofRun, (result, record) => standing.holds(result, record));
  });
}

/** The results that stand, run by run in the order of finishing. */
export function standingResults(records: readonly ProcessRecord[]): Result[] {
  return resultsOf(standingRecords(records));
}
