// Whether racing names the right winner, and how many processes it saves. docs/method.md shows the result.
import { seededRandom } from "../lib/core/random.ts";
import { geometricMean, mean } from "../lib/stats/summary.ts";
import {
  evenTimes,
  MADE_UP,
  type MadeUpNoise,
  measuredNoise,
  readProcesses,
  replayRace,
  replaySweep,
  type RoundsLimit,
} from "./replays.ts";
import { conclude, type Figure } from "./support.ts";

const REPLAYS = 1000;
const EVEN_ROUNDS = 10;

/** `each` sweeps are replayed on the noise of each of the 24 recorded problems. */
function figuresOf(sides: number, { each, mostShare }: { each: number; mostShare: number }): Figure[] {
  const sweeps = readProcesses("queued").flatMap((processes, problem) =>
    Array.from({ length: each }, (_, sweep) => {
      const random = seededRandom(`${problem} ${sweep}`);
      const times = evenTimes(sides, random);
      const race = replayRace(times, measuredNoise(processes), random);
      const winner = race.winner ?? NaN;
      return { truth: times[winner] ?? NaN, figure: race.figures[winner] ?? NaN, processes: race.processes };
    })
  );
  const right = sweeps.filter(({ truth }) => truth <= 1.02).length / sweeps.length;
  const share = mean(sweeps.map(({ processes }) => processes)) / (sides * EVEN_ROUNDS);
  const flattery = 1 - geometricMean(sweeps.map(({ figure, truth }) => figure / truth));
  return [
    { name: `${sides} sides: the winner is within 2% of the best`, value: 100 * right, unit: "%", atLeast: 95 },
    {
      name: `${sides} sides: processes, of ${EVEN_ROUNDS} even rounds`,
      value: 100 * share,
      unit: "%",
      atMost: mostShare,
    },
    { name: `${sides} sides: the winner's figure flatters it by`, value: 100 * flattery, unit: "%" },
  ];
}

/** How often one of four equal sides is named the sole winner, at the worst of these limits on the rounds. */
function soleWinners(name: string, noise: MadeUpNoise): Figure {
  const limits: RoundsLimit[] = [2, 3, 4, 6].flatMap((rounds) => [{ most: rounds }, { fixed: rounds }]);
  const shares = [...limits, { most: 12 }].map((limit) => {
    const wins = Array.from(
      { length: REPLAYS },
      (_, seed) => replaySweep([1, 1, 1, 1], noise, seededRandom(seed), limit),
    );
    return wins.filter(({ tied }) => tied.length === 0).length / REPLAYS;
  });
  return { name: `4 equal sides, ${name}: a sole winner`, value: 100 * Math.max(...shares), unit: "%", atMost: 5 };
}

conclude([
  ...figuresOf(48, { each: 42, mostShare: 40 }),
  ...figuresOf(500, { each: 4, mostShare: 33.3 }),
  ...Object.entries(MADE_UP).map(([name, noise]) => soleWinners(name, noise)),
  soleWinners("within 10% either way", (random) => 0.9 + 0.2 * random()),
]);
