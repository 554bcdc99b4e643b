import { parseProcesses } from "../../lib/results/journal/journal.ts";
import { standingRecords, standingResults } from "../../lib/results/journal/standing.ts";
import { read } from "./harness.ts";

const processesIn = (folder) => parseProcesses(read(...folder, "journal.jsonl"), "journal").processes;

/** The processes of a folder's journal, without the results that later ones have replaced. */
export const recordsIn = (...folder) => standingRecords(processesIn(folder));

export const resultsIn = (...folder) => standingResults(processesIn(folder));
