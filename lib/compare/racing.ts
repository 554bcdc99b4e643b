// Finds the best of many sides for one case. A few rounds select a leader. Then a final of fresh rounds, under the
// stopping rule, measures it against its rivals, so that luck in the selection does not flatter it.
import { distinct, zip } from "../core/collections.ts";
import type { CaseResult } from "../core/result_set.ts";
import type { StoppingRule } from "../core/stopping_rule.ts";
import { trimmedMean } from "../stats/shift.ts";
import { geometricMean } from "../stats/summary.ts";
import { withOwnThreshold } from "./case_rules.ts";
import { TRIM } from "./limits.ts";
import { blurOf, exactFigure } from "./precision.ts";
import { FEWEST_PROCESSES, fieldAfter, type SideCosts } from "./selection.ts";
import { isAsFineAsPrinted, seriesOf, type Settlement, settleRounds } from "./stopping.ts";

/** The selection ends once the leader is alone, but takes at least and at most this many rounds. */
const SELECTION_ROUNDS = { least: FEWEST_PROCESSES, most: 6 } as const;

/** What a race needs to know beside the results. Sides are named by their index. */
export interface RaceContext {
  rule: StoppingRule;
  /** How many cases share the rule's significance. */
  cases: number;
  /** How many rounds are complete for this case. Results of later rounds are ignored. */
  rounds: number;
  /** The sets' direction. A case's own comes first. */
  higherIsBetter?: boolean;
  /** A side that is measured against the winner however far behind it is. */
  baseline?: number;
}

/** The winner against one other side, in fresh rounds. A speedup above 1 means that the winner is ahead. */
export interface Lead extends Pick<Settlement, "verdict" | "rounds" | "speedup" | "low" | "high"> {
  side: number;
}

/** Where one case's race stands. */
export interface Race {
  /** The sides to run in the next round. Empty once the race is over. */
  running: readonly number[];
  /** The best side so far. Absent while no side has a figure and no failure. */
  winner?: number;
  /** The sides that the winner has not been shown to beat, best first. */
  tied: readonly number[];
  /** Over the closest rivals and the baseline, the smallest first. Empty until the final has had a round. */
  leads: readonly Lead[];
  /** For each side, in the case's unit. A finalist's is of fresh rounds. A side that failed has none. */
  figures: readonly (number | undefined)[];
  higherIsBetter: boolean;
  /** Once no more rounds will come: the most by which the sides still running can differ, where that is known. */
  changeAtMost?: number;
}

/** One side's results, as the race reads them. */
interface Racer extends SideCosts {
  /** The round of its first failure, or infinity. From then on it cannot win. */
  failedIn: number;
  blur: number;
}

interface Final {
  leader: Racer;
  rivals: readonly Racer[];
  /** How many rivals it began with. They share the significance, and one that joins later gets as much as each. */
  size: number;
  /** Its first round. */
  from: number;
}

/** A lead, with the round that settled it, or infinity. */
interface Duel {
  rival: Racer;
  lead: Lead;
  settledIn: number;
}

/** How a race stands, before its figures are added. `final` is absent during the selection. */
type Progress = Omit<Race, "figures" | "higherIsBetter"> & { final?: Final };

function racerOf(result: CaseResult, side: number, { rule, rounds, higherIsBetter }: RaceContext): Racer {
  const { positions, values } = seriesOf(result, rule);
  const costs = new Map<number, number>();
  values.forEach((value, i) => {
    const round = positions[i]?.round ?? i;
    if (round < rounds) costs.set(round, higherIsBetter ? -Math.log(value) : Math.log(value));
  });
  const failedIn = Math.min(...result.failures.map(({ round = -1 }) => round < rounds ? round : Infinity));
  return { side, costs, failedIn, blur: blurOf(result) };
}

/** Those that had not failed before a round. */
function soundAt(racers: readonly Racer[], round: number): Racer[] {
  return racers.filter(({ failedIn }) => failedIn >= round);
}

function sidesOf(racers: readonly Racer[]): number[] {
  return racers.map(({ side }) => side);
}

