import type { Side } from "../../compare/types.ts";
import { describeCause } from "../../core/causes.ts";
import { groupBy } from "../../core/collections.ts";
import { type Observation, type ResultSet, scaleOf } from "../../core/result_set.ts";
import { median } from "../../stats/summary.ts";
import { describeChange, formatRatio } from "../wording.ts";
import type { Entry } from "./types.ts";

// What an opened case shows. browser/data.js describes the shape.

const TIME_UNITS = [[1e3, "s"], [1, "ms"], [1e-3, "µs"], [1e-6, "ns"]] as const;

/** One set's part in a case. */
interface Part {
  set: ResultSet;
  side: Side | undefined;
  verdict?: string;
}

function placeOf({ host, device, solver }: Observation): string {
  return [host, device !== undefined && `GPU ${device}`, solver].filter(Boolean).join(" ");
}

function verdictOf({ judged, note }: Entry): string | undefined {
  if (!judged) return note;
  const speedup = judged.speedup === undefined ? "" : `speedup ${formatRatio(judged.speedup)}`;
  return [describeChange(judged), speedup, note].filter(Boolean).join("; ");
}

/** The reference, then each candidate. `entries` are those of one case. */
function partsOf(entries: readonly Entry[]): Part[] {
  const references = entries.slice(0, 1).map(({ sets, sides }) => ({ set: sets[0], side: sides[0] }));
  const candidates = entries.flatMap((entry) => {
    const [, set] = entry.sets;
    return set ? [{ set, side: entry.sides[1], verdict: entries.length > 1 ? verdictOf(entry) : undefined }] : [];
  });
  return [...references, ...candidates];
}

/** `least` is the least figure of the case, of which about four digits are kept. */
function sideJson({ set, side, verdict }: Part, least: number): object {
  const { observations = [], failures = [] } = side?.result ?? {};
  const stored = scaleOf(side?.result, set).unit;
  const [size, unit] = stored === "ms" ? TIME_UNITS.find(([size]) => least >= size) ?? TIME_UNITS[3] : [1, stored];
  const digits = 10 ** Math.max(0, 3 - Math.floor(Math.log10(least / size)));
  const shown = (value: number): number => Math.round(value / size * digits) / digits;
  return {
    label: set.label,
    unit,
    verdict,
    rounds: observations.map((observation, i) => {
      const { round = i, samples } = observation;
      return [round + 1, placeOf(observation), shown(median(samples)), samples.map(shown)];
    }),
    failures: failures.map(({ round, status, cause, detail }) => [
      round === undefined ? null : round + 1,
      status,
      describeCause({ cause, detail }),
    ]),
  };
}

function caseJson(entries: readonly Entry[]): string {
  const parts = partsOf(entries);
  const least = Math.min(...parts.map(({ side }) => side?.centre ?? Infinity));
  return JSON.stringify(parts.map((part) => sideJson(part, least < Infinity ? least : 1)));
}

/** A JSON line for each case, by its id, gzipped and in base 64: with rounds the samples would be most of the page. */
export async function packSamples(entries: readonly Entry[]): Promise<string> {
  const cases = [...groupBy(entries, ({ caseId }) => caseId).values()];
  const lines = new Blob([cases.map(caseJson).join("\n")]);
  const bytes = new Uint8Array(
    await new Response(lines.stream().pipeThrough(new CompressionStream("gzip"))).arrayBuffer(),
  );
  const pieces: string[] = [];
  const step = 3 * 2 ** 12;
  for (let at = 0; at < bytes.length; at += step) {
    pieces.push(btoa(String.fromCharCode(...bytes.subarray(at, at + step))));
  }
  return pieces.join("");
}
