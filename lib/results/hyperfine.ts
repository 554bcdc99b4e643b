import { inputError } from "../core/errors.ts";
import { isRecord } from "../core/json.ts";
import type { CaseResult, Failure, Observation } from "../core/result_set.ts";
import { quoted } from "../core/text.ts";

export function looksLikeHyperfine(json: unknown): json is { results: unknown[] } {
  return isRecord(json) && Array.isArray(json.results);
}

const AGAIN = "Write the file again with `hyperfine --export-json`";

function readResult(result: unknown, index: number, file: string): CaseResult {
  if (!isRecord(result) || typeof result.command !== "string") {
    throw inputError({ file }, `result ${index + 1} has no "command"`, AGAIN);
  }
  const { command: name, times } = result;
  const codes: unknown[] = Array.isArray(result.exit_codes) ? result.exit_codes : [];
  if (
    !Array.isArray(times) || times.length === 0 ||
    !times.every((time) => Number.isFinite(time * 1000) && typeof time === "number" && time >= 0)
  ) {
    throw inputError({ file }, `the "times" of ${quoted(name)} are not a list of seconds`, AGAIN);
  }
  const observations: Observation[] = [];
  const failures: Failure[] = [];
  times.forEach((seconds: number, i) => {
    const code = codes[i];
    if (code === undefined || code === 0) observations.push({ samples: [seconds * 1000] });
    else if (typeof code === "number") {
      failures.push({ status: "failed", cause: "exit", detail: `exit status ${code}` });
    } else failures.push({ status: "failed", cause: "crash", detail: "killed by a signal" });
  });
  if (observations.every(({ samples }) => samples[0]! > 0)) return { name, observations, failures };
  // hyperfine subtracts the shell's start-up and stops at 0. Dropping just those runs would bias the rest.
  const detail = "too quick to time through a shell; use hyperfine -N";
  return { name, observations: [], failures: [...failures, { status: "skipped", cause: "no_time", detail }] };
}

/** The cases of hyperfine's JSON. Each of its times is one process. A repeated command gets a number. */
export function readHyperfine(json: { results: unknown[] }, file: string): CaseResult[] {
  const seen = new Map<string, number>();
  return json.results.map((entry, index) => {
    const result = readResult(entry, index, file);
    const count = (seen.get(result.name) ?? 0) + 1;
    seen.set(result.name, count);
    return count === 1 ? result : { ...result, name: `${result.name} (${count})` };
  });
}
