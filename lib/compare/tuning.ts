// What a sweep found. Every report of a sweep shows this, and decides nothing itself.
import { groupBy, zip } from "../core/collections.ts";
import { relabelCases } from "../core/kernel_names/case_labels.ts";
import type { CaseResult, Failure, ResultSet } from "../core/result_set.ts";
import { withoutEchoes } from "../core/sweep/echoes.ts";
import { type Combination, nameOf } from "../core/sweep/parameters.ts";
import type { EarlyFailure, SweepSide } from "../core/sweep/sweep.ts";
import { finishRace } from "./finish.ts";
import { passRuleOf, reachesBound } from "./gate.ts";
import { aboveZero } from "./precision.ts";
import { inOneUnit, OTHER_UNIT } from "./race_units.ts";
import { bestOverall, type Race, raceCase } from "./racing.ts";
import { marginOf, stoppingRuleOf } from "./stopping.ts";
import type { CompareOptions, Speedup } from "./types.ts";

/** How one side did in one case. */
export type Placing =
  | {
    kind: "timed";
    side: SweepSide;
    /** In the case's unit. */
    figure: number;
    /** How many times as long as the winner it takes. Beside a count of zero it only ranks the sides. */
    cost: number;
    /** The cost, where it is a true ratio. Reports show no other. */
    ratio?: number;
    /** From 1. The winner and all that are tied with it have 1. */
    rank: number;
    processes: number;
    result: CaseResult;
  }
  | { kind: "failed"; side: SweepSide; failure: EarlyFailure | Failure };

export type TimedPlacing = Extract<Placing, { kind: "timed" }>;

/** How far the winner is ahead of another side. */
export interface Margin {
  over: SweepSide;
  speedup: number;
  /** Absent where there were too few fresh rounds for one. */
  interval?: Pick<Speedup, "low" | "high">;
}

export interface CaseWin {
  winner: TimedPlacing;
  /** The others of rank 1. */
  tied: readonly SweepSide[];
  /** Over the next best that is another program. */
  lead?: Margin;
  /** Absent where the baseline won, or has no figure. */
  overBaseline?: Margin;
  /** The run ended while it was still open whether the winner leads. */
  isOpen: boolean;
  /** While it is open: the winner and its open rivals differ by no more than this fraction, where that is known. */
  changeAtMost?: number;
  /** While it is open: the least that the winner's speedup over an open rival can be. 0 where nothing is known. */
  leastLead?: number;
}

export interface TunedCase {
  name: string;
  /** A shorter name for tables. */
  label: string;
  /** Those of `--case`. */
  values: Combination;
  unit: string;
  higherIsBetter: boolean;
  /** One for each side, in their order. */
  placings: readonly Placing[];
  /** Absent where every side failed. */
  win?: CaseWin;
  /** Why its figures cannot show a winner, however many rounds are added. */
  unclear?: "unit" | "mixed" | "coarse" | "unproven";
}

export interface Tuning {
  /** The baseline comes first. */
  sides: readonly SweepSide[];
  cases: readonly TunedCase[];
  /** The side with the least geometric mean cost. Absent if none ran in every case that has a winner. */
  overall?: SweepSide;
  /** Sides within this fraction of each other are tied. */
  margin: number;
  /** Every lead was measured in rounds that ran after its winner was picked. */
  hasFreshLeads: boolean;
  /** The cases in which a run that chose its rounds has not ruled out a side far better than the winner. */
  unsure: readonly TunedCase[];
}

/** How many of a rule's comparisons fall to one candidate: the cases that share its significance in a race. */
export function casesSharing(comparisons: number, sides: number): number {
  return Math.max(1, Math.round(comparisons / Math.max(1, sides - 1)));
}

/** One case's results on every side. A side that lacks the case has none. */
export function alignCases(sides: readonly (readonly CaseResult[])[]): CaseResult[][] {
  const keyOf = ({ id, name }: CaseResult): string => id ?? name;
  const bySide = sides.map((cases) => new Map(cases.map((item) => [keyOf(item), item])));
  return [...groupBy(sides.flat(), keyOf)].map(([key, [model]]) => {
    const absent = { id: key, name: model?.name ?? key, observations: [], failures: [] };
    return bySide.map((cases) => cases.get(key) ?? absent);
  });
}

