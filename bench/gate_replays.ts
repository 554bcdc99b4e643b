// Whole comparisons of replayed runs that end at a limit on their rounds, or are interrupted.
import { settleRounds, stoppingRuleOf } from "../lib/compare/stopping.ts";
import type { ProcessRecord } from "../lib/core/process_record.ts";
import { seededRandom } from "../lib/core/random.ts";
import type { ResultSet } from "../lib/core/result_set.ts";
import type { Rounds } from "../lib/core/stopping_rule.ts";
import { setsOfJournal } from "../lib/results/journal/sets.ts";
import { MAX_ROUNDS, replayedSet, type RoundsLimit, type Source } from "./replays.ts";

const SIDES = ["reference", "candidate"] as const;
const RUN = "replay";

/** Every round that a case could get, and how many the stopping rule takes. */
export interface CaseTimes {
  reference: readonly number[];
  candidate: readonly number[];
  needed: number;
}

/** `factorOf` says by how much the new side's times of a case are multiplied. */
export function replayTimes(source: Source, seed: number, factorOf = (_: number): number => 1): CaseTimes[] {
  const draws = source(seededRandom(seed));
  const context = { rule: stoppingRuleOf(), comparisons: draws.length };
  const positions = Array.from({ length: MAX_ROUNDS }, (_, round) => ({ round }));
  return draws.map((draw, index) => {
    const pairs = positions.map(({ round }) => draw(round));
    const reference = pairs.map(([time]) => time);
    const candidate = pairs.map(([, time]) => time * factorOf(index));
    return { reference, candidate, needed: settleRounds({ reference, candidate, positions }, context).rounds };
  });
}

/** The sets of a run that ends at this limit. Its program times every case while any is open, as most do. */
export function limitedSets(cases: readonly CaseTimes[], limit: RoundsLimit): [ResultSet, ResultSet] {
  const rounds = limit.fixed ?? Math.min(limit.most, Math.max(...cases.map(({ needed }) => needed)));
  function setOf(side: typeof SIDES[number]): ResultSet {
    const results = cases.map((times, index) => ({
      name: String(index),
      observations: times[side].slice(0, rounds).map((time, round) => ({ samples: [time], run: RUN, round })),
      failures: [],
    }));
    return replayedSet(side, results, limit);
  }
  return [setOf("reference"), setOf("candidate")];
}

/** The sets that `compare` reads from the journal of a run that was killed after so many processes. */
export function interruptedSets(cases: readonly CaseTimes[], limit: RoundsLimit, processes: number): ResultSet[] {
  const rounds: Rounds = limit.fixed === undefined
    ? { kind: "auto", stopping: stoppingRuleOf(), comparisons: cases.length, maxRounds: limit.most }
    : { kind: "fixed", count: limit.fixed };
  const header = { id: RUN, tool: "versus", startedAt: "", sides: SIDES, planned: 0, unit: "ms", settings: {}, rounds };
  const records = Array.from({ length: processes }, (_, place): ProcessRecord => {
    const round = place >> 1;
    const side = SIDES[place % 2] ?? "reference";
    const results = cases.map((times, index) => ({
      case: String(index),
      name: String(index),
      side,
      status: "ok" as const,
      samples: times[side].slice(round, round + 1),
    }));
    return { run: RUN, work: "all", unlisted: true, sides: [side], round, host: "", startedAt: "", wallMs: 0, results };
  });
  return setsOfJournal({ runs: [{ ...header, ended: false }], processes: records }, "journal.jsonl");
}
