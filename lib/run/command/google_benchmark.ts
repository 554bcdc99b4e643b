// What Google Benchmark is told through its variables: which cases to run, and where to write its JSON.
import { unlessRefused } from "../../core/errors.ts";
import { removeIfPresent, statOf } from "../../system/files.ts";
import { readText } from "../../system/text_files.ts";
import type { Task } from "../plan.ts";
import type { CommandJob } from "./job.ts";

/** Google Benchmark's matcher recurses on each alternative, so a longer filter is left out and all cases run. */
const LONGEST_FILTER = 8000;

/** A POSIX pattern for a name that Google Benchmark knows. Its matcher refuses an escaped `]` or `}`. */
function patternOf(name: string): string {
  const escape = (text: string): string => text.replace(/[\\^$.|?*+()[{]/g, "\\$&");
  // The reader numbers benchmarks that share a name.
  const unnumbered = name.replace(/ \(\d+\)$/, "");
  return unnumbered === name ? escape(name) : `${escape(name)}|${escape(unnumbered)}`;
}

export function googleBenchmarkFilter({ before }: Task<CommandJob>, names: readonly string[]): Record<string, string> {
  if (names.length === 0 || !before?.format?.startsWith("Google Benchmark")) return {};
  // Its table does not show the blanks at the ends of a name.
  const filter = `^ *(${names.map(patternOf).join("|")}) *$`;
  return filter.length > LONGEST_FILTER ? {} : { BENCHMARK_FILTER: filter };
}

/** It is not in the scratch folder: a program that runs on another node would find no such folder, and refuse to start. */
function jsonBeside(scratch: string): string {
  return `${scratch}.json`;
}

/** Its table has as few as one digit, so it is asked for its JSON too. Other programs take no notice. */
export function askForJson({ figures, env }: CommandJob, scratch: string): Record<string, string> {
  const isUsers = (env.BENCHMARK_OUT ?? Deno.env.get("BENCHMARK_OUT")) !== undefined;
  return figures.kind === "format" && !isUsers ? { BENCHMARK_OUT: jsonBeside(scratch) } : {};
}

/** Reads and removes that file, if the program wrote it. */
export function takeJson(scratch: string): string | undefined {
  const path = jsonBeside(scratch);
  if (!statOf(path)?.isFile) return undefined;
  const text = unlessRefused(() => readText(path));
  removeIfPresent(path);
  return text;
}
