// A bisection of a made-up history, replayed in memory with the search and the rules of the script.
import { bisect } from "../lib/compare/bisect/search.ts";
import type { Bisection, SearchSpace, Timed, Timing } from "../lib/compare/bisect/types.ts";
import { stoppingRuleOf } from "../lib/compare/stopping.ts";
import type { Random } from "../lib/core/random.ts";
import type { ResultSet } from "../lib/core/result_set.ts";
import { RUN_DEFAULTS } from "../lib/experiment/run_settings.ts";
import type { MadeUpNoise } from "./replays.ts";

/** A history without merges. Its commits are named by their index. */
export interface MadeUpHistory {
  /** Each commit's true time, or `undefined` if it does not build. The first is GOOD, and the last is BAD. */
  times: readonly (number | undefined)[];
  noise: MadeUpNoise;
  /** Changes the true time in one timing, as a disturbance would. */
  distort?(timing: Timing, commit: number): number;
}

export interface Replayed {
  bisection: Bisection;
  /** Those that failed included. */
  builds: number;
  processes: number;
}

export async function replayBisection({ times, noise, distort }: MadeUpHistory, random: Random): Promise<Replayed> {
  const commits = times.map((_, index) => String(index));
  const built = new Set<string>();
  let processes = 0;

  // A timing that chooses its rounds gets all that it may have. Its rule reads them only up to the first verdict.
  function setOf(timing: Timing, commit: string): ResultSet {
    const time = (times[Number(commit)] ?? NaN) * (distort?.(timing, Number(commit)) ?? 1);
    const observations = Array.from(
      { length: timing.rounds ?? RUN_DEFAULTS.maxRounds },
      (_, round) => ({ samples: [time * noise(random, round)], run: "replay", round }),
    );
    const rule = timing.rounds === undefined ? stoppingRuleOf() : undefined;
    return {
      label: commit,
      source: commit,
      kind: "other",
      unit: "ms",
      rule,
      cases: [{ name: "case", observations, failures: [] }],
    };
  }

  function time(timing: Timing): Timed {
    for (const commit of timing.commits) {
      built.add(commit);
      if (times[Number(commit)] === undefined) return { kind: "broken", commit, detail: "does not build" };
    }
    processes += (timing.rounds ?? 0) * timing.commits.length;
    return { kind: "timed", sets: timing.commits.map((commit) => setOf(timing, commit)) };
  }

  const space: SearchSpace = {
    line: () => Promise.resolve(commits),
    branches: () => Promise.resolve([]),
    span: (from, to) => Promise.resolve(commits.slice(Number(from) + 1, Number(to) + 1)),
    time: (timing) => Promise.resolve(time(timing)),
    onSought: ({ lead }) => processes += 2 * (lead.rounds ?? 0),
    onStep: (step) => processes += "rounds" in step ? 3 * step.rounds : 0,
  };
  const range = { good: "0", bad: String(times.length - 1) };
  const bisection = await bisect(range, space, { compare: {}, maxRounds: RUN_DEFAULTS.maxRounds });
  return { bisection, builds: built.size, processes };
}

/** The commit that a search named, if it named one. */
export function namedBy(bisection: Bisection): number | undefined {
  return bisection.kind === "searched" && bisection.answer.kind === "found"
    ? Number(bisection.answer.commit)
    : undefined;
}