function countRounds(results: readonly CaseResult[]): number {
  const ends = results.flatMap(({ observations, failures }) => [...observations, ...failures]);
  return ends.reduce((most, { round = 0 }) => Math.max(most, round + 1), 0);
}

const NO_FIGURE: Failure = { status: "failed", cause: "missing", detail: "it has no figure for this case" };

/** A race, with the results and the side of each of its racers. */
interface RunRace {
  race: Race;
  results: readonly CaseResult[];
  racers: readonly SweepSide[];
}

function placeSides(sides: readonly SweepSide[], { race, results, racers }: RunRace): Placing[] {
  const { figures, winner = -1, tied, higherIsBetter } = race;
  const indexOf = new Map(racers.map(({ name }, i) => [name, i]));
  const costOf = (figure: number, result: CaseResult): number =>
    (aboveZero(figure, result) / aboveZero(figures[winner] ?? figure, result)) ** (higherIsBetter ? -1 : 1);
  const placings = sides.map((side): Placing => {
    const index = indexOf.get(side.sameAs ?? side.name) ?? -1;
    const figure = figures[index];
    const result = results[index];
    const failure = side.failure ?? result?.failures[0];
    if (failure || !result || figure === undefined) return { kind: "failed", side, failure: failure ?? NO_FIGURE };
    const processes = side.sameAs === undefined ? result.observations.length : 0;
    const rank = index === winner || tied.includes(index) ? 1 : 0;
    const cost = costOf(figure, result);
    const ratio = (figure === 0) === (figures[winner] === 0) ? cost : undefined;
    return { kind: "timed", side, figure, cost, ratio, rank, processes, result };
  });
  const timed = placings.filter((placing) => placing.kind === "timed");
  const behind = timed.filter(({ rank }) => rank !== 1);
  const leaders = timed.length - behind.length;
  for (const placing of behind) placing.rank = leaders + 1 + behind.filter(({ cost }) => cost < placing.cost).length;
  return placings;
}

function winOf(placings: readonly Placing[], { race, racers }: RunRace): CaseWin | undefined {
  const timed = placings.filter((placing) => placing.kind === "timed");
  const winner = timed.find(({ side }) => side === racers[race.winner ?? -1]);
  if (!winner) return undefined;

  function marginOver({ side, cost, figure }: TimedPlacing): Margin | undefined {
    // Next to a count of zero there is no ratio.
    if (figure === 0 || winner?.figure === 0) return undefined;
    const lead = race.leads.find((lead) => racers[lead.side] === side);
    if (!lead) return { over: side, speedup: cost };
    const { speedup, low, high } = lead;
    return { over: side, speedup, interval: low > 0 && high < Infinity ? { low, high } : undefined };
  }
  const rivals = timed.filter((placing) => placing !== winner && placing.side.sameAs === undefined);
  // The finalists ran more rounds than the others, so the next best is taken from them where there is one.
  const closest = racers[race.leads[0]?.side ?? -1];
  const next = rivals.find(({ side }) => side === closest) ?? [...rivals].sort((a, b) => a.cost - b.cost)[0];
  const baseline = rivals.find((placing) => placing === placings[0]);
  const tied = timed.filter((placing) => placing.rank === 1 && placing !== winner);
  const open = race.leads.filter(({ side }) => race.running.includes(side));
  const twinsLast = ({ side }: TimedPlacing): number => side.sameAs === undefined ? 0 : 1;
  tied.sort((a, b) => twinsLast(a) - twinsLast(b) || a.cost - b.cost);
  return {
    winner,
    tied: tied.map(({ side }) => side),
    lead: next && marginOver(next),
    overBaseline: baseline && marginOver(baseline),
    isOpen: race.running.length > 1,
    changeAtMost: race.changeAtMost,
    leastLead: open.length > 0 ? Math.min(...open.map(({ low }) => low)) : undefined,
  };
}

function findUnclear(placings: readonly Placing[], { race, results }: RunRace, bound: number): TunedCase["unclear"] {
  if (placings.some((placing) => placing.kind === "failed" && placing.failure.cause === OTHER_UNIT)) return "unit";
  if (results.some(({ mixed }) => mixed)) return "mixed";
  if (results[race.winner ?? -1]?.unproven) return "unproven";
  // A tie whose interval reaches the bound can come only from coarsely printed figures.
  return race.leads.some(({ verdict, low }) => verdict === "same" && reachesBound(low, bound)) ? "coarse" : undefined;
}

