import { groupBy } from "../core/collections.ts";
import { isRecord } from "../core/json.ts";
import type { Measurement } from "../core/measurement.ts";
import type { CaseResult, ResultSet } from "../core/result_set.ts";
import { plural } from "../core/text.ts";
import type { Dat, DatRow, Meta } from "./dat.ts";
import { type Journal, type ProcessJournal, toJournal } from "./journal.ts";
import { setsOfJournal } from "./journal_sets.ts";

/** What a run directory holds. The original writes no journal. */
export interface FftRunFiles {
  /** By tag, which is the file's name without `.dat`. */
  dats: ReadonlyMap<string, Dat>;
  journal: ProcessJournal;
  specs?: string;
}

/** All the samples of a case, in the order in which its processes finished. */
export function rowOf(measurements: readonly Measurement[]): DatRow | undefined {
  const finished = measurements.filter(({ status }) => status === "ok");
  const [first] = finished;
  return first && { token: first.name ?? first.case, timesMs: finished.flatMap(({ samples }) => samples) };
}

/** Whether `part` is the first times of `all`. A spreadsheet may have rounded the row. */
export function startsWith(all: readonly number[], part: readonly number[]): boolean {
  return part.length <= all.length && part.every((time, i) => Math.abs(time - all[i]!) <= 1e-5 * time);
}

function metaInJournal({ runs }: Pick<Journal, "runs">, tag: string): Meta {
  const found = runs.map(({ extra }) => isRecord(extra) ? extra[tag] : undefined).findLast(isRecord) ?? {};
  return { title: tag, ...Object.fromEntries(Object.entries(found).map(([key, value]) => [key, String(value)])) };
}

/** The files as they would be had no run been killed: with the rows that only the journal has in full. */
export function catchUp({ dats, journal }: { dats: FftRunFiles["dats"]; journal: Journal }): Map<string, Dat> {
  const open = new Set(journal.runs.filter(({ ended }) => !ended).map(({ id }) => id));
  const result = new Map(dats);
  const pending = journal.measurements.filter(({ run, status }) => open.has(run) && status === "ok");
  for (const [tag, measurements] of groupBy(pending, ({ group = "" }) => group)) {
    const dat = dats.get(tag) ?? { meta: metaInJournal(journal, tag), rows: [] };
    const rows = [...dat.rows];
    const indices = new Map(rows.map(({ token }, index) => [token, index]));
    for (const ofCase of groupBy(measurements, (measurement) => measurement.case).values()) {
      const row = rowOf(ofCase)!;
      const index = indices.get(row.token);
      if (index === undefined) rows.push(row);
      else if (startsWith(row.timesMs, rows[index]!.timesMs)) rows[index] = row;
    }
    result.set(tag, { ...dat, rows });
  }
  return result;
}

/** Joins the `.dat` files, which say what the results are, with the journal, which says which process gave which. */
export function toFftSet(files: FftRunFiles, source: string, label: string): ResultSet {
  const { runs, processes } = files.journal;
  const open = new Set(runs.filter(({ ended }) => !ended).map(({ id }) => id));
  const lagging = toJournal({ runs, processes: processes.filter(({ run }) => open.has(run)) });
  const dats = catchUp({ dats: files.dats, journal: lagging });
  const [stored] = runs.length > 0 ? setsOfJournal(files.journal, `${source}/journal.jsonl`, { labels: false }) : [];
  const cases: CaseResult[] = [];
  const groups = new Map<string, Meta>();
  const warnings = [
    ...stored?.warnings ?? [],
    ...[...dats.values()].flatMap((dat) => dat.warnings ?? []),
  ];
  const recorded = groupBy(stored?.cases ?? [], ({ group = "" }) => group);
  let repeated = 0;
  let edited = 0;
  let removed = 0;
  for (const tag of [...new Set([...dats.keys(), ...recorded.keys()])].sort()) {
    const { meta = metaInJournal(files.journal, tag), rows = [] } = dats.get(tag) ?? {};
    groups.set(tag, meta);
    const latest = new Map(rows.map((row) => [row.token, row.timesMs]));
    repeated += rows.length - latest.size;
    const known = new Map(recorded.get(tag)?.map((result) => [result.name, result]));
    for (const [name, samples] of latest) {
      const result = known.get(name);
      const all = result?.observations.flatMap((observation) => observation.samples) ?? [];
      const agrees = all.length === samples.length && startsWith(all, samples);
      if (result && !agrees) edited++;
      cases.push(result && agrees ? result : { name, group: tag, observations: [{ samples }], failures: [] });
      known.delete(name);
    }
    for (const result of known.values()) {
      if (result.observations.length === 0) cases.push(result);
      else removed++;
    }
  }
  if (repeated > 0) {
    warnings.push(
      `${source} repeats a token in ${plural(repeated, "row")}, from a second run or a bench that names two problems ` +
        "alike. Only the last row of each counts.",
    );
  }
  if (edited > 0) {
    warnings.push(
      `${source} has ${plural(edited, "row")} that its journal does not explain. Each counts as one process.`,
    );
  }
  if (removed > 0) {
    warnings.push(
      `The .dat files of ${source} lack ${plural(removed, "case")} of its journal. \`run --resume\` writes them again.`,
    );
  }
  return { ...stored, label, source, kind: "fft", unit: "ms", cases, groups, specs: files.specs, warnings };
}
