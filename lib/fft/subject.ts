// What the engine needs to read the results of `rocfft_perf`.
import type { ResultSet } from "../core/result_set.ts";
import type { Folder, Subject } from "../results/subject.ts";
import { JOURNAL_FILE, readRun, SPECS_FILE, UNLABELLED_FFTS } from "./results/run_set.ts";
import { UNSTATED_TIMING } from "./timing.ts";
import { describeToken } from "./token.ts";

/** Labels each case, in place, with its token in words. */
export function withLabels(set: ResultSet): ResultSet {
  for (const item of set.cases) item.label = describeToken(item.name);
  return set;
}

function hasOtherToolsJournal(folder: Folder): boolean {
  if (!folder.names.includes(JOURNAL_FILE)) return false;
  for (const line of folder.lines(JOURNAL_FILE)) {
    if (line.trim() !== "") return !/"tool":\s*"rocfft_perf"/.test(line);
  }
  return false;
}

/** Whether `rocfft_perf run` or the original wrote the folder. If no case got a time, it has no `.dat` file. */
function isRunDirectory(folder: Folder): boolean {
  if (folder.names.some((name) => name.endsWith(".dat"))) return true;
  return folder.names.includes(SPECS_FILE) && !hasOtherToolsJournal(folder);
}

export function isRunFile(name: string): boolean {
  return name.endsWith(".dat") || name === SPECS_FILE || name === JOURNAL_FILE;
}

export const FFTS: Subject = {
  ...UNLABELLED_FFTS,
  complete: (set) => withLabels({ ...set, timing: UNSTATED_TIMING }),
  folders: {
    extension: ".dat",
    owns: isRunDirectory,
    opens: isRunFile,
    read: (folder) => withLabels(readRun(folder)),
  },
};
