import { distinct, groupBy } from "../../core/collections.ts";
import { UserError } from "../../core/errors.ts";
import { sum } from "../../core/numbers.ts";
import type { CaseResult, ResultSet } from "../../core/result_set.ts";
import { joinSamples } from "../../core/samples.ts";
import { plural } from "../../core/text.ts";
import { parseProcessLines, type ProcessJournal } from "../../results/journal/journal.ts";
import { setsOfJournal } from "../../results/journal/sets.ts";
import type { Folder, Subject } from "../../results/subject.ts";
import { UNSTATED_TIMING } from "../timing.ts";
import { type DatRow, type Meta, parseDat } from "./dat.ts";
import { catchUp, type Dats, metaInJournal, startsWith } from "./dat_rows.ts";

export const JOURNAL_FILE = "journal.jsonl";
export const SPECS_FILE = "specs.txt";

/** Describing every token takes time, which output that shows the tokens can save. */
export const UNLABELLED_FFTS: Subject = { name: "fft", tool: "rocfft_perf", keepsEarlierRuns: true };

/** What a run directory holds. The original writes no journal. */
export interface FftRunFiles {
  dats: Dats;
  journal: ProcessJournal;
  specs?: string;
}

/** How the `.dat` files differ from the journal. */
interface Mismatches {
  /** Rows whose token comes again in a later row. */
  repeated: number;
  /** Rows with other times than the journal has. */
  edited: number;
  /** Cases that the journal has times for, and the files no row. */
  removed: number;
}

function hasTimes({ observations }: CaseResult, timesMs: readonly number[]): boolean {
  const all = joinSamples(observations);
  return all.length === timesMs.length && startsWith(all, timesMs);
}

/** The cases of one tag. A row that the journal explains keeps its processes, and any other counts as one process. */
function joinTag(
  tag: string,
  rows: readonly DatRow[],
  recorded: readonly CaseResult[],
): Mismatches & { cases: CaseResult[] } {
  const latest = new Map(rows.map(({ token, timesMs }) => [token, timesMs]));
  const byName = new Map(recorded.map((result) => [result.name, result]));
  let edited = 0;
  const withRows = [...latest].map(([name, samples]): CaseResult => {
    const result = byName.get(name);
    if (result && hasTimes(result, samples)) return result;
    if (result) edited++;
    return { name, group: tag, observations: [{ samples }], failures: [] };
  });
  const withoutRows = [...byName.values()].filter(({ name }) => !latest.has(name));
  const neverTimed = withoutRows.filter(({ observations }) => observations.length === 0);
  const repeated = rows.length - latest.size;
  return { cases: [...withRows, ...neverTimed], repeated, edited, removed: withoutRows.length - neverTimed.length };
}

function warningsOf(ofTags: readonly Mismatches[], source: string): string[] {
  const total = (kind: keyof Mismatches): number => sum(ofTags.map((ofTag) => ofTag[kind]));
  const warnings: string[] = [];
  if (total("repeated") > 0) {
    warnings.push(
      `${source} repeats a token in ${plural(total("repeated"), "row")}, from a second run or a bench that names two ` +
        "problems alike. Only the last row of each counts.",
    );
  }
  if (total("edited") > 0) {
    const rows = plural(total("edited"), "row");
    warnings.push(`${source} has ${rows} that its journal does not explain. Each counts as one process.`);
  }
  if (total("removed") > 0) {
    const cases = plural(total("removed"), "case");
    warnings.push(`The .dat files of ${source} lack ${cases} of its journal. \`run --resume\` writes them again.`);
  }
  return warnings;
}

/** Joins the `.dat` files, which say what the results are, with the journal, which says which process gave which. */
export function toFftSet(files: FftRunFiles, source: string): ResultSet {
  const { runs } = files.journal;
  const dats = catchUp(files.dats, files.journal);
  const [stored] = runs.length > 0 ? setsOfJournal(files.journal, `${source}/${JOURNAL_FILE}`, [UNLABELLED_FFTS]) : [];
  const recorded = groupBy(stored?.cases ?? [], ({ group = "" }) => group);

  const tags = distinct([...dats.keys(), ...recorded.keys()]).sort();
  const metaOf = (tag: string): Meta => dats.get(tag)?.meta ?? metaInJournal(files.journal, tag);
  const groups = new Map(tags.map((tag) => [tag, metaOf(tag)]));
  const joined = tags.map((tag) => joinTag(tag, dats.get(tag)?.rows ?? [], recorded.get(tag) ?? []));
  const cases = joined.flatMap((ofTag) => ofTag.cases);
  const ofFiles = [...dats.values()].flatMap((dat) => dat.warnings ?? []);
  const warnings = [...stored?.warnings ?? [], ...ofFiles, ...warningsOf(joined, source)];
  const facts = { label: source, source, kind: UNLABELLED_FFTS.name, unit: "ms", timing: UNSTATED_TIMING };
  return { ...stored, ...facts, cases, groups, specs: files.specs, warnings };
}

/** The `.dat` files of a run directory by tag, sorted. */
export function readDats(folder: Folder): Dats {
  const names = folder.names.filter((name) => name.endsWith(".dat"));
  return new Map(names.map((name) => {
    return [name.slice(0, -".dat".length), parseDat(folder.text(name), `${folder.path}/${name}`)];
  }));
}

/** Reads a directory that `rocfft_perf run` or the original wrote. Its cases have no labels. */
export function readRun(folder: Folder): ResultSet {
  const { path, names } = folder;
  const dats = readDats(folder);
  const lines = names.includes(JOURNAL_FILE) ? folder.lines(JOURNAL_FILE) : [];
  const journal = parseProcessLines(lines, `${path}/${JOURNAL_FILE}`);
  const specs = names.includes(SPECS_FILE) ? folder.text(SPECS_FILE) : undefined;
  const set = toFftSet({ dats, journal, specs }, path);
  if (set.cases.length > 0) return set;
  throw new UserError(
    `${path} holds no results. Name a directory with .dat files, as rocfft_perf's \`run -o\` writes.`,
  );
}
