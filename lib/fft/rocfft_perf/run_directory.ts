import type { ResultSet } from "../../core/result_set.ts";
import { openFolder } from "../../experiment/result_files.ts";
import { readRun } from "../results/run_set.ts";
import { isRunFile, withLabels } from "../subject.ts";

/** As {@link readRunDirectory}, but quicker, for output that names cases by their tokens. */
export function readRunTokens(path: string, label: string = path): ResultSet {
  return { ...readRun(openFolder(path)), label };
}

/** Reads a directory that `rocfft_perf run` or the original wrote. */
export function readRunDirectory(path: string, label: string = path): ResultSet {
  return withLabels(readRunTokens(path, label));
}

/** The files that reading it opens. */
export function filesOfRun(path: string): string[] {
  const folder = openFolder(path);
  return folder.names.filter(isRunFile).map((name) => `${folder.path}/${name}`);
}
