// How often `trend` is wrong on 50 nights of three processes and 24 cases. docs/trend.md shows the result.
import { LEAST_SETS } from "../lib/compare/trend/holdups.ts";
import { seededRandom } from "../lib/core/random.ts";
import { readProcesses } from "./replays.ts";
import { conclude, type Figure } from "./support.ts";
import { changesInDealt, foundAt, NIGHTS, PROCESSES_A_NIGHT, trendOfDealt } from "./trend/nights.ts";

const HISTORIES = 1000;
const STEP = 1.05;
const DRIFT = 1.005;
const FEWEST_DRIFTING = 10;
const medians = readProcesses("queued");

function percentOfHistories(holds: (seed: number) => boolean): number {
  return 100 * Array.from({ length: HISTORIES }, (_, seed) => holds(seed)).filter(Boolean).length / HISTORIES;
}

/** A whole number from `least` to `most`, which depends only on `seed`. */
function drawn(seed: string, least: number, most: number): number {
  return least + Math.floor(seededRandom(seed)() * (most - least + 1));
}

function figuresOf(inOrder: boolean): Figure[] {
  const changesWhenSlowed = (seed: number, start: number, end: number): ReturnType<typeof changesInDealt> => {
    const slowedCase = seed % medians.length;
    const factor = (index: number, night: number): number =>
      index === slowedCase && night >= start && night < end ? STEP : 1;
    return changesInDealt(medians, { seed, inOrder, factor });
  };
  const falseChanges = percentOfHistories((seed) => changesWhenSlowed(seed, 0, 0).length > 0);
  const steps = percentOfHistories((seed) => {
    const start = drawn(`step ${seed}`, 2, NIGHTS - 2);
    return foundAt(changesWhenSlowed(seed, start, NIGHTS), seed % medians.length, [start]);
  });
  const stepsAndBack = percentOfHistories((seed) => {
    const start = drawn(`up ${seed}`, 2, NIGHTS - 17);
    const end = start + drawn(`back ${seed}`, 3, 15);
    return foundAt(changesWhenSlowed(seed, start, end), seed % medians.length, [start, end]);
  });
  const drifts = percentOfHistories((seed) => {
    const factor = (index: number, night: number): number => index === seed % medians.length ? DRIFT ** night : 1;
    const nights = drawn(`drift ${seed}`, FEWEST_DRIFTING, NIGHTS);
    return trendOfDealt(medians, { seed, inOrder, factor, nights }).overall === "slower";
  });
  const order = inOrder ? "real order" : "shuffled";
  return [
    { name: `${order}: histories with a false change`, value: falseChanges, unit: "%", atMost: 5 },
    { name: `${order}: 5% steps of one case found within a night`, value: steps, unit: "%", atLeast: 95 },
    { name: `${order}: such steps and their end 3 to 15 nights later`, value: stepsAndBack, unit: "%", atLeast: 95 },
    {
      name: `${order}: drifts of 0.5% a night that exit 1 on a night from the 10th`,
      value: drifts,
      unit: "%",
      atLeast: 95,
    },
  ];
}

/** How often unchanged code does not pass, on a night from the fourth on. Each way of timing has its own noise. */
function redFigure(timing: "queued" | "launch" | "do_bench", inOrder: boolean): Figure {
  const recorded = readProcesses(timing);
  const most = Math.min(NIGHTS, Math.floor((recorded[0]?.length ?? 0) / PROCESSES_A_NIGHT));
  const value = percentOfHistories((seed) => {
    const nights = drawn(`night ${seed}`, LEAST_SETS, most);
    return trendOfDealt(recorded, { seed, inOrder, factor: () => 1, nights }).overall !== "steady";
  });
  const name = `${inOrder ? "real order" : "shuffled"}, ${timing}: a status other than 0 with 4 to ${most} nights`;
  return { name, value, unit: "%", atMost: timing === "queued" ? 3 : undefined };
}

conclude([true, false].flatMap((inOrder) => [
  ...figuresOf(inOrder),
  ...(["queued", "launch", "do_bench"] as const).map((timing) => redFigure(timing, inOrder)),
]));
