// The `.dat` files of a run directory, as a function of its journal and of the rows that were there before.
import { groupBy } from "../../core/collections.ts";
import { isRecord } from "../../core/json.ts";
import type { ProcessRecord, Result } from "../../core/process_record.ts";
import { joinSamples } from "../../core/samples.ts";
import type { ProcessJournal } from "../../results/journal/journal.ts";
import { standingResults } from "../../results/journal/standing.ts";
import type { Dat, DatRow, Meta } from "./dat.ts";

/** By tag, which is the file's name without `.dat`. */
export type Dats = ReadonlyMap<string, Dat>;

/** The results that stand and have times. */
export function timedResults(processes: readonly ProcessRecord[]): Result[] {
  return standingResults(processes).filter(({ status }) => status === "ok");
}

/** A row for each case, in the order of `ids`, or else of first appearance. It joins the samples of all its processes. */
export function rowsOf(timed: readonly Result[], ids?: readonly string[]): DatRow[] {
  const byCase = groupBy(timed, (result) => result.case);
  return (ids ?? [...byCase.keys()]).flatMap((id) => {
    const ofCase = byCase.get(id);
    return ofCase ? { token: ofCase[0].name ?? id, timesMs: joinSamples(ofCase) } : [];
  });
}

/** Whether `part` is the first times of `all`. A spreadsheet may have rounded the row. */
export function startsWith(all: readonly number[], part: readonly number[]): boolean {
  return part.every((time, i) => Math.abs(time - (all[i] ?? NaN)) <= 1e-5 * time);
}

export function metaInJournal({ runs }: ProcessJournal, tag: string): Meta {
  const found = runs.map(({ extra }) => isRecord(extra) ? extra[tag] : undefined).findLast(isRecord) ?? {};
  return { title: tag, ...Object.fromEntries(Object.entries(found).map(([key, value]) => [key, String(value)])) };
}

export function byTag(results: readonly Result[]): Map<string, Result[]> {
  return groupBy(results, ({ group = "" }) => group);
}

/** The files as they would be had no run been killed: with the rows that only the journal has in full. */
export function catchUp(dats: Dats, journal: ProcessJournal): Dats {
  const open = new Set(journal.runs.filter(({ ended }) => !ended).map(({ id }) => id));
  const pending = timedResults(journal.processes.filter(({ run }) => open.has(run)));
  const result = new Map(dats);
  for (const [tag, timed] of byTag(pending)) {
    const dat = dats.get(tag) ?? { meta: metaInJournal(journal, tag), rows: [] };
    const rows = [...dat.rows];
    const places = new Map(rows.map(({ token }, place) => [token, place]));
    for (const row of rowsOf(timed)) {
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

/** The tokens that some results or planned cases have under each tag. */
export function tokensByTag(items: readonly { group?: string; name?: string }[]): Map<string, Set<string>> {
  const tags = [...groupBy(items, ({ group = "" }) => group)];
  return new Map(tags.map(([tag, ofTag]) => [tag, new Set(ofTag.flatMap(({ name }) => name ?? []))]));
}

/** A new run sets aside the rows of the cases that it will time, under their planned token or their earlier one. */
export function sortForNewRun(
  dats: Dats,
  journal: ProcessJournal,
  planned: readonly { id: string; group: string; name: string }[],
): SortedRows {
  const ids = new Set(planned.map(({ id }) => id));
  const earlier = timedResults(journal.processes).filter((result) => ids.has(result.case));
  return takeOut(catchUp(dats, journal), tokensByTag([...planned, ...earlier]));
}

/**
 * A resumed run writes its own rows again from the journal. It sets aside only those rows of its tokens that the journal
 * does not explain, such as ones that the original has appended since.
 */
export function sortForResumedRun(dats: Dats, journal: ProcessJournal): SortedRows {
  const id = journal.runs.at(-1)?.id;
  const own = timedResults(journal.processes.filter(({ run }) => run === id));
  const ownByTag = byTag(own);
  const ofOtherRuns = { ...journal, processes: journal.processes.filter(({ run }) => run !== id) };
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
