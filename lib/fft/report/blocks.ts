import { groupBy } from "../../core/collections.ts";
import { product } from "../../core/numbers.ts";
import { formatMs, formatPercent } from "../../core/units.ts";
import { type Block, type Column, heading } from "../../report/blocks.ts";
import type { Chart } from "../../report/charts/chart.ts";
import { efficiencyChart, linesChart, type Placed } from "../../report/charts/lines.ts";
import { CASE_FIELD, entryTable, fieldsFor, tableBySet, VERDICT_FIELD } from "../../report/pairs/tables.ts";
import type { Entry, SubjectBlocks, TagFacts, TagTimes, Track } from "../../report/pairs/types.ts";
import { countDevices, type ParsedToken, parseToken } from "../token.ts";

interface Variable {
  title: string;
  of(token: ParsedToken): number;
  /** Points are joined by a line where this is the same. */
  family(token: ParsedToken, facts: TagFacts): string;
}

interface PlacedFft extends Placed {
  token: ParsedToken;
}

function devicesOf(token: ParsedToken): number {
  const { ranks, gpusPerRank } = countDevices(token);
  return ranks * gpusPerRank;
}

function kindOf({ length, precision, real, direction, inplace }: ParsedToken): string {
  return `${length.length} ${precision} ${real} ${direction} ${inplace}`;
}

const BY_SIZE: Variable = {
  title: "elements (lengths × batch)",
  of: ({ length, batch }) => product(length) * batch,
  family: kindOf,
};
const BY_LENGTH: Variable = { title: "length", of: ({ length }) => product(length), family: kindOf };
const BY_BATCH: Variable = {
  title: "batch",
  of: ({ batch }) => batch,
  family: (token) => `${kindOf(token)} ${token.length}`,
};
const BY_DEVICES: Variable = {
  title: "devices",
  of: devicesOf,
  // Weak scaling multiplies every length by the number of devices.
  family: (token, { scaling }) =>
    `${kindOf(token)} ${token.batch} ${token.length.map((n) => scaling === "weak" ? n / devicesOf(token) : n)}`,
};

function place(tracks: readonly Track[], variable: Variable, facts: TagFacts): PlacedFft[] | undefined {
  const placed: PlacedFft[] = [];
  for (const track of tracks) {
    const token = parseToken(track.entry.name);
    if (!token) return undefined;
    placed.push({ track, token, x: variable.of(token), family: variable.family(token, facts) });
  }
  return placed.every(({ x }) => x > 0) ? placed.sort((a, b) => a.x - b.x) : undefined;
}

function variablesOf({ ivariable, scaling }: TagFacts): Variable[] {
  if (ivariable === "batch") return [BY_BATCH];
  if (ivariable === "ndev" || (ivariable === undefined && scaling !== undefined)) return [BY_DEVICES];
  // Some suites hold the number of elements fixed, and trade length for batch.
  return ivariable === "placeness" ? [] : [BY_SIZE, BY_LENGTH];
}

/** The line chart that a tag's `# key: value` lines ask for, or none where bars suit it better. */
function lineFigure({ tracks, sets, facts }: TagTimes): Chart | undefined {
  if (facts.figtype === "bargraph") return undefined;
  for (const variable of variablesOf(facts)) {
    const placed = place(tracks, variable, facts);
    if (placed && placed[0]?.x !== placed.at(-1)?.x) return linesChart(placed, sets, variable.title);
  }
  return undefined;
}

/** Operations for each device, up to a constant: an FFT of N points takes N log N. */
function loadOf(token: ParsedToken): number {
  const points = product(token.length);
  return token.batch * points * Math.log2(Math.max(2, points)) / devicesOf(token);
}

/** The tracks of one problem, with efficiencies for figures. Each set starts from its fewest devices. */
function efficiencies(family: readonly PlacedFft[]): Placed[] {
  const rate = ({ track, token }: PlacedFft, index: number): number | undefined => {
    const value = track.bySet[index]?.value;
    return value && loadOf(token) / value;
  };
  return family.map((point) => {
    const bySet = point.track.bySet.map(({ entry }, index) => {
      const own = rate(point, index);
      const base = family.map((other) => rate(other, index)).find(Boolean);
      return { entry, value: own && base && own / base };
    });
    return { ...point, track: { ...point.track, bySet } };
  });
}

const MEANINGS = {
  strong: "Strong scaling: at 100%, twice the devices take half the time.",
  weak: "Weak scaling: the problem grows with the devices, and at 100% each device does as many operations " +
    "(N log N) a second as with the fewest.",
};

/** Efficiency against the number of devices, for a tag whose `scaling` is `strong` or `weak`. */
function scalingBlocks({ name, tracks, sets, facts }: TagTimes): Block[] {
  const { scaling } = facts;
  if (scaling !== "strong" && scaling !== "weak") return [];
  const placed = place(tracks, BY_DEVICES, facts);
  const families = [...groupBy(placed ?? [], ({ family }) => family).values()].filter((family) => family.length > 1);
  if (families.length === 0) return [];
  const timed = families.flat();
  const points = families.flatMap(efficiencies);
  const rows = points.map(({ track, x }, i) => ({
    id: track.entry.id,
    cells: [track.entry.label, String(x)],
    figures: track.bySet.map(({ value }, index) => {
      const timeMs = timed[i]?.track.bySet[index]?.value;
      return [value === undefined || timeMs === undefined ? "-" : `${formatPercent(value, 0)} at ${formatMs(timeMs)}`];
    }),
  }));
  const columns: Column[] = [{ title: "Case", wide: true }, { title: "Devices", align: "right" }];
  return [
    {
      kind: "chart",
      name: `${name}-efficiency`,
      caption: MEANINGS[scaling],
      chart: efficiencyChart(points, sets),
    },
    tableBySet(sets, { columns, rows }, (name) => [
      { title: name === undefined ? "Efficiency" : `Efficiency of ${name}`, align: "right", labelled: true },
    ]),
  ];
}

const BY_SAMPLE = "These verdicts are by sample, as the original rocfft-perf gives them. wavekit's compare is " +
  "stricter: it judges by process, and on the same folders it may call none of these changes.";

/** The whole tokens of the changed cases, since paper has no row to open. */
function changedTokens(ranked: readonly Entry[]): Block[] {
  const runs = fieldsFor(ranked).filter(({ title }) => title === "Run");
  const fields = [VERDICT_FIELD, { ...CASE_FIELD, title: "Token", text: ({ name }: Entry) => name }, ...runs];
  return ([["slower", "Regressed tokens"], ["faster", "Improved tokens"]] as const).flatMap(
    ([verdict, text]): Block[] => {
      const own = ranked.filter(({ judged }) => judged?.verdict === verdict);
      return own.length === 0 ? [] : [heading(text), entryTable(own, fields)];
    },
  );
}

export const fftBlocks: SubjectBlocks = {
  kind: "fft",
  heading: "rocFFT benchmarks",
  elementsOf(name) {
    const token = parseToken(name);
    return token && product(token.length) * token.batch;
  },
  caveats(comparisons) {
    const isBySample = comparisons.some(({ settings, overall }) => settings.by === "sample" && overall !== "empty");
    return isBySample ? [BY_SAMPLE] : [];
  },
  chart: lineFigure,
  afterChart: scalingBlocks,
  appendix: changedTokens,
};
