// How often the exit status is wrong, at every limit on the rounds. docs/method.md shows the result.
import { compareSets } from "../lib/compare/compare.ts";
import { seededRandom } from "../lib/core/random.ts";
import { judgePairs } from "../lib/experiment/judge_pairs.ts";
import { interruptedSets, limitedSets, replayTimes } from "./gate_replays.ts";
import { MADE_UP, madeUpSource, measuredSource, readProcesses, type RoundsLimit, type Source } from "./replays.ts";
import { conclude, type Figure } from "./support.ts";

const REPLAYS = Number(Deno.args[0] ?? 1000);
const CASES = 24;
const SEEDS = Array.from({ length: REPLAYS }, (_, seed) => seed);
const AUTO: RoundsLimit = { most: 100 };
const TEN: RoundsLimit = { fixed: 10 };
const SHORT: RoundsLimit[] = [2, 3, 4, 5, 6, 8].flatMap((rounds) => [{ fixed: rounds }, { most: rounds }]);
const LIMITS: RoundsLimit[] = [{ fixed: 1 }, { most: 1 }, ...SHORT, TEN, AUTO];

function nameOf({ fixed, most }: RoundsLimit): string {
  return fixed === undefined ? `--max-rounds ${most}` : `--rounds ${fixed}`;
}

function percent(name: string, count: number, more: Partial<Figure>): Figure {
  return { name, value: 100 * count / REPLAYS, unit: "%", ...more };
}

function unchangedFigures(name: string, source: Source, isRecorded: boolean): Figure[] {
  const counts = LIMITS.map((limit) => ({ limit, slower: 0, red: 0 }));
  for (const seed of SEEDS) {
    const times = replayTimes(source, seed);
    for (const count of counts) {
      const { overall } = compareSets(...limitedSets(times, count.limit));
      if (overall === "slower") count.slower++;
      if (overall === "slower" || overall === "no-answer") count.red++;
    }
  }
  const worstOf = (what: string, some: typeof counts): Figure[] =>
    some.toSorted((a, b) => b.slower - a.slower).slice(0, 1)
      .map(({ limit, slower }) =>
        percent(`${name}: false alarms, ${what}`, slower, { atMost: 5, detail: nameOf(limit) })
      );
  return [
    ...worstOf("1 round", counts.slice(0, 2)),
    ...worstOf("2 rounds or more", counts.slice(2)),
    ...counts.slice(-2).map(({ limit, red }) =>
      percent(`${name}: status not 0, ${nameOf(limit)}`, red, isRecorded ? { atMost: 3 } : {})
    ),
  ];
}

/** One case takes 1.5 times as long. */
function slowerFigures(source: Source): Figure[] {
  let limited = 0;
  let interrupted = 0;
  for (const seed of SEEDS) {
    const times = replayTimes(source, seed, (index) => index === seed % CASES ? 1.5 : 1);
    if (LIMITS.some((limit) => judgePairs(limitedSets(times, limit), { compare: {} }).status === 0)) limited++;
    const processes = 1 + Math.floor(20 * seededRandom(`stop ${seed}`)());
    const stopped = [AUTO, TEN].map((limit) => judgePairs(interruptedSets(times, limit, processes), { compare: {} }));
    if (stopped.some(({ status, refusal }) => status === 0 && !refusal)) interrupted++;
  }
  return [
    percent("queued, one case 1.5 times as slow: status 0 at some limit", limited, { atMost: 0 }),
    percent("the same, interrupted at a random process: status 0", interrupted, { atMost: 0 }),
  ];
}

const RECORDED = ["queued", "launch", "do_bench"] as const;

conclude([
  ...RECORDED.flatMap((timing) => unchangedFigures(timing, measuredSource(readProcesses(timing)), true)),
  ...Object.entries(MADE_UP).flatMap(([name, noise]) => unchangedFigures(name, madeUpSource(noise, CASES), false)),
  ...slowerFigures(measuredSource(readProcesses("queued"))),
]);