function duelOf(rival: Racer, { leader, size, from }: Final, { rule, cases }: RaceContext): Duel {
  const rounds = [...leader.costs.keys()].filter((round) => round >= from && rival.costs.has(round));
  rounds.sort((a, b) => a - b);
  const timesOf = ({ costs }: Racer): number[] => rounds.map((round) => Math.exp(costs.get(round) ?? NaN));
  const positions = rounds.map((round) => ({ round }));
  const paired = { reference: timesOf(rival), candidate: timesOf(leader), positions };
  const context = { rule, comparisons: cases * size, blur: leader.blur + rival.blur };
  const found = settleRounds(paired, context);
  // Figures that are printed too coarsely to part the two leave them tied.
  const isTied = found.verdict === "inconclusive" && isAsFineAsPrinted(paired, context);
  const settlement: Settlement = isTied ? { ...found, verdict: "same" } : found;
  const settledIn = settlement.verdict === "inconclusive" ? Infinity : rounds[settlement.rounds - 1] ?? Infinity;
  const rounding = Math.exp(context.blur);
  const lead = { ...settlement, low: settlement.low / rounding, high: settlement.high * rounding, side: rival.side };
  return { rival, lead, settledIn };
}

/** The duel in which a rival first proved better than the leader, while neither had failed. */
function upsetOf(duels: readonly Duel[], leader: Racer): Duel | undefined {
  const lost = duels.filter(({ rival, lead, settledIn }) =>
    lead.verdict === "slower" && settledIn < Math.min(leader.failedIn, rival.failedIn)
  );
  return lost.sort((a, b) => a.settledIn - b.settledIn || a.lead.speedup - b.lead.speedup)[0];
}

/** The final that follows an upset. It leaves out the rivals that the old leader had beaten. */
function finalAfter(upset: Duel, duels: readonly Duel[], old: Final, { baseline }: RaceContext): Final {
  const from = upset.settledIn + 1;
  const isBeaten = ({ lead, settledIn }: Duel): boolean => lead.verdict === "faster" && settledIn < from;
  const kept = duels.filter((duel) => duel !== upset && (!isBeaten(duel) || duel.rival.side === baseline));
  const rivals = soundAt([old.leader, ...kept.map(({ rival }) => rival)], from);
  return { leader: upset.rival, rivals, size: rivals.length, from };
}

/** Follows the selection from the point at which `from` rounds were complete. */
function select(racers: readonly Racer[], from: number, context: RaceContext): Progress {
  const { rounds, rule, baseline } = context;
  const sound = soundAt(racers, from);
  const { order, contenders } = fieldAfter(sound, from, rule);
  const [winner, next] = order;
  const isAlone = contenders.length <= 1 && from >= SELECTION_ROUNDS.least;
  if (isAlone || from >= SELECTION_ROUNDS.most) {
    const finalists = distinct([...contenders, next, baseline]);
    const [leader, ...rivals] = finalists.flatMap((side) => order.includes(side) ? racers[side] ?? [] : []);
    if (!leader) return { running: [], tied: [], leads: [] };
    return runFinal(racers, { leader, rivals, size: rivals.length, from }, context);
  }
  if (from < rounds) return select(racers, from + 1, context);
  const untimed = sidesOf(sound).filter((side) => !order.includes(side));
  return { running: distinct([...contenders, next, ...untimed]), winner, tied: contenders.slice(1), leads: [] };
}

/** The sides outside a final that its leader, with its first `rounds` rounds, no longer leaves plainly behind. */
function challengersOf(racers: readonly Racer[], final: Final, rounds: number, { rule }: RaceContext): Racer[] {
  const { leader, rivals } = final;
  const { contenders } = fieldAfter(soundAt(racers, rounds), rounds, {
    threshold: rule.threshold,
    leader: leader.side,
  });
  return contenders.flatMap((side) => racers[side] ?? []).filter((racer) =>
    racer !== leader && !rivals.includes(racer)
  );
}