export interface TuneOptions {
  /** All the sides, the baseline first. Those that were timed have a set, in the same order. */
  sides: readonly SweepSide[];
  /** The values of `--case`. A case's name starts with those that it ran with. */
  cases: readonly Combination[];
  compare: CompareOptions;
}

function valuesOfCase(name: string, cases: readonly Combination[]): Combination {
  return cases.find((values) => `${name} `.startsWith(`${nameOf(values)} `)) ?? {};
}

/** Names the winner of each case from the sets of one run. Where the sides raced, it decides as the race did. */
export function tune(sets: readonly ResultSet[], { sides, cases: caseValues, compare }: TuneOptions): Tuning {
  const [first] = sets;
  const racers = sides.filter(({ failure, sameAs }) => failure === undefined && sameAs === undefined);
  const aligned = alignCases(sets.map(({ cases }) => cases)).map(inOneUnit);
  let hasFreshLeads = true;
  const races = aligned.map((results): RunRace => {
    const stored = results.find(({ comparisons }) => comparisons !== undefined)?.comparisons;
    const cases = stored === undefined ? aligned.length : casesSharing(stored, sets.length);
    const context = { cases, rounds: countRounds(results), higherIsBetter: first?.higherIsBetter, baseline: 0 };
    const race = first?.rule && raceCase(results, { ...context, rule: first.rule });
    if (race?.running.length === 0) return { race, results, racers };
    hasFreshLeads = false;
    const alone = zip(sets, results).map(([set, result]) => ({ ...set, rule: undefined, cases: [result] }));
    return { race: finishRace(alone, { race, cases, compare }), results, racers };
  });
  const rule = first?.rule ?? stoppingRuleOf(compare);
  const { bound } = passRuleOf(compare, rule.threshold);
  const cases = races.map((ran): TunedCase => {
    const model = ran.results.find(({ observations }) => observations.length > 0) ?? ran.results[0];
    const name = withoutEchoes(model?.name ?? "", ran.results);
    const placings = placeSides(sides, ran);
    const tagged = model?.group ? `${name} (${model.group})` : name;
    return {
      name: tagged,
      label: tagged,
      values: valuesOfCase(name, caseValues),
      unit: model?.unit ?? first?.unit ?? "ms",
      higherIsBetter: ran.race.higherIsBetter,
      placings,
      win: winOf(placings, ran),
      unclear: findUnclear(placings, ran, bound),
    };
  });
  relabelCases(cases);
  const overall = racers[bestOverall(races.map(({ race }) => race))?.side ?? -1];
  const unsure = first?.rule ? cases.filter(({ win }) => reachesBound(win?.leastLead ?? Infinity, bound)) : [];
  return { sides, cases, overall, margin: marginOf(rule), hasFreshLeads, unsure };
}

/** A side that failed, with its first cause. */
export interface FailedSide {
  side: SweepSide;
  /** The names of the cases that it failed in. Empty if it was never timed. */
  where: readonly string[];
  failure: { cause: string; detail?: string; log?: string };
}

function isUnjudged(failure: EarlyFailure | Failure): boolean {
  return ("unfinished" in failure && failure.unfinished === true) || failure.cause === OTHER_UNIT;
}

/** A side whose process never ran, or whose figure is in another unit, has not failed. */
export function listFailures({ sides, cases }: Tuning): FailedSide[] {
  return sides.flatMap((side, i): FailedSide[] => {
    if (side.failure) return [{ side, where: [], failure: side.failure }];
    const failed = cases.flatMap(({ name, placings }) => {
      const placing = placings[i];
      return placing?.kind === "failed" && !isUnjudged(placing.failure) ? { name, failure: placing.failure } : [];
    });
    return failed.slice(0, 1).map(({ failure }) => ({ side, where: failed.map(({ name }) => name), failure }));
  });
}

/** Where no side got as far as a benchmark, there is no case, and the failures still have their rows. */
export function casesToList({ cases, sides }: Tuning): readonly TunedCase[] {
  if (cases.length > 0) return cases;
  const placings = sides.flatMap((side): Placing[] =>
    side.failure ? [{ kind: "failed", side, failure: side.failure }] : []
  );
  return [{ name: "", label: "", values: {}, unit: "", higherIsBetter: false, placings }];
}
