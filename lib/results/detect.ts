import { inputError } from "../core/errors.ts";
import { parseJson } from "../core/json.ts";
import type { ResultSet } from "../core/result_set.ts";
import { looksLikeHyperfine, readHyperfine } from "./hyperfine.ts";

/** Reads a file of results, telling its format from its content. */
export function parseResults(text: string, file: string): ResultSet {
  const json = /^\s*([[{]|$)/.test(text) ? parseJson(text, file) : undefined;
  if (looksLikeHyperfine(json)) {
    return { label: file, source: file, kind: "other", unit: "ms", cases: readHyperfine(json, file) };
  }
  throw inputError({ file }, "these are not results that wavekit knows", "Give a run directory or hyperfine's JSON");
}
