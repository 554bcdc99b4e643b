// Decides a race that no more rounds will come for: its rounds were fixed, or they ran out.
import { distinct } from "../core/collections.ts";
import type { ResultSet } from "../core/result_set.ts";
import { compareSets } from "./compare.ts";
import { DEFAULT_SIGNIFICANCE } from "./limits.ts";
import type { Lead, Race } from "./racing.ts";
import type { CaseComparison, CompareOptions } from "./types.ts";

export interface FinishOptions {
  /** Where the race stood. Absent where the rounds were fixed, so that every side ran in all of them. */
  race: Race | undefined;
  /** How many cases share the significance. */
  cases: number;
  compare: CompareOptions;
}

function compareCase(reference: ResultSet, candidate: ResultSet, options: CompareOptions): CaseComparison | undefined {
  return compareSets(reference, candidate, options).cases[0];
}

/** The best figure leads, and every other side that never failed is still in the running. */
function openRace(sets: readonly ResultSet[], compare: CompareOptions): Race {
  const alone = sets.map((set) => set.cases[0]?.failures.length === 0 ? compareCase(set, set, compare) : undefined);
  const figures = alone.map((item) => item?.candidate?.centre);
  const higherIsBetter = alone.find((item) => item?.speedup !== undefined)?.higherIsBetter ?? false;
  const timed = figures.flatMap((figure, side) => figure === undefined ? [] : { side, figure });
  timed.sort((a, b) => higherIsBetter ? b.figure - a.figure : a.figure - b.figure);
  const running = timed.map(({ side }) => side);
  return { running, winner: running[0], tied: [], leads: [], figures, higherIsBetter };
}

/** The data picked the leader, so any pair of any case could have been the one tested, and all share the significance. */
function sharedByPairs({ cases, compare }: FinishOptions, sides: number): CompareOptions {
  if (compare.correction === "none") return compare;
  const pairs = Math.max(1, cases * sides * (sides - 1) / 2);
  return { ...compare, significance: (compare.significance ?? DEFAULT_SIGNIFICANCE) / pairs };
}

function leadOf(side: number, judged: CaseComparison, { race }: FinishOptions): Lead {
  const { speedup = 1, low = 0, high = Infinity, noiseUnknown, candidate } = judged;
  // One more test after the stopping rule would be a second look at the same data, so it cannot say `same`.
  const isSame = judged.verdict === "same" && !race;
  // In a race, one process is too little to beat a side. With `--rounds 1` it must do.
  const isAhead = judged.verdict === "faster" && !(race && noiseUnknown);
  const verdict = isAhead ? "faster" : isSame ? "same" : "inconclusive";
  const interval = noiseUnknown ? { low: 0, high: Infinity } : { low, high };
  return { side, verdict, speedup, ...interval, rounds: candidate?.values.length ?? 0 };
}

/** Tests the leader against each side that is not yet beaten, in all their rounds. Each set holds the one case. */
export function finishRace(sets: readonly ResultSet[], options: FinishOptions): Race {
  const race = options.race ?? openRace(sets, options.compare);
  const { winner = -1, figures } = race;
  const leader = sets[winner];
  if (!leader) return race;
  const compare = sharedByPairs(options, figures.filter((figure) => figure !== undefined).length);
  const settled = race.leads.filter(({ side }) => !race.running.includes(side));
  const left = distinct([...race.running, ...race.tied]).filter((side) => !settled.some((lead) => lead.side === side));
  const tested = left.flatMap((side) => {
    const rival = side !== winner && figures[side] !== undefined && sets[side];
    const judged = rival && compareCase(rival, leader, compare);
    return judged ? { judged, lead: leadOf(side, judged, options) } : [];
  });
  const leads = [...settled, ...tested.map(({ lead }) => lead)].sort((a, b) => a.speedup - b.speedup);
  const open = tested.filter(({ lead }) => lead.verdict === "inconclusive");
  const limit = Math.max(...open.map(({ judged }) => judged.changeAtMost ?? Infinity));
  return {
    ...race,
    running: open.length > 0 ? [winner, ...open.map(({ lead }) => lead.side)] : [],
    tied: leads.filter(({ verdict }) => verdict !== "faster").map(({ side }) => side),
    leads,
    changeAtMost: Number.isFinite(limit) ? limit : undefined,
  };
}
