import type { CaseName } from "../../core/case_keys.ts";
import { groupBy, sharedTexts } from "../../core/collections.ts";
import { finestStep } from "../../core/figures.ts";
import { withLazyObservations } from "../../core/lazy_observations.ts";
import { FEWEST_PACKED } from "../../core/packed_results.ts";
import { type FigureFacts, type ProcessRecord, type Result, type Status, WRONG } from "../../core/process_record.ts";
import type { CaseResult, Failure, Observation } from "../../core/result_set.ts";
import { PackedObservations } from "./packed_observations.ts";
import { Standing, type StandingCase } from "./standing.ts";

/** What the results of a case have in common. */
interface Facts extends Partial<CaseName>, Omit<FigureFacts, "mixed">, Pick<Result, "group"> {
  /** How many processes had plainly different samples. A disturbance does that to a few. */
  mixed: number;
  /** They come from a result with a figure, and so from the program itself. */
  isFromFigure: boolean;
  comparisons?: number;
}

/** A result that is no clean figure. It has one all the same where its process failed afterwards. */
interface Trouble {
  round: number;
  failure: Failure;
  unfinished?: boolean;
  observation?: Observation;
}

/** What is kept of one result. A clean one is its observation, or in a large process its number among the packed. */
type KeptResult = Observation | number | Trouble;

/** A case of a journal always has its id. */
export type JournalCase = CaseResult & { id: string };

interface GatheredCase {
  facts: Facts | undefined;
  entries: readonly KeptResult[];
}

/** Fewer observations take less memory than the means to make them. */
const FEWEST_LAZY = 5;

const UNIT_CHANGED = { cause: "unit", detail: "its unit or its way of timing changed between rounds" };

function isTrouble(entry: KeptResult): entry is Trouble {
  return typeof entry !== "number" && "failure" in entry;
}

function figureOf(entry: KeptResult): Observation | number | undefined {
  return isTrouble(entry) ? entry.observation : entry;
}

/** A function of its own, so that the closure keeps nothing else in memory. */
function unpacker(figures: readonly (Observation | number)[], packed: PackedObservations): () => Observation[] {
  return () => figures.map((figure) => typeof figure === "number" ? packed.at(figure) : figure);
}

function measuresAlike(result: Result, facts: Facts): boolean {
  // A result that names no way of timing includes the launch.
  const isTimedAlike = (result.timing ?? "launch") === (facts.timing ?? "launch");
  return result.unit === facts.unit && result.higherIsBetter === facts.higherIsBetter && isTimedAlike;
}

function toCase(id: string, { facts, entries }: GatheredCase, packed: PackedObservations): JournalCase {
  const troubles = entries.filter(isTrouble);
  const isWrong = troubles.some(({ failure }) => failure.cause === WRONG);
  const figures = isWrong ? [] : entries.map(figureOf).filter((figure) => figure !== undefined);
  // A process that never ran says nothing against a case that has figures.
  const told = figures.length > 0 ? troubles.filter(({ unfinished }) => !unfinished) : troubles;
  const failures = told.map(({ failure }) => failure);
  const { name = id, label, group, unit, higherIsBetter, timing, comparisons, mixed = 0 } = facts ?? {};
  const unpack = unpacker(figures, packed);
  const isLazy = figures.length >= FEWEST_LAZY && figures.some((figure) => typeof figure === "number");
  const item: JournalCase = isLazy
    ? withLazyObservations({ id, name, label, group, unit, higherIsBetter, timing, comparisons, failures }, unpack)
    : { id, name, label, group, unit, higherIsBetter, timing, comparisons, observations: unpack(), failures };
  // Most cases have none of these, and a suite may have 100,000.
  const { stem, keys, settings, formerName, step, printedUnit } = facts ?? {};
  if (keys ?? settings) Object.assign(item, { stem, keys, settings });
  if (formerName) item.formerName = formerName;
  if (step ?? printedUnit) Object.assign(item, { step, printedUnit });
  if (facts?.unproven) item.unproven = facts.unproven;
  if (facts?.kernels) item.kernels = facts.kernels;
  if (mixed > figures.length / 2) item.mixed = true;
  return item;
}

