// Whether racing names the right winner, and how many processes it saves. docs/method.md shows the result.
import { seededRandom } from "../lib/core/random.ts";
import { geometricMean, mean } from "../lib/stats/summary.ts";
import { evenTimes, measuredNoise, readProcesses, replayRace } from "./replays.ts";
import { conclude, type Figure } from "./support.ts";

const SWEEPS_FOR_EACH_NOISE = 20;
const EVEN_ROUNDS = 10;

function figuresOf(sides: number, mostShare: number): Figure[] {
  const sweeps = readProcesses("queued").flatMap((processes, problem) =>
    Array.from({ length: SWEEPS_FOR_EACH_NOISE }, (_, sweep) => {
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

conclude([...figuresOf(48, 50), ...figuresOf(500, 33.3)]);
