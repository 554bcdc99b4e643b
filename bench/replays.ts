// Runs that choose their own rounds, replayed in memory on measured or made-up noise.
import { type Race, raceCase } from "../lib/compare/racing.ts";
import { settleCase, type Settlement, stoppingRuleOf } from "../lib/compare/stopping.ts";
import { type CaseWin, tune } from "../lib/compare/tuning.ts";
import type { CompareOptions } from "../lib/compare/types.ts";
import { type Random, seededRandom, shuffled } from "../lib/core/random.ts";
import type { CaseResult, Observation, ResultSet } from "../lib/core/result_set.ts";
import { splitLines } from "../lib/core/text.ts";
import { median } from "../lib/stats/summary.ts";

export const MAX_ROUNDS = 100;

/** The times of one case's two processes in a round, with unchanged code. */
export type Draw = (round: number) => [number, number];
/** The cases of one run. */
export type Source = (random: Random) => Draw[];
/** The time of one process. */
export type MadeUpNoise = (random: Random, round: number) => number;

/** From fixtures/noise/many_cases: for each case, the medians of its processes under one way of timing. */
export function readProcesses(timing: "queued" | "launch" | "do_bench"): number[][] {
  const text = Deno.readTextFileSync(new URL("../fixtures/noise/many_cases/h200.tsv", import.meta.url));
  const rows = splitLines(text).map((line) => line.split("\t"));
  return rows.filter(([way]) => way === timing).map(([, , medians = ""]) => medians.split(" ").map(Number));
}

/** Deals neighbouring processes to the two sides at random, from a random start, going round where they run out. */
export function measuredSource(cases: readonly (readonly number[])[]): Source {
  return (random) => {
    const pairs = (cases[0]?.length ?? 0) >> 1;
    const start = Math.floor(random() * pairs);
    const flips = Array.from({ length: MAX_ROUNDS }, () => Math.floor(2 * random()));
    return cases.map((times) => (round) => {
      const first = 2 * ((start + round) % pairs) + (flips[round] ?? 0);
      return [times[first] ?? NaN, times[first ^ 1] ?? NaN];
    });
  };
}

export function madeUpSource(noise: MadeUpNoise, cases: number): Source {
  return (random) => Array.from({ length: cases }, () => (round) => [noise(random, round), noise(random, round)]);
}

function normal(random: Random): number {
  return Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}

export function jitter(random: Random, deviation: number): number {
  return Math.exp(deviation * normal(random));
}

/** Kinds of noise that break the assumptions of a t test, and one that does not. */
export const MADE_UP = {
  "normal, 1%": (random) => jitter(random, 0.01),
  "two levels, 10% apart": (random) => jitter(random, 0.003) * (random() < 0.5 ? 1.1 : 1),
  "a timer that ticks every 10%": (random) => Math.floor(10.5 * jitter(random, 0.01) + random()),
  "heavy tails": (random) => Math.exp(0.005 * normal(random) / Math.max(0.002, Math.abs(normal(random)))),
  "one process in 20 takes 3 times as long": (random) => jitter(random, 0.01) * (random() < 0.05 ? 3 : 1),
  "drift of 2% a round": (random, round) => jitter(random, 0.01) * 1.02 ** round,
} as const satisfies Record<string, MadeUpNoise>;

export interface Replay {
  /** By how much the new side's times are multiplied. */
  factor: number;
  options?: CompareOptions;
  /** The share of processes that give no figure. */
  missing?: number;
  maxRounds?: number;
}

function emptyCase(): CaseResult & { observations: Observation[] } {
  return { name: "case", observations: [], failures: [] };
}