/** Gathers the processes of one run into each side's cases. */
export class CaseGatherer {
  readonly #packed = new PackedObservations();
  readonly #standing = new Standing<KeptResult>((entry) =>
    typeof entry === "number" ? this.#packed.roundAt(entry) : entry.round
  );
  readonly #facts = new Map<StandingCase<KeptResult>, Facts>();
  readonly #folder: string;
  readonly #shared = sharedTexts();
  #hasUnlisted = false;

  /** `folder` is the journal's, from which the paths of logs start. */
  constructor(folder = ".") {
    this.#folder = folder;
  }

  #noteFacts(item: StandingCase<KeptResult>, result: Result, record: ProcessRecord): Facts {
    let facts = this.#facts.get(item);
    const isFromFigure = result.status === "ok";
    if (!facts || (isFromFigure && !facts.isFromFigure)) {
      const { name, stem, keys, settings, label, group, unit, printedUnit, step, higherIsBetter, timing } = result;
      const { comparisons } = facts ?? {};
      facts = {
        name,
        stem,
        keys,
        settings,
        formerName: result.formerName,
        label,
        group,
        unit,
        printedUnit,
        step,
        higherIsBetter,
        timing,
        unproven: result.unproven,
        isFromFigure,
        comparisons,
        mixed: 0,
      };
      this.#facts.set(item, facts);
    }
    facts.comparisons ??= record.comparisons;
    if (isFromFigure) facts.step = finestStep(facts.step, result.step);
    if (isFromFigure && !result.unproven) facts.unproven = undefined;
    if (result.kernels) facts.kernels = result.kernels;
    if (result.mixed) facts.mixed++;
    return facts;
  }

  #trouble(record: ProcessRecord, why: Pick<Result, "cause" | "detail"> & { status?: Status }): Trouble {
    const { run, round, unfinished } = record;
    const { cause = "unknown", detail } = why;
    const status = why.status === "skipped" ? "skipped" : "failed";
    const log = record.log && `${this.#folder}/${record.log}`;
    return { round, unfinished, failure: { status, cause, detail, log, run, round, ...unfinished && { unfinished } } };
  }

  /** `results` narrows the record to some of its own. */
  add(record: ProcessRecord, results: readonly Result[] = record.results): void {
    const { run, round, failure } = record;
    const host = this.#shared(record.host);
    const device = this.#shared(record.device);
    const gpu = this.#shared(record.gpu);
    const packs = results.length >= FEWEST_PACKED && !failure;
    let origins: Map<string | undefined, number> | undefined;
    const originOf = (solver: string | undefined): number => {
      origins ??= new Map();
      const origin = origins.get(solver) ?? this.#packed.addOrigin({ run, round, host, device, gpu, solver });
      origins.set(solver, origin);
      return origin;
    };
    this.#hasUnlisted ||= record.unlisted === true;
    this.#standing.add(record, (result, item) => {
      const facts = this.#noteFacts(item, result, record);
      if (result.status !== "ok") return this.#trouble(record, result);
      if (!measuresAlike(result, facts)) return this.#trouble(record, UNIT_CHANGED);
      const solver = this.#shared(result.solver);
      if (packs && !result.parts) return this.#packed.add(result.samples, originOf(solver));
      const observation: Observation = { samples: result.samples, run, round, host, device, gpu, solver };
      if (result.parts) observation.parts = result.parts;
      return failure ? { ...this.#trouble(record, failure), observation } : observation;
    }, results);
  }

  get sides(): string[] {
    return this.#standing.sides;
  }

  #everyCase(sides: readonly string[] = this.sides): StandingCase<KeptResult>[] {
    return sides.flatMap((side) => this.#standing.cases(side));
  }

  /** How many results stand, and how many of those are of processes that never ran. */
  count(sides?: readonly string[]): { results: number; unfinished: number } {
    let results = 0;
    let unfinished = 0;
    for (const { entries } of this.#everyCase(sides)) {
      results += entries.length;
      for (const entry of entries) if (isTrouble(entry) && entry.unfinished) unfinished++;
    }
    return { results, unfinished };
  }

  /** A process that failed before it named any case has failed at all those that its work turned out to have. */
  #spreadEarlyFailures(early: readonly StandingCase<KeptResult>[], gathered: Map<string, GatheredCase>): void {
    const named = groupBy(this.#everyCase().filter(({ id, work }) => id !== work), ({ work }) => work);
    for (const whole of early) {
      const ofWork = new Map(named.get(whole.work)?.map((item) => [item.id, item]));
      if (ofWork.size > 0) gathered.delete(whole.id);
      for (const [id, model] of ofWork) {
        const { facts = this.#facts.get(model), entries = [] } = gathered.get(id) ?? {};
        gathered.set(id, { facts, entries: [...whole.entries, ...entries] });
      }
    }
  }

  cases(side: string): JournalCase[] {
    const own = this.#standing.cases(side);
    const gathered = new Map<string, GatheredCase>();
    for (const item of own) gathered.set(item.id, { facts: this.#facts.get(item), entries: item.entries });
    const isEarly = ({ id, work, entries }: StandingCase<KeptResult>): boolean =>
      id === work && entries.every((entry) => figureOf(entry) === undefined);
    const early = this.#hasUnlisted ? own.filter(isEarly) : [];
    if (early.length > 0) this.#spreadEarlyFailures(early, gathered);
    return [...gathered].map(([id, item]) => toCase(id, item, this.#packed));
  }
}
