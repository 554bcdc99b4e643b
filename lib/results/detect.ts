import { inputError, UserError } from "../core/errors.ts";
import { parseJson } from "../core/json.ts";
import type { ResultSet } from "../core/result_set.ts";
import { looksLikeGoogleBenchmark, readGoogleBenchmark, withoutBareNumbers } from "./google_benchmark.ts";
import { looksLikeHyperfine, readHyperfine } from "./hyperfine.ts";
import { looksLikeJournal, parseJournal } from "./journal.ts";
import { setsOfJournal } from "./journal_sets.ts";

const KNOWN = "Give a run directory, a wavekit journal, batch_exec's CSV, or the JSON of hyperfine or Google Benchmark";

/** The convolution readers bring a CSV library, which other formats need not wait for. */
function convReaders(): Promise<typeof import("./conv_results.ts")> {
  return import("./conv_results.ts");
}

async function parseSets(text: string, file: string): Promise<ResultSet[]> {
  if (looksLikeJournal(text)) {
    const journal = parseJournal(text, file);
    return journal.runs.at(-1)?.tool === "batch_exec"
      ? (await convReaders()).convSetsOfJournal(journal, file)
      : setsOfJournal(journal, file);
  }
  if (/^\s*([[{]|$)/.test(text)) {
    const json = parseJson(withoutBareNumbers(text), file);
    if (looksLikeGoogleBenchmark(json)) return [readGoogleBenchmark(json, file)];
    if (looksLikeHyperfine(json)) {
      return [{ label: file, source: file, kind: "other", unit: "ms", cases: readHyperfine(json, file) }];
    }
  } else {
    const { looksLikeBatchCsv, parseBatchCsv } = await convReaders();
    if (looksLikeBatchCsv(text)) return [parseBatchCsv(text, file)];
    if (/^\{\s*"(context|results)"/m.test(text)) {
      throw inputError({ file, line: 1 }, "other text stands before the JSON", "Delete it");
    }
  }
  throw inputError({ file }, "these are not results that wavekit knows", KNOWN);
}

/** Reads a file of results, telling its format from its content. A journal gives a set for each of its sides. */
export async function parseResults(text: string, file: string): Promise<ResultSet[]> {
  const sets = await parseSets(text, file);
  if (sets.some(({ cases }) => cases.length > 0)) return sets;
  const [why] = sets.flatMap(({ warnings = [] }) => warnings);
  if (why) throw new UserError(`${file} holds no case. ${why}`);
  throw inputError({ file }, "the file holds no case", "Run the benchmark again");
}
