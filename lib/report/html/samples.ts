import type { Side } from "../../compare/types.ts";
import type { Observation } from "../../core/result_set.ts";
import { median } from "../../stats/summary.ts";
import type { Entry } from "../document/types.ts";
import { remarkOf } from "../wording.ts";

const TIME_UNITS = [[1e3, "s"], [1, "ms"], [1e-3, "µs"], [1e-6, "ns"]] as const;

function placeOf({ host, device, solver }: Observation): string {
  return [host, device !== undefined && `GPU ${device}`, solver].filter(Boolean).join(" ");
}

/** What an opened case shows. page_script.js describes the shape. */
function detailOf({ sets, sides, judged }: Entry): object {
  const least = Math.min(...sides.map((side) => side?.centre ?? Infinity));
  const centre = least < Infinity ? least : 1;
  const [size, unit] = sets[0]!.unit === "ms"
    ? TIME_UNITS.find(([size]) => centre >= size) ?? TIME_UNITS[3]
    : [1, sets[0]!.unit];
  const digits = 10 ** Math.max(0, 3 - Math.floor(Math.log10(centre / size)));
  const shown = (value: number): number => Math.round(value / size * digits) / digits;
  const roundsOf = (side: Side | undefined): unknown[] =>
    (side?.result.observations ?? []).map((observation, i) => {
      const { round = i, samples } = observation;
      return [round + 1, placeOf(observation), shown(median(samples)), samples.map(shown)];
    });
  const advice = judged && remarkOf({ ...judged, note: undefined });
  return { unit, advice, sides: sides.map((side, i) => ({ label: sets[i]!.label, rounds: roundsOf(side) })) };
}

/** Every entry's samples as JSON lines, gzipped and in base 64: with rounds they would be most of the page. */
export async function packSamples(entries: readonly Entry[]): Promise<string> {
  const lines = new Blob(entries.map((entry) => JSON.stringify(detailOf(entry)) + "\n"));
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
