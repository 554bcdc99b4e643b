// How often bisect names the right commit, and at what cost. docs/benchmarks.md shows the result.
import type { Bisection } from "../lib/compare/bisect/types.ts";
import { type Random, seededRandom, shuffled } from "../lib/core/random.ts";
import { mean } from "../lib/stats/summary.ts";
import { namedBy, replayBisection, type Replayed } from "./bisect_replay.ts";
import { jitter, MADE_UP, type MadeUpNoise } from "./replays.ts";
import { conclude, type Figure } from "./support.ts";

const COMMITS = 64;
const UNBUILT = 3;
const SLOWDOWN = 1.05;
const TRIES = 1000;

/** The commits that do not build lie anywhere but at the ends, the culprit and its parent. */
async function tryOnce(noise: MadeUpNoise, seed: string): Promise<Replayed & { culprit: number }> {
  const random = seededRandom(seed);
  const culprit = 1 + Math.floor(random() * COMMITS);
  const indices = Array.from({ length: COMMITS + 1 }, (_, index) => index);
  const elsewhere = indices.filter((index) => ![0, culprit - 1, culprit, COMMITS].includes(index));
  const unbuilt = shuffled(elsewhere, random).slice(0, UNBUILT);
  const times = indices.map((index) => unbuilt.includes(index) ? undefined : index < culprit ? 1 : SLOWDOWN);
  return { ...await replayBisection({ times, noise }, random), culprit };
}

async function tryMany(name: string, noise: MadeUpNoise) {
  const tries: (Replayed & { culprit: number })[] = [];
  for (let i = 0; i < TRIES; i++) tries.push(await tryOnce(noise, `${name} ${i}`));
  const named = tries.filter(({ bisection }) => namedBy(bisection) !== undefined);
  const right = named.filter(({ bisection, culprit }) => namedBy(bisection) === culprit).length;
  return {
    right: 100 * right / TRIES,
    wrong: 100 * (named.length - right) / TRIES,
    builds: mean(tries.map(({ builds }) => builds)),
    processes: mean(tries.map(({ processes }) => processes)),
  };
}

/** How the search ends where no commit changes anything. */
async function unchangedFigure(deviation: number): Promise<Figure> {
  const history = {
    times: Array.from({ length: COMMITS + 1 }, () => 1),
    noise: (random: Random) => jitter(random, deviation),
  };
  const ends: Bisection[] = [];
  for (let i = 0; i < TRIES; i++) ends.push((await replayBisection(history, seededRandom(`unchanged ${i}`))).bisection);
  const percent = (holds: (end: Bisection) => boolean): number => 100 * ends.filter(holds).length / TRIES;
  return {
    name: `unchanged, ${100 * deviation}% noise: a wrong commit`,
    value: percent((end) => namedBy(end) !== undefined),
    unit: "%",
    atMost: 0.5,
    detail: `no answer in ${percent(({ kind }) => kind === "no-answer")}%`,
  };
}

const usual = await tryMany("target", (random) => jitter(random, 0.02));
const figures: Figure[] = [
  { name: "2% noise: the right commit", value: usual.right, unit: "%", atLeast: 98 },
  { name: "2% noise: a wrong commit", value: usual.wrong, unit: "%", atMost: 0.5 },
  { name: "2% noise: builds", value: usual.builds, unit: "", atMost: 11 },
  { name: "2% noise: processes", value: usual.processes, unit: "" },
];
const harder: Record<string, MadeUpNoise> = { "normal, 8%": (random) => jitter(random, 0.08), ...MADE_UP };
for (const [name, noise] of Object.entries(harder)) {
  const { right, wrong } = await tryMany(name, noise);
  figures.push({ name: `${name}: a wrong commit`, value: wrong, unit: "%", atMost: 0.5, detail: `right in ${right}%` });
}
conclude([...figures, await unchangedFigure(0.005), await unchangedFigure(0.02)]);
