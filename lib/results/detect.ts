import { inputError, UserError } from "../core/errors.ts";
import { parseJson } from "../core/json.ts";
import type { ResultSet } from "../core/result_set.ts";
import { splitLines } from "../core/text.ts";
import { withoutBareNumbers } from "./formats/embedded_json.ts";
import type { Input, ReadOptions } from "./formats/reader.ts";
import { looksLikeJournal } from "./journal/lines.ts";
import { setsOfJournalLines } from "./journal/sets.ts";
import { type Reading, readKnownFormat } from "./program_output.ts";
import type { Subject } from "./subject.ts";

const KNOWN =
  "Give a run directory, a journal, the output of a program that docs/inputs.md lists, or a case,value,unit table";
/** A log's line may start with a bracket too, as `[6/8] Executing` and `[info]` do. */
const JSON_START = /^\s*(\[\s*)?(\{\s*("|\}|$)|\]\s*$|$)/;

/** How to read a file of results. */
export interface ParseOptions extends ReadOptions {
  /** Gives the bytes of a file that the results name, such as nvbench's samples, or undefined if there is none. */
  readNamedFile?: Input["readNamedFile"];
  /** Makes each command of a hyperfine file a set of its own, so that the commands can be compared. */
  commandsAsSets?: boolean;
}

function setsOfReading(reading: Reading, file: string, options: ParseOptions): ResultSet[] {
  const { format, cases, specs, warnings, startedAt, commit } = reading;
  const { unit = "ms", higherIsBetter = false } = cases[0] ?? {};
  const set: ResultSet = {
    label: file,
    source: file,
    kind: "other",
    unit,
    higherIsBetter,
    cases,
    specs,
    warnings,
    startedAt,
    commit,
    format,
  };
  if (format !== "hyperfine" || !options.commandsAsSets) return [set];
  return cases.map((command) => ({ ...set, label: command.name, cases: [command] }));
}

async function detectSets(
  text: string,
  file: string,
  subjects: readonly Subject[],
  options: ParseOptions,
): Promise<ResultSet[]> {
  if (looksLikeJournal(text)) return setsOfJournalLines(splitLines(text), file, subjects);
  const isJson = JSON_START.test(text);
  for (const subject of isJson || options.format !== undefined ? [] : subjects) {
    const set = await subject.readText?.(text, file);
    if (set) return [set];
  }
  const { readNamedFile } = options;
  const reading = await readKnownFormat({ text, source: file, options, origin: "file", readNamedFile });
  if (reading) return setsOfReading(reading, file, options);
  if (isJson) {
    // This names the line of a fault in JSON that is too broken to show its format.
    const json = parseJson(withoutBareNumbers(text), file);
    if (/"(benchmarks|results)":\[\]/.test(JSON.stringify(json))) return [];
  }
  throw inputError({ file }, "these are not results that wavekit knows", KNOWN);
}

/** Refuses a file whose sets are all empty. */
export function requireCases(sets: ResultSet[], file: string): ResultSet[] {
  if (sets.some(({ cases }) => cases.length > 0)) return sets;
  const [why] = sets.flatMap(({ warnings = [] }) => warnings);
  if (why) throw new UserError(`${file} holds no case. ${why}`);
  throw inputError({ file }, "the file holds no case", "Run the benchmark again");
}

/** Reads a journal, a file of one of the `subjects`, or another program's output. */
export async function parseSets(
  text: string,
  file: string,
  subjects: readonly Subject[],
  options: ParseOptions,
): Promise<ResultSet[]> {
  return requireCases(await detectSets(text, file, subjects, options), file);
}