/** Follows a final. A rival that proves better leads a new one, and a leader that fails sends the race back a stage. */
function runFinal(racers: readonly Racer[], final: Final, context: RaceContext): Progress {
  const { leader, rivals } = final;
  const duels = rivals.map((rival) => duelOf(rival, final, context));
  const upset = upsetOf(duels, leader);
  if (upset) return runFinal(racers, finalAfter(upset, duels, final, context), context);
  const end = Math.max(final.from, ...duels.map(({ rival, settledIn }) => Math.min(settledIn, rival.failedIn) + 1));
  const challengers = challengersOf(racers, final, Math.min(end, context.rounds), context);
  // Luck in the selection may have put out sides that the leader's fresh rounds do not beat.
  const goesOn = challengers.length > 0 && end <= Math.min(context.rounds, leader.failedIn);
  if (goesOn) return runFinal(racers, { ...final, rivals: [...rivals, ...challengers] }, context);
  if (leader.failedIn < Infinity) return select(racers, leader.failedIn + 1, context);
  const leads = duels.filter(({ rival }) => rival.failedIn === Infinity).map(({ lead }) => lead);
  leads.sort((a, b) => a.speedup - b.speedup);
  const open = leads.filter(({ verdict }) => verdict === "inconclusive").map(({ side }) => side);
  return {
    running: open.length > 0 ? [leader.side, ...open] : [],
    winner: leader.side,
    tied: [...leads.filter(({ verdict }) => verdict !== "faster").map(({ side }) => side), ...sidesOf(challengers)],
    leads: leads.filter(({ rounds }) => rounds > 0),
    final,
  };
}

function figureOf(racer: Racer, final: Final | undefined, higherIsBetter: boolean): number | undefined {
  const { costs, failedIn } = racer;
  if (failedIn < Infinity || costs.size === 0) return undefined;
  const fresh = [...costs].filter(([round]) => round >= (final?.from ?? 0)).map(([, cost]) => cost);
  const cost = trimmedMean(fresh.length > 0 ? fresh : [...costs.values()], TRIM);
  return Math.exp(higherIsBetter ? -cost : cost);
}

/**
 * Says which sides of one case run in the next round, and which is the best so far. `sides` holds the case's results
 * on every side of one run. It keeps no state, so a resumed run decides as the first would have.
 */
export function raceCase(sides: readonly CaseResult[], shared: RaceContext): Race {
  const context = { ...shared, rule: withOwnThreshold(shared.rule, sides.find(({ rule }) => rule)) };
  const own = sides.find(({ higherIsBetter }) => higherIsBetter !== undefined)?.higherIsBetter;
  const higherIsBetter = own ?? context.higherIsBetter ?? false;
  const racers = sides.map((result, side) => racerOf(result, side, { ...context, higherIsBetter }));
  const { running, winner, tied, leads, final } = select(racers, 0, context);
  const figures = zip(racers, sides).map(([racer, result]) => {
    const figure = figureOf(racer, final, higherIsBetter);
    return figure === undefined ? figure : exactFigure(result) ?? figure;
  });
  return { running: [...running].sort((a, b) => a - b), winner, tied, leads, figures, higherIsBetter };
}

/** The one side that does best over all cases. */
export interface BestOverall {
  side: number;
  /** For each race: how many times as long as the winner it takes. Absent for a race without a winner. */
  costs: readonly (number | undefined)[];
}

/** NaN for a side without a figure. No side counts as better than the winner, whose figure is the surest. */
function costIn({ figures, winner, higherIsBetter }: Race, side: number): number | undefined {
  if (winner === undefined) return undefined;
  const ratio = (figures[side] === 0 ? 1 : figures[side] ?? NaN) / (figures[winner] === 0 ? 1 : figures[winner] ?? NaN);
  return Math.max(1, higherIsBetter ? 1 / ratio : ratio);
}

/** The side with the least geometric mean cost, among those with a figure in every race that has a winner. */
export function bestOverall(races: readonly Race[]): BestOverall | undefined {
  const all = (races[0]?.figures ?? []).map((_, side) => {
    const costs = races.map((race) => costIn(race, side));
    const known = costs.filter((cost) => cost !== undefined);
    return { side, costs, mean: known.length > 0 ? geometricMean(known) : NaN };
  });
  const [best] = all.filter(({ mean }) => !Number.isNaN(mean)).sort((a, b) => a.mean - b.mean);
  return best && { side: best.side, costs: best.costs };
}
