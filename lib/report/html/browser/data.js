// What page.ts and samples.ts put into the page.
import { byId } from "./dom.js";

/**
 * A row is one case of one comparison. The rows of one case share their `caseId`. `run` names the candidate where there
 * are several, and `scale` numbers the unit where there are several. `whole` is the name in full, where the
 * cell has less. The first search adds `searchText`. A page without the table of cases has only `rows`, with their names.
 * @typedef {{ id: number, caseId: number, name: string, group?: string, run?: string, scale?: number, tone?: string,
 *   note?: string, whole?: string, cells: string[], keys: (number | null)[], searchText?: string }} Row
 * @typedef {{ title: string, class: string, inUnit?: boolean }} Column
 * @typedef {{ wide: object, narrow?: object }} Options a chart, with another layout for narrow screens if it has one
 * @typedef {[round: number, place: string, median: number, samples: number[]]} Round
 * @typedef {[round: number | null, status: string, cause: string]} FailedRound
 * @typedef {{ label: string, unit: string, verdict?: string, rounds: Round[], failures: FailedRound[] }} Side
 */

/**
 * @type {{ columns: Column[], rows: Row[], sections: number[][], charts: Options[], tones: Record<string, string>,
 *   palette: Record<string, [light: string, dark: string]>,
 *   setStyles: { symbol: string, itemStyle: object, marker: string }[] }}
 */
export const data = JSON.parse(byId("data").textContent);
const ranks = new Map(data.rows.map((row, rank) => [row.id, rank]));

/** A row's place among all, worst first. @param {number} id */
export function rankOf(id) {
  return ranks.get(id) ?? 0;
}

/** @param {number} id */
export function rowOf(id) {
  return data.rows[rankOf(id)];
}

async function unpackSamples() {
  const text = atob(byId("samples").textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return (await new Response(stream).text()).split("\n");
}

/** @type {Promise<string[]> | undefined} */
let unpacked;

/** The reference, then every candidate. @param {Row} row @returns {Promise<Side[]>} */
export async function sidesOf({ caseId }) {
  unpacked ??= unpackSamples();
  return JSON.parse((await unpacked)[caseId]);
}
