import { compareSets } from "../compare/compare.ts";
import { messageOf, UserError } from "../core/errors.ts";
import type { ResultSet } from "../core/result_set.ts";
import { plural, quoted } from "../core/text.ts";
import { formatTerminal } from "../report/terminal.ts";
import { note, printText, stdoutHasColour } from "../system/terminal.ts";
import type { CompareFlags } from "./compare.ts";
import { compareOptionsOf, exitStatusOf, warnOfDoubts } from "./judging.ts";
import { checkReportPaths, checkStdinIsKept, reportsToStdout, writeReports } from "./reporting.ts";
import { filesOf, findSource, readSource } from "./result_sources.ts";

function parseFilter(pattern: string): RegExp {
  try {
    return new RegExp(pattern);
  } catch (error) {
    const cause = messageOf(error).split(": ").at(-1)!.toLowerCase();
    throw new UserError(
      `--filter ${quoted(pattern)} is no regular expression (${cause}). Put \\ before a literal ( [ * or +.`,
    );
  }
}

function filtered(sets: readonly ResultSet[], filter: RegExp): ResultSet[] {
  const kept = sets.map((set) => ({
    ...set,
    cases: set.cases.filter(({ name, label, group }) => [name, label, group].some((text) => text && filter.test(text))),
  }));
  if (kept.some(({ cases }) => cases.length > 0)) return kept;
  const example = sets.flatMap(({ cases }) => cases)[0]!.name;
  throw new UserError(`--filter ${quoted(filter.source)} matches no case. The names look like ${quoted(example)}.`);
}

/** Gives the sets their labels. Two that would share one are told apart. */
function labelled(sets: readonly ResultSet[], labels: readonly string[]): ResultSet[] {
  if (labels.length > sets.length) {
    throw new UserError(
      `--label is given ${labels.length} times for ${plural(sets.length, "set")}. Give at most one for each.`,
    );
  }
  const wanted = sets.map(({ label }, i) => labels[i] || label);
  return sets.map((set, i) => {
    const earlier = wanted.slice(0, i).filter((label) => label === wanted[i]).length;
    return { ...set, label: earlier > 0 ? `${wanted[i]} (${earlier + 1})` : wanted[i]! };
  });
}

/** Reads the sets, prints the verdicts and writes the reports. Gives the exit status. */
export async function compareResults({ paths, labels, filter, ...flags }: CompareFlags): Promise<number> {
  const options = compareOptionsOf(flags);
  const pattern = filter === undefined ? undefined : parseFilter(filter);
  const sources = paths.map(findSource);
  const files = sources.flatMap(filesOf);
  if (files.filter((file) => file === "-").length > 1) {
    throw new UserError("Only one set can come from stdin. Save the other in a file.");
  }
  checkReportPaths(flags, files);
  if (files.includes("-")) await checkStdinIsKept(flags);
  const read: ResultSet[] = [];
  for (const source of sources) read.push(...await readSource(source));
  if (read.length < 2) {
    throw new UserError(`${read[0]!.source} is one set of results. Give a second to compare it with.`);
  }

  const [reference, ...candidates] = labelled(pattern ? filtered(read, pattern) : read, labels);
  // Two commands timed alone are meant to be compared. Two FFTs or convolutions of different sizes are not.
  const pairSingles = read.every(({ kind, cases }) => kind === "other" && cases.length === 1);
  const comparisons = candidates.map((candidate) => compareSets(reference!, candidate, { ...options, pairSingles }));
  if (!reportsToStdout(flags)) {
    printText(comparisons.map((comparison) => formatTerminal(comparison, { colour: stdoutHasColour() })).join("\n"));
  }
  warnOfDoubts(comparisons);
  if (paths.length > 3 && read.every(({ cases }) => cases.every(({ observations }) => observations.length <= 1))) {
    note(
      `Each of the ${paths.length} arguments is a set of its own. To make rounds of files, quote a pattern: 'old-*.json'.`,
    );
  }
  await writeReports(comparisons, flags);
  return exitStatusOf(comparisons);
}
