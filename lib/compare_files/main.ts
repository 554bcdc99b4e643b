import { isLoneCommand } from "../compare/pairing.ts";
import { UserError } from "../core/errors.ts";
import type { ResultSet } from "../core/result_set.ts";
import { plural } from "../core/text.ts";
import { type Gate, judgePairs } from "../experiment/judge_pairs.ts";
import { publish } from "../experiment/publish.ts";
import { checkReports, type ReportPaths } from "../experiment/report_files.ts";
import { findSource, type Source } from "../experiment/result_files.ts";
import { readSource } from "../experiment/result_sources.ts";
import { labelSets } from "../experiment/selection.ts";
import { explainSets } from "../kernels/explain.ts";
import type { ReadOptions } from "../results/formats/reader.ts";
import { SUBJECT_BLOCKS } from "../subjects/blocks.ts";
import { SUBJECTS } from "../subjects/readers.ts";
import { typable } from "../system/invocation.ts";
import { note } from "../system/terminal.ts";

export interface CompareSettings {
  /** What names each set. */
  paths: readonly string[];
  read: ReadOptions;
  /** The i-th files of the sets ran side by side, as one round. */
  paired: boolean;
  labels: readonly string[];
  gate: Gate;
  reports: ReportPaths;
}

/** Other programs' results get more rounds from more files, and wavekit's own from the script that ran them. */
function adviseMoreRounds(sets: readonly ResultSet[]): string {
  if (sets.every(({ format }) => format === undefined)) {
    return "Run both sides in one command with --rounds auto, or raise its limits.";
  }
  const command = typable("compare --paired 'old-*.json' 'new-*.json'");
  return `Run the sides in turn into ten files each, then: ${command}. ${typable("versus")} does all that.`;
}

function checkPairs(sources: readonly Source[]): void {
  const [first] = sources;
  if (!first || first.parts.length < 2) {
    throw new UserError("--paired needs several files for each set. Quote a pattern for each, such as 'old-*.json'.");
  }
  const odd = sources.find(({ parts }) => parts.length !== first.parts.length);
  if (!odd) return;
  throw new UserError(
    `--paired needs the same number of files for each set, but ${first.argument} has ` +
      `${plural(first.parts.length, "file")} and ${odd.argument} has ${odd.parts.length}. ` +
      "Leave out the files that have no partner, or --paired.",
  );
}

function hasRounds({ cases }: ResultSet): boolean {
  return cases.some(({ observations }) => observations.length > 1);
}

function findSources({ paths, paired }: CompareSettings): Source[] {
  const sources = paths.map((path) => findSource(path, SUBJECTS));
  const files = sources.flatMap(({ files }) => files);
  if (files.filter((file) => file === "-").length > 1) {
    throw new UserError("Only one set can come from stdin. Save the other in a file.");
  }
  if (paired) checkPairs(sources);
  return sources;
}

async function readSets(sources: readonly Source[], { paths, read, paired }: CompareSettings): Promise<ResultSet[]> {
  // A pattern or a folder is one set, even where it finds just one file.
  const commandsAsSets = paths.length === 1 && sources[0]?.files[0] === paths[0];
  const sets: ResultSet[] = [];
  for (const source of sources) {
    sets.push(...await readSource(source, { ...read, subjects: SUBJECTS, paired, commandsAsSets }));
  }
  if (sets.length < 2) {
    throw new UserError(`${sets[0]?.source} is one set of results. Give a second to compare it with.`);
  }
  const stored = read.value === undefined ? undefined : sets.find(({ format }) => format === undefined);
  if (stored) throw new UserError(`${stored.source} has only one figure for each case. Leave out --value.`);

  return sets;
}

/** Reads the sets that the arguments name, prints the verdicts and writes the reports. Gives the exit status. */
export async function compareFiles(settings: CompareSettings): Promise<number> {
  const { paths, labels, gate, reports } = settings;
  const sources = findSources(settings);
  await checkReports(reports, sources.flatMap(({ files }) => files));
  const sets = explainSets(labelSets(await readSets(sources, settings), labels));
  const compare = { ...gate.compare, pairSingles: sets.every(isLoneCommand), moreRounds: adviseMoreRounds(sets) };
  const status = await publish(judgePairs(sets, { ...gate, compare }, { subjects: SUBJECT_BLOCKS }), reports);
  // The shell may have expanded a pattern that was meant to be one set.
  if (paths.length > 3 && !sets.some(hasRounds)) {
    note(
      `Each of the ${paths.length} arguments is a set of its own. To make rounds of files, quote a pattern: 'old-*.json'.`,
    );
  }
  return status;
}
