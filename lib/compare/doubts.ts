import { groupBy } from "../core/collections.ts";
import type { Observation, ResultSet } from "../core/result_set.ts";
import { listSome, plural, splitLines } from "../core/text.ts";
import { BEYOND_NOISE, leastP, loneAlpha } from "./evidence.ts";
import { pairRounds } from "./pairing.ts";
import type { CaseComparison, Settings } from "./types.ts";

/** A line of `specs.txt` on which two sets disagree. */
export interface SpecDifference {
  name: string;
  reference: string;
  candidate: string;
}

function specsOf(set: ResultSet): Map<string, string> {
  return new Map(
    splitLines(set.specs ?? "").flatMap((line) => {
      const colon = line.indexOf(":");
      const value = line.slice(colon + 1).trim();
      return colon > 0 && value !== "" && value !== "None" ? [[line.slice(0, colon).trim(), value]] : [];
    }),
  );
}

/** The machine facts that both sets state, and state differently. */
export function specDifferences(reference: ResultSet, candidate: ResultSet): SpecDifference[] {
  const others = specsOf(candidate);
  return [...specsOf(reference)].map(([name, value]) => ({
    name,
    reference: value,
    candidate: others.get(name) ?? value,
  }))
    .filter((difference) => difference.reference !== difference.candidate);
}

function placesOf(observations: readonly Observation[]): string {
  const known = observations.filter(({ host }) => host !== undefined);
  const places = known.map(({ host, device }) => device === undefined ? host : `${host} GPU ${device}`);
  return [...new Set(places)].sort().join(" and ");
}

function differentDevices(sets: readonly [ResultSet, ResultSet], judged: readonly CaseComparison[]): string[] {
  const found = new Set<string>();
  for (const { name, reference, candidate } of specDifferences(...sets)) {
    if (["hostname", "cpu info", "device"].includes(name)) found.add(`${reference} against ${candidate}`);
  }
  for (const { reference, candidate } of judged) {
    const here = placesOf(reference!.result.observations);
    const there = placesOf(candidate!.result.observations);
    if (here && there && here !== there) found.add(`${here} against ${there}`);
  }
  return [...found];
}

/** The cases with too few observations for the test to find them changed on their own. */
function beyondReach(judged: readonly CaseComparison[], settings: Settings): CaseComparison[] {
  const sizes = (
    { reference, candidate }: CaseComparison,
  ): [number, number] => [reference!.values.length, candidate!.values.length];
  const alike = groupBy(judged.filter(({ p }) => p !== undefined), (item) => String(sizes(item)));
  const alpha = loneAlpha(settings, judged.length);
  return [...alike.values()].filter(([item]) => leastP(settings.method, ...sizes(item!)) >= alpha).flat();
}

/** The reasons to doubt a comparison of these cases, as sentences. */
export function findDoubts(
  sets: readonly [ResultSet, ResultSet],
  cases: readonly CaseComparison[],
  settings: Settings,
): string[] {
  const doubts = [...new Set(sets.flatMap((set) => set.warnings ?? []))];
  const judged = cases.filter(({ speedup }) => speedup !== undefined);
  const share = (some: readonly unknown[]): string =>
    some.length === judged.length ? "" : ` in ${some.length} of ${plural(judged.length, "case")}`;

  const single = judged.filter(({ p }) => p === undefined);
  if (settings.by === "sample" && judged.length > 0) {
    doubts.push(
      "With one process a case, this test cannot tell a change from noise between processes, and often calls " +
        "unchanged code slower. Run both sides together with --rounds 10.",
    );
  } else if (single.length > 0) {
    const { factor, shortFactor, shortMs } = BEYOND_NOISE;
    const short = sets[0].unit === "ms" ? ` (${shortFactor} times under ${shortMs * 1000} µs)` : "";
    doubts.push(
      `A side has only one process${share(single)}, so noise between processes is unknown, and only a change of ` +
        `${factor} times or more${short} is called. Run both sides together with --rounds 10.`,
    );
  }
  const blind = beyondReach(judged, settings);
  if (blind.length > 0) {
    const [what, advice] = settings.by === "sample"
      ? ["samples", "Take more"]
      : ["processes", "Run more rounds, or leave out --method"];
    doubts.push(
      `With so few ${what}${
        share(blind)
      }, the ${settings.method} test cannot find a lone change significant, however large it is. ${advice}.`,
    );
  }
  const apart = judged.filter(({ reference, candidate }) =>
    pairRounds(reference!.result.observations, candidate!.result.observations).length === 0
  );
  if (settings.by === "process" && apart.length > 0) {
    doubts.push(
      `The sides were not interleaved${share(apart)}, as far as their files show, so drift in the machine can pass ` +
        "for a change.",
    );
  }
  const devices = differentDevices(sets, judged);
  if (devices.length > 0) {
    doubts.push(`The sides ran on different devices (${listSome(devices)}), so a change may be the machine's.`);
  }
  const dropped = cases.filter(({ verdict, reference }) => verdict === "skipped" && reference?.centre !== undefined);
  if (dropped.length > 0) {
    doubts.push(`${sets[1].label} skipped ${plural(dropped.length, "case")} that ran in ${sets[0].label}.`);
  }
  return doubts;
}
