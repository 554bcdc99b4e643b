import { UserError } from "../../core/errors.ts";
import type { ResultSet } from "../../core/result_set.ts";
import { parseProcessLines } from "../../results/journal/journal.ts";
import { listFolder, readText, statOf } from "../../system/files.ts";
import { typable } from "../../system/invocation.ts";
import { readJournalLines } from "../../system/lines.ts";
import { describeToken } from "../token.ts";
import { type Dat, parseDat } from "./dat.ts";
import { toFftSet } from "./run_set.ts";

/** The `.dat` files of a run directory by tag, sorted. Hidden files, such as the `._` ones of macOS, are not results. */
export function readDats(folder: string): Map<string, Dat> {
  const names = listFolder(folder).filter((name) => name.endsWith(".dat") && !name.startsWith("."));
  return new Map(names.map((name) => {
    const path = `${folder}/${name}`;
    return [name.slice(0, -".dat".length), parseDat(readText(path), path)];
  }));
}

/** As {@link readRunDirectory}, but quicker, for output that names cases by their tokens. */
export function readRunTokens(path: string, label: string = path): ResultSet {
  const folder = path.replace(/(?<=.)\/+$/, "");
  const journalPath = `${folder}/journal.jsonl`;
  const specsPath = `${folder}/specs.txt`;
  const dats = readDats(folder);
  const journal = parseProcessLines(statOf(journalPath) ? readJournalLines(journalPath) : [], journalPath);
  const specs = statOf(specsPath) && readText(specsPath);
  const set = toFftSet({ dats, journal, specs }, folder, label);
  if (set.cases.length > 0) return set;
  throw new UserError(
    `${folder} holds no results. Name a directory with .dat files, as \`${typable("rocfft_perf run -o")}\` writes.`,
  );
}

/** Reads a directory that `rocfft_perf run` or the original wrote. */
export function readRunDirectory(path: string, label: string = path): ResultSet {
  const set = readRunTokens(path, label);
  for (const result of set.cases) result.label = describeToken(result.name);
  return set;
}
