import type { CaseName } from "./case_keys.ts";
import type { Json } from "./json.ts";

/** `skipped` means that the program declined the case, for instance because it does not fit the device. */
export type Status = "ok" | "skipped" | "failed";

/** The launches of one kernel, or the copies of one kind, that were alike in one process. */
export type Part = {
  /** Demangled. */
  name: string;
  /** 0 for time that the profile does not tell apart. */
  launches: number;
  /** Of all those launches together. */
  ms: number;
  /** The threads of a launch or the bytes of a copy, of the largest, where the profile has them. */
  size?: number;
  /** The operator that launched them, with its shapes. */
  operator?: string;
  registers?: number;
};

/** What is known of a case's figures, be they one process's or all of a side's. */
export interface FigureFacts {
  /** A shorter name for tables, where the name is long. */
  label?: string;
  /** Where it differs from that of the run or the set. Times are always in `ms`. */
  unit?: string;
  /** Where it differs from that of the run or the set. */
  higherIsBetter?: boolean;
  /** What one in the last printed digit is worth. Absent where the figures are exact, or as good as. */
  step?: number;
  /** The unit that was printed with the number, where `--metric` had no `--unit`. */
  printedUnit?: string;
  /** The samples within a process lie so far apart that they are hardly of one problem. */
  mixed?: boolean;
  /** Why the side may have skipped work unseen, and the next step, in sentences. Such a side is never faster. */
  unproven?: string;
  /** The way of timing, where the program has several, such as `queued` or `launch`. */
  timing?: string;
  /** The facts of the kernels that it launched, as `why` knows them. */
  kernels?: readonly object[];
}

/** What one process says about one side of its case. */
export interface Outcome extends Partial<CaseName>, FigureFacts {
  status: Status;
  /** Empty unless the status is `ok`. */
  samples: readonly number[];
  /** One word, such as `timeout` or `crash`, when the status is not `ok`. */
  cause?: string;
  /** A phrase for people that explains the cause. */
  detail?: string;
  solver?: string;
  /** What its one sample is the sum of. */
  parts?: readonly Part[];
  /** Further facts that only one script reads. */
  extra?: { readonly [key: string]: Json | undefined };
}

/** What one process says about one case on one side. */
export interface Result extends Outcome {
  /** The id of the case. It equals the id of the work where the result is that of the process as a whole. */
  case: string;
  side: string;
  /** The tag or other heading that the case stands under. */
  group?: string;
}

/** Why something failed: one word, and a phrase for people. */
export interface Cause {
  cause: string;
  detail: string;
}

/** One process that has ended: what ran, where and when, and its results. It is one line of a journal. */
export interface ProcessRecord {
  /** The id of the run, which ties together the sides that were interleaved. */
  run: string;
  /** The id of the plan's work that it did. */
  work: string;
  /** The plan does not list the cases of this work: the program names them. */
  unlisted?: boolean;
  sides: readonly string[];
  /** Counts from 0. */
  round: number;
  /** How often this round had been run before, and found disturbed. */
  repeat?: number;
  host: string;
  /** The GPU's number on its machine, after all masks. */
  device?: string;
  /** The number by which the plan knows that GPU, where a mask makes it differ. */
  seat?: string;
  /** The GPU's UUID or PCI address. */
  gpu?: string;
  /** Clock, temperature and the like, while the process ran. */
  gpuState?: Json;
  /** What disturbed the GPU while the process ran, as a phrase for people. */
  disturbed?: string;
  /** ISO 8601. */
  startedAt: string;
  wallMs: number;
  /** Under `--rounds auto`: how long the run had been at work when the process ended. */
  clockMs?: number;
  /** Where a command ran first to prepare the process: the fingerprints of the code that it left, by path. */
  builds?: Readonly<Record<string, string>>;
  /** The exit status, where it is not 0. */
  exit?: number;
  /** A failure that none of the results accounts for, and that therefore casts doubt on them all. */
  failure?: Cause;
  /** The kept output of a process that did not wholly succeed, relative to the journal's folder. */
  log?: string;
  /** The process never got to finish, as in a lost Slurm shard, so `--resume` runs it again. */
  unfinished?: boolean;
  /** The format that its output was read as. */
  format?: string;
  /** What the reader of its output found odd. */
  warnings?: readonly string[];
  /** For unlisted work under a stopping rule: how many comparisons share the rule's significance. */
  comparisons?: number;
  results: readonly Result[];
}

/** The cause of a wrong result. One such failure takes all of a side's figures for the case away. */
export const WRONG = "wrong";

export function failure(cause: string, detail: string): Outcome {
  return { status: "failed", samples: [], cause, detail };
}

export function hasFailed({ failure, results }: ProcessRecord): boolean {
  return failure !== undefined || results.some(({ status }) => status === "failed");
}

/** The part of a record that concerns some sides, or `undefined` if none does. */
export function onSides(record: ProcessRecord, wanted: readonly string[]): ProcessRecord | undefined {
  const sides = record.sides.filter((side) => wanted.includes(side));
  if (sides.length === record.sides.length) return record;
  if (sides.length === 0) return undefined;
  return { ...record, sides, results: record.results.filter(({ side }) => sides.includes(side)) };
}

export function resultsOf(records: readonly ProcessRecord[]): Result[] {
  return records.flatMap(({ results }) => results);
}

/** The records with only the results that `keep` chooses. One that has none left is left out. */
export function keepResults(
  records: readonly ProcessRecord[],
  keep: (result: Result, record: ProcessRecord) => boolean,
): ProcessRecord[] {
  return records.flatMap((record) => {
    const results = record.results.filter((result) => keep(result, record));
    if (results.length === 0) return [];
    return results.length === record.results.length ? record : { ...record, results };
  });
}
