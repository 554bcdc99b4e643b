// Reads a trace from its file piece by piece, since it may be far larger than the memory.
import { inputError, messageOf, UserError } from "../core/errors.ts";
import type { ResultSet } from "../core/result_set.ts";
import type { ReadOptions } from "../results/formats/reader.ts";
import { statOf } from "../system/files.ts";
import { readUnpackedPieces } from "../system/gzip.ts";

/** What a trace has within its first few thousand letters. */
const STARTS = [
  { format: "torch-profiler", mark: /^\s*\{[^]*("traceEvents"\s*:|"schemaVersion"[^]*"deviceProperties")/ },
  { format: "rocprof", mark: /^\s*\{\s*"rocprofiler-sdk-tool"/ },
];
const START_LETTERS = 2 ** 14;

async function formatOf(path: string): Promise<string | undefined> {
  let start = "";
  try {
    for await (const piece of readUnpackedPieces(path)) {
      start += piece;
      if (start.length >= START_LETTERS) break;
    }
  } catch {
    // Whoever reads the file next says what is wrong with it.
  }
  return STARTS.find(({ mark }) => mark.test(start.slice(0, START_LETTERS)))?.format;
}

/** Gives `undefined` for any other file, and for a pipe, which cannot be read twice. */
export async function readTraceFile(path: string, options: ReadOptions): Promise<ResultSet | undefined> {
  if (path === "-" || !statOf(path)?.isFile || options.value?.length) return undefined;
  const format = await formatOf(path);
  if (format === undefined || (options.format ?? format) !== format) return undefined;
  const reader = new (await import("../results/profile/trace.ts")).TraceReader(path);
  try {
    for await (const piece of readUnpackedPieces(path)) reader.push(piece);
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw inputError({ file: path }, `its gzip data is cut short or broken (${messageOf(error)})`, "Export it again");
  }
  return { ...reader.finish(), label: path, source: path, kind: "other", unit: "ms", higherIsBetter: false, format };
}
