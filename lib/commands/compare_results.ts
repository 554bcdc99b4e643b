import { UserError } from "../core/errors.ts";
import type { ResultSet } from "../core/result_set.ts";
import { checkConclusion, conclude } from "../experiment/conclude.ts";
import { note } from "../system/terminal.ts";
import type { CompareFlags } from "./compare.ts";
import { concludeOptionsOf } from "./judging.ts";
import { filesOf, findSource, readSource } from "../experiment/result_sources.ts";

/** Reads the sets, prints the verdicts and writes the reports. Gives the exit status. */
export async function compareResults({ paths, ...flags }: CompareFlags): Promise<number> {
  const options = concludeOptionsOf(flags);
  const sources = paths.map(findSource);
  const files = sources.flatMap(filesOf);
  if (files.filter((file) => file === "-").length > 1) {
    throw new UserError("Only one set can come from stdin. Save the other in a file.");
  }
  await checkConclusion(options, { inputs: files });
  const read: ResultSet[] = [];
  for (const source of sources) read.push(...await readSource(source));
  if (read.length < 2) {
    throw new UserError(`${read[0]!.source} is one set of results. Give a second to compare it with.`);
  }

  // Two commands timed alone are meant to be compared. Two FFTs or convolutions of different sizes are not.
  const pairSingles = read.every(({ kind, cases }) => kind === "other" && cases.length === 1);
  const status = await conclude(read, { ...options, compare: { ...options.compare, pairSingles } });
  if (paths.length > 3 && read.every(({ cases }) => cases.every(({ observations }) => observations.length <= 1))) {
    note(
      `Each of the ${paths.length} arguments is a set of its own. To make rounds of files, quote a pattern: 'old-*.json'.`,
    );
  }
  return status;
}
