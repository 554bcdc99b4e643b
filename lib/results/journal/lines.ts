// The three kinds of line in a journal, and how they are written.
import type { CaseRule } from "../../core/case_rule.ts";
import type { Json, JsonRecord } from "../../core/json.ts";
import type { ProcessRecord } from "../../core/process_record.ts";
import type { Rounds } from "../../core/stopping_rule.ts";

export const JOURNAL_FORMAT = "wavekit-journal";
export const JOURNAL_VERSION = 2;

/** The line that opens a run. */
export interface RunHeader {
  id: string;
  /** The script that wrote it. */
  tool: string;
  startedAt: string;
  /** The sides whose results this journal holds. */
  sides: readonly string[];
  /** How many results it will hold once the run is complete; 0 where only running can tell. */
  planned: number;
  /** Of the results that name none of their own. */
  unit: string;
  higherIsBetter?: boolean;
  /** What `--resume` must find unchanged: the settings by the names of their flags, and what no flag names. */
  settings: JsonRecord;
  inputs?: JsonRecord & { caseRules?: readonly CaseRule[] };
  /** A hash of each secret that was taken out of those two, by the name in its mark. */
  secrets?: Readonly<Record<string, string>>;
  rounds?: Rounds;
  /** A fingerprint of each program, script and library that the jobs use, by its path. Version 1 has none. */
  builds?: Readonly<Record<string, string>>;
  /** A hash of each inherited variable that could change a figure, by its name. Commit 091b9df stored none. */
  variables?: Readonly<Record<string, string>>;
  /** The script's name and arguments, as the user gave them but for secrets. */
  command?: readonly string[];
  /** A description of the machine, where no `specs.txt` is kept. */
  specs?: string;
  /** The commit that each side measures, where that is known. */
  commits?: Readonly<Record<string, string>>;
  /** Further facts that only one script reads. */
  extra?: Json;
}

export interface JournalRun extends RunHeader {
  /** All its work was done, and the files made from the journal were written. */
  ended: boolean;
}

export function formatRunLine(header: RunHeader): string {
  return JSON.stringify({ format: JOURNAL_FORMAT, version: JOURNAL_VERSION, type: "run", ...header, ended: undefined });
}

export function formatProcessLine(record: ProcessRecord): string {
  return JSON.stringify({ type: "process", ...record });
}

export function formatEndLine(run: string): string {
  return JSON.stringify({ type: "end", run });
}

export function looksLikeJournal(text: string): boolean {
  return new RegExp(`^\\s*\\{[^\\n]*"format":\\s*"${JOURNAL_FORMAT}"`).test(text.slice(0, 4096));
}
