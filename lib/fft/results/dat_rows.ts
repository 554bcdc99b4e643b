// The `.dat` files of a run directory, as a function of its journal and of the rows that were there before.
import { groupBy } from "../../core/collections.ts";
import { isRecord } from "../../core/json.ts";
import type { Measurement } from "../../core/measurement.ts";
import { joinSamples } from "../../core/samples.ts";
import type { Journal } from "../../results/journal/journal.ts";
import type { Dat, DatRow, Meta } from "./dat.ts";

/** By tag, which is the file's name without `.dat`. */
export type Dats = ReadonlyMap<string, Dat>;

/** All the samples of a case, in the order in which its processes finished. A round's last try replaces the others. */
function rowOf(ofCase: readonly Measurement[]): DatRow | undefined {
  const lastTries = new Map(ofCase.map((measurement) => [measurement.round, measurement]));
  const timed = ofCase.filter((one) => one.status === "ok" && lastTries.get(one.round) === one);
  const [first] = timed;
  return first && { token: first.name ?? first.case, timesMs: joinSamples(timed) };
}

/** A row for each case that has times, in the order of `ids`, or else of first appearance. */
export function rowsOf(measurements: readonly Measurement[], ids?: readonly string[]): DatRow[] {
  const byCase = groupBy(measurements, (measurement) => measurement.case);
  return (ids ?? [...byCase.keys()]).flatMap((id) => rowOf(byCase.get(id) ?? []) ?? []);
}

/** Whether `part` is the first times of `all`. A spreadsheet may have rounded the row. */
export function startsWith(all: readonly number[], part: readonly number[]): boolean {
  return part.every((time, i) => Math.abs(time - (all[i] ?? NaN)) <= 1e-5 * time);
}

export function metaInJournal({ runs }: Pick<Journal, "runs">, tag: string): Meta {
  const found = runs.map(({ extra }) => isRecord(extra) ? extra[tag] : undefined).findLast(isRecord) ?? {};
  return { title: tag, ...Object.fromEntries(Object.entries(found).map(([key, value]) => [key, String(value)])) };
}

function byTag(measurements: readonly Measurement[]): Map<string, Measurement[]> {
  return groupBy(measurements, ({ group = "" }) => group);
}

/** The files as they would be had no run been killed: with the rows that only the journal has in full. */
export function catchUp(dats: Dats, journal: Journal): Dats {
  const open = new Set(journal.runs.filter(({ ended }) => !ended).map(({ id }) => id));
  const pending = journal.measurements.filter(({ run, status }) => open.has(run) && status === "ok");
  const result = new Map(dats);
  for (const [tag, measurements] of byTag(pending)) {
    const dat = dats.get(tag) ?? { meta: metaInJournal(journal, tag), rows: [] };
    const rows = [...dat.rows];
    const places = new Map(rows.map(({ token }, place) => [token, place]));
    for (const row of rowsOf(measurements)) {
      const place = places.get(row.token) ?? rows.length;
      if (startsWith(row.timesMs, rows[place]?.timesMs ?? [])) rows[place] = row;
    }
    result.set(tag, { ...dat, rows });
  }
  return result;
}

/** Rows that stay in their files, and rows that are to be set aside. A file that loses none is the same object. */
export interface SortedRows {
  kept: Dats;
  aside: Dats;
}

/** Takes the rows of some tokens out of their tags' files. */
export function takeOut(dats: Dats, tokensByTag: ReadonlyMap<string, ReadonlySet<string>>): SortedRows {
  const kept = new Map(dats);
  const aside = new Map<string, Dat>();
  for (const [tag, tokens] of tokensByTag) {
    const { meta = {}, rows = [] } = dats.get(tag) ?? {};
    const leaving = rows.filter(({ token }) => tokens.has(token));
    if (leaving.length === 0) continue;
    kept.set(tag, { meta, rows: rows.filter(({ token }) => !tokens.has(token)) });
    aside.set(tag, { meta, rows: leaving });
  }
  return { kept, aside };
}

/** The tokens that some measurements or planned cases have under each tag. */
export function tokensByTag(items: readonly { group?: string; name?: string }[]): Map<string, Set<string>> {
  const tags = [...groupBy(items, ({ group = "" }) => group)];
  return new Map(tags.map(([tag, ofTag]) => [tag, new Set(ofTag.flatMap(({ name }) => name ?? []))]));
}

/** A new run sets aside the rows of the cases that it will time, under their planned token or their earlier one. */
export function sortForNewRun(
  dats: Dats,
  journal: Journal,
  planned: readonly { id: string; group: string; name: string }[],
): SortedRows {
  const ids = new Set(planned.map(({ id }) => id));
  const earlier = journal.measurements.filter((one) => one.status === "ok" && ids.has(one.case));
  return takeOut(catchUp(dats, journal), tokensByTag([...planned, ...earlier]));
}

/**
 * A resumed run writes its own rows again from the journal. It sets aside only those rows of its tokens that the journal
 * does not explain, such as ones that the original has appended since.
 */
export function sortForResumedRun(dats: Dats, journal: Journal): SortedRows {
  const id = journal.runs.at(-1)?.id;
  const own = journal.measurements.filter(({ run, status }) => run === id && status === "ok");
  const ownByTag = byTag(own);
  const ofOtherRuns = { ...journal, measurements: journal.measurements.filter(({ run }) => run !== id) };
  const { kept, aside: taken } = takeOut(catchUp(dats, ofOtherRuns), tokensByTag(own));
  const aside = new Map<string, Dat>();
  for (const [tag, { meta, rows }] of taken) {
    const made = groupBy(rowsOf(ownByTag.get(tag) ?? []), ({ token }) => token);
    const isExplained = ({ token, timesMs }: DatRow): boolean =>
      made.get(token)?.some((row) => startsWith(row.timesMs, timesMs)) ?? false;
    const strangers = rows.filter((row) => !isExplained(row));
    if (strangers.length > 0) aside.set(tag, { meta, rows: strangers });
  }
  return { kept, aside };
}
