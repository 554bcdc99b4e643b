import { groupBy, sharedTexts } from "../core/collections.ts";
import type { ProcessRecord, Result } from "../core/process_record.ts";
import type { CaseResult, Failure, Observation } from "../core/result_set.ts";
import { Standing, type StandingCase } from "./journal_standing.ts";

/** What the results of a case have in common. They share one copy, since a journal may hold a million. */
type Facts = Pick<Result, "name" | "group" | "unit" | "higherIsBetter" | "timing"> & { comparisons?: number };

/** What is kept of one result. */
interface Entry {
  round: number;
  facts: Facts;
  observation: Observation | undefined;
  failure: (Failure & { unfinished?: boolean }) | undefined;
}

/** A case of a journal always has its id. */
export type JournalCase = CaseResult & { id: string };

function sharedFacts(
  { name, group, unit, higherIsBetter, timing }: Result,
  record: ProcessRecord,
  known?: Facts,
): Facts {
  const { comparisons } = record;
  const isSame = known !== undefined && known.name === name && known.group === group && known.unit === unit &&
    known.higherIsBetter === higherIsBetter && known.timing === timing && known.comparisons === comparisons;
  return isSame ? known : { name, group, unit, higherIsBetter, timing, comparisons };
}

function measuresAlike(first: Facts, second: Facts): boolean {
  // A result that names no way of timing includes the launch.
  const isTimedAlike = (first.timing ?? "launch") === (second.timing ?? "launch");
  return first.unit === second.unit && first.higherIsBetter === second.higherIsBetter && isTimedAlike;
}

function toCase(id: string, entries: readonly Entry[]): JournalCase {
  const facts = (entries.find(({ observation }) => observation) ?? entries[0])?.facts ?? {};
  const observations: Observation[] = [];
  const failures: NonNullable<Entry["failure"]>[] = [];
  for (const { observation, failure, round, facts: own } of entries) {
    if (failure) failures.push(failure);
    if (!observation) continue;
    if (measuresAlike(own, facts)) observations.push(observation);
    else {
      const detail = "its unit or its way of timing changed between rounds";
      failures.push({ status: "failed", cause: "unit", detail, run: observation.run, round });
    }
  }
  // A process that never ran says nothing against a case that has figures.
  const told = observations.length > 0 ? failures.filter(({ unfinished }) => !unfinished) : failures;
  const { name = id, group, unit, higherIsBetter, timing } = facts;
  const comparisons = entries.findLast((entry) => entry.facts.comparisons !== undefined)?.facts.comparisons;
  return { id, name, group, unit, higherIsBetter, timing, comparisons, observations, failures: told };
}

/** Gathers the processes of one run into each side's cases. */
export class CaseGatherer {
  readonly #standing = new Standing<Entry>();
  readonly #folder: string;
  readonly #shared = sharedTexts();
  #hasUnlisted = false;

  /** `folder` is the journal's, from which the paths of logs start. */
  constructor(folder = ".") {
    this.#folder = folder;
  }

  #failureOf(result: Result, record: ProcessRecord): Entry["failure"] {
    const reason = result.status === "ok" ? record.failure : result;
    if (!reason) return undefined;
    const { run, round, unfinished } = record;
    const status = result.status === "skipped" ? "skipped" : "failed";
    const log = record.log && `${this.#folder}/${record.log}`;
    return { status, cause: reason.cause ?? "unknown", detail: reason.detail, log, run, round, unfinished };
  }

  add(record: ProcessRecord): void {
    const { run, round } = record;
    const host = this.#shared(record.host);
    const device = this.#shared(record.device);
    const gpu = this.#shared(record.gpu);
    this.#hasUnlisted ||= record.unlisted === true;
    this.#standing.add(record, (result, earlier) => {
      const { samples, status } = result;
      const solver = this.#shared(result.solver);
      return {
        round,
        facts: sharedFacts(result, record, earlier?.facts),
        observation: status === "ok" ? { samples, run, round, host, device, gpu, solver } : undefined,
        failure: this.#failureOf(result, record),
      };
    });
  }

  get sides(): string[] {
    return this.#standing.sides;
  }

  /** How many results stand, and how many of those are of processes that never ran. */
  count(): { results: number; unfinished: number } {
    let results = 0;
    let unfinished = 0;
    for (const { entries } of this.sides.flatMap((side) => this.#standing.cases(side))) {
      results += entries.length;
      for (const { failure } of entries) if (failure?.unfinished) unfinished++;
    }
    return { results, unfinished };
  }

  /** A process that failed before it named any case has failed at all those that its work turned out to have. */
  #spreadEarlyFailures(own: readonly StandingCase<Entry>[]): readonly Pick<StandingCase<Entry>, "id" | "entries">[] {
    const isEarly = ({ id, work, entries }: StandingCase<Entry>): boolean =>
      id === work && entries.every(({ observation }) => !observation);
    if (!this.#hasUnlisted || !own.some(isEarly)) return own;
    const everyCase = this.sides.flatMap((side) => this.#standing.cases(side));
    const named = groupBy(everyCase.filter(({ id, work }) => id !== work), ({ work }) => work);
    const entriesById = new Map(own.map(({ id, entries }) => [id, entries]));
    for (const early of own.filter(isEarly)) {
      const ofWork = new Map(named.get(early.work)?.map((item) => [item.id, item]));
      if (ofWork.size > 0) entriesById.delete(early.id);
      for (const [id, { entries: [model] }] of ofWork) {
        const failed = early.entries.map((entry) => ({ ...entry, facts: model?.facts ?? entry.facts }));
        entriesById.set(id, [...failed, ...entriesById.get(id) ?? []]);
      }
    }
    return [...entriesById].map(([id, entries]) => ({ id, entries }));
  }

  cases(side: string): JournalCase[] {
    return this.#spreadEarlyFailures(this.#standing.cases(side)).map(({ id, entries }) => toCase(id, entries));
  }
}
