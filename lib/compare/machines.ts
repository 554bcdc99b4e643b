// How the machines of two sides differ.
import { distinct } from "../core/collections.ts";
import type { Observation, ResultSet } from "../core/result_set.ts";
import { splitLines } from "../core/text.ts";
import type { MeasuredCase, Sets } from "./types.ts";

/** The lines of `specs.txt` that name the hardware. The others, such as a driver, may be what is compared. */
const HARDWARE_SPECS = ["cpu info", "device"];
/** More such lines, from other programs' files. Their values mean nothing without their names. */
const SIZE_SPECS = ["cpus", "cpu caches", "gpus"];
/** One processor's clock varies with its load, so only a ratio above this suggests another machine. */
const CLOCK_RATIO = 1.5;
/** What `specs.txt` has in place of a fact. */
const NO_FACT = /^(unknown|no rocm-smi|rocm info not available)$/;
const PCI_ADDRESS = /[\da-f]{2}:[\da-f]{2}\.\d$/i;

/** A line of `specs.txt` on which two sets disagree. */
export interface SpecDifference {
  name: string;
  reference: string;
  candidate: string;
}

/** The facts that a set states of its machine, by name. */
function specsOf(set: ResultSet): Map<string, string> {
  return new Map(
    splitLines(set.specs ?? "").flatMap((line) => {
      const colon = line.indexOf(":");
      const value = line.slice(colon + 1).trim();
      return colon > 0 && value !== "" && value !== "None" ? [[line.slice(0, colon).trim(), value]] : [];
    }),
  );
}

/** Those of them that could be found out. */
export function knownSpecsOf(set: ResultSet): Map<string, string> {
  return new Map([...specsOf(set)].filter(([, value]) => !NO_FACT.test(value)));
}

/** The machine facts that both sets state, and state differently. */
export function specDifferences(reference: ResultSet, candidate: ResultSet): SpecDifference[] {
  const others = specsOf(candidate);
  return [...specsOf(reference)]
    .map(([name, value]) => ({ name, reference: value, candidate: others.get(name) ?? value }))
    .filter((difference) => difference.reference !== difference.candidate);
}

/** A UUID names a GPU anywhere, and a PCI address within its host. A mask can give any GPU any `device` number. */
function placeOf({ host, device, gpu }: Observation, byGpu: boolean): string | undefined {
  if (byGpu) return host !== undefined && PCI_ADDRESS.test(gpu ?? "") ? `${host} ${gpu}` : gpu;
  return host === undefined || device === undefined ? host : `${host} GPU ${device}`;
}

function placesOf(observations: readonly Observation[], byGpu: boolean): string {
  return distinct(observations.map((observation) => placeOf(observation, byGpu))).sort().join(" and ");
}

function isSamePlace(a: Observation, b: Observation | undefined): boolean {
  return a.host === b?.host && a.device === b?.device && a.gpu === b?.gpu;
}

function isOtherClock({ name, reference, candidate }: SpecDifference): boolean {
  const ratio = parseFloat(reference) / parseFloat(candidate);
  return name === "cpu clock" && Math.max(ratio, 1 / ratio) > CLOCK_RATIO;
}

/** Each way in which the sides' machines are of different kinds, as "this against that". */
export function differentHardware(sets: Sets): string[] {
  return specDifferences(...sets).flatMap(({ name, reference, candidate }) => {
    if (HARDWARE_SPECS.includes(name)) return `${reference} against ${candidate}`;
    return SIZE_SPECS.includes(name) ? `${name}: ${reference} against ${candidate}` : [];
  });
}

/** Each way in which the sides' machines differ, be they of one kind or not. */
export function differentDevices(sets: Sets, cases: readonly MeasuredCase[]): string[] {
  const found = new Set<string>();
  for (const difference of specDifferences(...sets)) {
    const { name, reference, candidate } = difference;
    if (name === "hostname") found.add(`${reference} against ${candidate}`);
    if (isOtherClock(difference)) found.add(`${name}: ${reference} against ${candidate}`);
  }
  for (const difference of differentHardware(sets)) found.add(difference);
  for (const { reference, candidate } of cases) {
    const a = reference.result.observations;
    const b = candidate.result.observations;
    if (a.length === b.length && a.every((observation, i) => isSamePlace(observation, b[i]))) continue;
    const byGpu = [...a, ...b].every(({ gpu }) => gpu !== undefined);
    const here = placesOf(a, byGpu);
    const there = placesOf(b, byGpu);
    if (here && there && here !== there) found.add(`${here} against ${there}`);
  }
  return [...found];
}
