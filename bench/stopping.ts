// How often `--rounds auto` is wrong, and how many rounds it takes. docs/method.md shows the result.
import { MADE_UP, madeUpSource, measuredSource, readProcesses, replayRates, type Source } from "./replays.ts";
import { conclude, type Figure } from "./support.ts";

const REPLAYS = 1000;
/** For rates of cases, of which each replay gives many. */
const FEWER_REPLAYS = 200;
const CASES = 24;

type Target = Pick<Figure, "atLeast" | "atMost">;

function percent(name: string, share: number, target?: Target): Figure {
  return { name, value: 100 * share, unit: "%", ...target };
}

function figuresOf(
  name: string,
  source: Source,
  targets: Partial<Record<"alarms" | "caught" | "rounds", Target>>,
): Figure[] {
  const unchanged = replayRates(source, REPLAYS, { factor: 1 });
  const slower = replayRates(source, targets.caught ? REPLAYS : FEWER_REPLAYS, { factor: 1.03 });
  const doubled = replayRates(source, FEWER_REPLAYS, { factor: 2 });
  return [
    percent(`${name}: false alarms`, unchanged.alarms, targets.alarms ?? { atMost: 2.5 }),
    percent(`${name}: called the same`, unchanged.same),
    { name: `${name}: rounds a case`, value: unchanged.rounds, unit: "rounds", ...targets.rounds },
    percent(`${name}: intervals that hold the truth`, Math.min(unchanged.covered, slower.covered), { atLeast: 95 }),
    percent(`${name}: 3% slowdowns caught`, slower.slower, targets.caught),
    percent(`${name}: 3% slowdowns called the same`, slower.same, { atMost: 2.5 }),
    { name: `${name}: rounds to catch twice the time`, value: doubled.rounds, unit: "rounds" },
  ];
}

const queued = measuredSource(readProcesses("queued"));
const twoLevels = MADE_UP["two levels, 10% apart"];
const belowThreshold = replayRates(queued, FEWER_REPLAYS, { factor: 1.04, options: { threshold: 0.05 } });
const gappy = replayRates(queued, REPLAYS, { factor: 1, missing: 0.1 });
const manyCases = replayRates(madeUpSource(twoLevels, 200), REPLAYS, { factor: 1, maxRounds: 12 });
conclude([
  ...figuresOf("queued", queued, { alarms: { atMost: 1 }, caught: { atLeast: 99 }, rounds: { atMost: 14 } }),
  percent("queued, a tenth of the processes missing: false alarms", gappy.alarms, { atMost: 1 }),
  percent("queued, --threshold 5%: 4% slowdowns called", belowThreshold.slower, { atMost: 2.5 }),
  ...figuresOf("do_bench", measuredSource(readProcesses("do_bench")), {}),
  ...figuresOf("launch", measuredSource(readProcesses("launch")), {}),
  ...Object.entries(MADE_UP).flatMap(([name, noise]) => figuresOf(name, madeUpSource(noise, CASES), {})),
  ...figuresOf("two levels, one case alone", madeUpSource(twoLevels, 1), {}),
  percent("two levels, 200 cases, 12 rounds at most: false alarms", manyCases.alarms, { atMost: 2.5 }),
]);