/** One run. As a schedule does, it asks the rule after every round, and stops each case at its verdict. */
function replayRun(source: Source, seed: number, replay: Replay): Settlement[] {
  const { factor, options, missing = 0, maxRounds = MAX_ROUNDS } = replay;
  const random = seededRandom(seed);
  const draws = source(random);
  const context = { rule: stoppingRuleOf(options), comparisons: draws.length };
  return draws.map((draw) => {
    const reference = emptyCase();
    const candidate = emptyCase();
    for (let round = 0;; round++) {
      const [before, after] = draw(round);
      if (random() >= missing) reference.observations.push({ samples: [before], run: "replay", round });
      if (random() >= missing) candidate.observations.push({ samples: [after * factor], run: "replay", round });
      const settlement = settleCase(reference, candidate, context);
      if (settlement.verdict !== "inconclusive" || round + 1 === maxRounds) return settlement;
    }
  });
}

/** What many replays gave. */
export interface Rates {
  /** The share of runs with any case called slower. */
  alarms: number;
  /** The shares of cases. */
  slower: number;
  same: number;
  /** The share of cases whose last interval held the true speedup. */
  covered: number;
  /** The mean for a case. */
  rounds: number;
}

export function replayRates(source: Source, replays: number, replay: Replay): Rates {
  const runs = Array.from({ length: replays }, (_, seed) => replayRun(source, seed, replay));
  const cases = runs.flat();
  const shareOf = (holds: (item: Settlement) => boolean): number => cases.filter(holds).length / cases.length;
  return {
    alarms: runs.filter((run) => run.some(({ verdict }) => verdict === "slower")).length / replays,
    slower: shareOf(({ verdict }) => verdict === "slower"),
    same: shareOf(({ verdict }) => verdict === "same"),
    covered: shareOf(({ low, high }) => low <= 1 / replay.factor && 1 / replay.factor <= high),
    rounds: cases.reduce((total, { rounds }) => total + rounds, 0) / cases.length,
  };
}

/** Draws one of a case's measured processes, as a multiple of their median. */
export function measuredNoise(times: readonly number[]): MadeUpNoise {
  const usual = median(times);
  return (random) => (times[Math.floor(random() * times.length)] ?? NaN) / usual;
}

/** True times from 1 to 2 in even steps, in a random order. */
export function evenTimes(sides: number, random: Random): number[] {
  return shuffled(Array.from({ length: sides }, (_, i) => 1 + i / (sides - 1)), random);
}

/** How many rounds a replayed run may take: at most so many under the stopping rule, or a fixed number. */
export type RoundsLimit = { most: number; fixed?: undefined } | { fixed: number; most?: undefined };

/** Races sides with these true times, as a schedule does. The first side is the baseline. */
export function replayRace(
  times: readonly number[],
  noise: MadeUpNoise,
  random: Random,
  { most, fixed }: RoundsLimit = { most: MAX_ROUNDS },
): Race & { processes: number; results: CaseResult[] } {
  const results = times.map(emptyCase);
  const rule = stoppingRuleOf();
  let processes = 0;
  for (let round = 0;; round++) {
    const race = raceCase(results, { rule, cases: 1, rounds: round, baseline: 0 });
    const running = fixed === undefined ? race.running : [...times.keys()];
    if (running.length === 0 || round === (most ?? fixed)) return { ...race, processes, results };
    for (const side of running) {
      const time = (times[side] ?? NaN) * noise(random, round);
      results[side]?.observations.push({ samples: [time], run: "replay", round });
    }
    processes += running.length;
  }
}

export function replayedSet(label: string, cases: readonly CaseResult[], { fixed }: RoundsLimit): ResultSet {
  const rule = fixed === undefined ? stoppingRuleOf() : undefined;
  return { label, source: "replay", kind: "other", unit: "ms", rule, cases };
}

/** What a sweep's report says after such a race. Each side is named by its index. */
export function replaySweep(times: readonly number[], noise: MadeUpNoise, random: Random, limit: RoundsLimit): CaseWin {
  const { results } = replayRace(times, noise, random, limit);
  const sets = results.map((result, side) => replayedSet(String(side), [result], limit));
  const sides = sets.map(({ label }) => ({ name: label, values: {} }));
  const win = tune(sets, { sides, cases: [], compare: {} }).cases[0]?.win;
  if (!win) throw new RangeError("A replayed sweep has no winner");
  return win;
}
