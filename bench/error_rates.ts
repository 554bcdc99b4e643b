// How often the test of fixed rounds is wrong, on the real GPU noise in fixtures/noise and on made-up noise.
// docs/method.md shows the result.
import { conclude, type Figure } from "./support.ts";
import { compareDealt, falseAlarms, type Noise, parseNoise, slowerRates, type Trial } from "./noise_trials.ts";
import { MADE_UP } from "./replays.ts";

const DEALINGS = 1000;

function figuresOf(gpu: string, noise: Noise): Figure[] {
  const figures: Figure[] = [];
  const add = (name: string, share: number, target: Partial<Figure> = {}): void => {
    figures.push({ name: `${gpu}, ${name}`, value: 100 * share, unit: "%", ...target });
  };
  const rates = (factor: number, trial: Omit<Trial, "factor">): ReturnType<typeof slowerRates> =>
    slowerRates(noise, DEALINGS, { ...trial, factor: () => factor });

  add(
    "1 round, by sample: false alarms",
    rates(1, { rounds: 1, interleaved: true, options: { by: "sample" } }).comparisons,
  );
  for (const [rounds, interleaved] of [[1, true], [3, true], [5, true], [10, true], [10, false]] as const) {
    const trial = { rounds, interleaved };
    const name = `${rounds} rounds${interleaved ? "" : ", unpaired"}`;
    add(`${name}: false alarms`, rates(1, trial).comparisons, { atMost: 3 });
    add(`${name}: 3% slowdowns caught`, rates(1.03, trial).cases, rounds === 10 ? { atLeast: 55 } : {});
    add(`${name}: 10% slowdowns caught`, rates(1.1, trial).cases);
    const lone = Array.from({ length: DEALINGS }, (_, seed) => {
      const slowed = seed % noise.size;
      return compareDealt(noise, seed, { ...trial, factor: (problem) => problem === slowed ? 1.03 : 1 }).cases[slowed]!;
    });
    add(`${name}: a lone 3% slowdown caught`, lone.filter(({ verdict }) => verdict === "slower").length / DEALINGS);
    add(`${name}: that slowdown called the same`, lone.filter(({ verdict }) => verdict === "same").length / DEALINGS);
  }
  return figures;
}

/** Sides of unequal sizes. `gate.ts` has those of one size. */
function madeUpFigures(): Figure[] {
  const sizes = [[10, 2], [2, 10]] as const;
  return Object.entries(MADE_UP).flatMap(([name, noise]) =>
    sizes.map((processes) => ({
      name: `${name}, ${processes.join(" against ")} processes: false alarms`,
      value: 100 * falseAlarms(noise, { processes, cases: 24, trials: DEALINGS }),
      unit: "%",
      atMost: 5,
    }))
  );
}

const folder = new URL("../fixtures/noise/", import.meta.url);
const tables = [...Deno.readDirSync(folder)].map(({ name }) => name).filter((name) => name.endsWith(".tsv")).sort();
const measured = tables.flatMap((name) =>
  figuresOf(name.replace(".tsv", ""), parseNoise(Deno.readTextFileSync(new URL(name, folder))))
);
conclude([...measured, ...madeUpFigures()]);
