import { basename, dirname, resolve } from "node:path";
import { withPrefix } from "../core/case_keys.ts";
import { UserError } from "../core/errors.ts";
import type { ResultSet } from "../core/result_set.ts";
import { type ParseOptions, parseSets, requireCases } from "../results/detect.ts";
import { looksLikeJournal } from "../results/journal/lines.ts";
import { setsOfJournalLines } from "../results/journal/sets.ts";
import { asRound, mergeRounds } from "../results/rounds.ts";
import type { Subject } from "../results/subject.ts";
import { inputName, readBytes, statOf } from "../system/files.ts";
import { readUnpackedText } from "../system/gzip.ts";
import { readJournalLines, readLineBlocks, readText } from "../system/text_files.ts";
import { isFolder, openFolder, plotFilesIn, readerOf, type Source } from "./result_files.ts";
import { readTraceFile } from "./trace_files.ts";

export interface SourceOptions extends Omit<ParseOptions, "readNamedFile"> {
  subjects: readonly Subject[];
  /** The i-th part of this source ran side by side with the i-th part of the others. */
  paired?: boolean;
}

/** nvbench names its samples from the folder of its JSON, or in old versions from where it ran. */
function readBeside(file: string, named: string): Uint8Array | undefined {
  const folder = dirname(file);
  const places = [resolve(folder, named), resolve(folder, basename(dirname(named)), basename(named)), named];
  const path = places.find((place) => statOf(place)?.isFile);
  return path === undefined ? undefined : readBytes(path);
}

/** Only a real file can be opened twice, once to look at its first line. */
function isJournalFile(path: string): boolean {
  if (path === "-" || !statOf(path)?.isFile) return false;
  const [start = ""] = readLineBlocks(path);
  return looksLikeJournal(start);
}

/** A run on Slurm has no machine in its journal. Its nodes describe themselves in a file beside it. */
function withNodeSpecs(sets: ResultSet[], journal: string): ResultSet[] {
  const path = journal.replace(/journal\.jsonl$/, "specs.txt");
  if (path === journal || sets.some(({ specs }) => specs !== undefined) || !statOf(path)?.isFile) return sets;
  const specs = readText(path);
  return sets.map((set) => ({ ...set, specs }));
}

async function readFile(path: string, options: SourceOptions): Promise<ResultSet[]> {
  // A journal can be far larger than the sets that it gives.
  if (isJournalFile(path)) {
    return withNodeSpecs(requireCases(setsOfJournalLines(readJournalLines(path), path, options.subjects), path), path);
  }
  const trace = await readTraceFile(path, options);
  if (trace) return requireCases([trace], path);
  return await parseSets(await readUnpackedText(path), inputName(path), options.subjects, {
    ...options,
    readNamedFile: (named) => readBeside(path, named),
  });
}

/** The files of Triton's plots are one process. Only a file's name says which plot it holds. */
async function readPlots(folder: string, options: SourceOptions): Promise<ResultSet[]> {
  const plots: ResultSet[] = [];
  for (const path of plotFilesIn(folder)) {
    for (const set of await readFile(path, options)) {
      const cases = set.cases.map((item) => withPrefix(item, basename(path, ".csv")));
      plots.push({ ...set, cases });
    }
  }
  const cases = plots.flatMap((plot) => plot.cases);
  const warnings = plots.flatMap((plot) => plot.warnings ?? []);
  return plots.slice(0, 1).map((first) => ({ ...first, source: folder, cases, warnings }));
}

async function readPart(path: string, options: SourceOptions): Promise<ResultSet[]> {
  if (!isFolder(path)) return await readFile(path, options);
  const reader = readerOf(path, options.subjects);
  return reader ? [reader.read(openFolder(path))] : await readPlots(path, options);
}

/** One set, or one for each side of a journal. */
export async function readSource({ argument, parts }: Source, options: SourceOptions): Promise<ResultSet[]> {
  const read: ResultSet[][] = [];
  for (const [round, path] of parts.entries()) {
    const sets = await readPart(path, options);
    read.push(options.paired ? sets.map((set) => asRound(set, round)) : sets);
  }
  const [first = []] = read;
  const sidesOf = (sets: readonly ResultSet[]): string =>
    sets.length > 1 ? sets.map(({ label }) => label).join(", ") : "";
  const odd = read.findIndex((sets) => sidesOf(sets) !== sidesOf(first));
  if (odd >= 0) {
    throw new UserError(
      `${parts[0]} and ${parts[odd]} hold different sides, so they cannot be rounds. Name one of them.`,
    );
  }
  return first.map(({ label }, side) => ({
    ...mergeRounds(read.flatMap((sets) => sets[side] ?? []), argument),
    label: first.length > 1 ? label : inputName(argument),
  }));
}
