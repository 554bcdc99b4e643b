import type { CaseName } from "./case_keys.ts";
import type { AppliedRule, CaseRule } from "./case_rule.ts";
import type { Json } from "./json.ts";
import { sum } from "./numbers.ts";
import type { FigureFacts, Part } from "./process_record.ts";
import type { StoppingRule } from "./stopping_rule.ts";

/** One process of a case: one observation, however many samples it took. */
export interface Observation {
  /** In the case's unit, and positive unless that is a count or a size. Never empty. */
  samples: readonly number[];
  /** Observations of two sets were made side by side when both `run` and `round` agree. */
  run?: string;
  round?: number;
  host?: string;
  device?: string;
  /** The GPU's UUID or PCI address, which unlike `device` no mask can change. */
  gpu?: string;
  solver?: string;
  /** What its one sample is the sum of. */
  parts?: readonly Part[];
}

/** A process that gave no figure. */
export interface Failure {
  status: "failed" | "skipped";
  /** One word, such as `timeout`. */
  cause: string;
  detail?: string;
  /** The path of its kept output. */
  log?: string;
  run?: string;
  round?: number;
  /** The process never ran, as in a lost Slurm job. */
  unfinished?: boolean;
}

/** Whether a process ran and failed. One that was skipped or never ran says nothing against its side. */
export function isFailure({ status, unfinished }: Failure): boolean {
  return status === "failed" && !unfinished;
}

/** Everything that one side measured for one case. */
export interface CaseResult extends CaseName, FigureFacts {
  /** Its id in a journal, which stays the same even if it failed before the program named it. */
  id?: string;
  /** The tag or other heading that the case stands under. */
  group?: string;
  observations: readonly Observation[];
  failures: readonly Failure[];
  /** How often the workload calls the case, where that is known. */
  calls?: number;
  /** Some of the files that are its rounds lack it. */
  isPatchy?: boolean;
  /** Under a stopping rule: how many comparisons, of all cases and candidates, share the rule's significance. */
  comparisons?: number;
  /** What the rules for single cases say of it, once they are applied. */
  rule?: AppliedRule;
  /** Of a total: the parts that those rules have taken out of it, as plain cases. */
  ungatedParts?: readonly CaseResult[];
  /** What a tool knows of its code against the reference's. It is shown if the code `differs`, or the speed does. */
  code?: { text: string; differs: boolean };
  /** The same for its parts, by their lasting names. */
  codeOfParts?: ReadonlyMap<string, CaseResult["code"]>;
}

/** The results of one side, whichever format they were read from. */
export interface ResultSet {
  label: string;
  /** The path that it was read from. */
  source: string;
  /** The name of the subject that was measured, or `other`, so that reports can add what suits it. */
  kind: string;
  /** `ms` for every time. */
  unit: string;
  higherIsBetter?: boolean;
  /** The way of timing of the cases that state none, where that is known. */
  timing?: string;
  cases: readonly CaseResult[];
  /** The `# key: value` lines of each group, such as `title` and `caption`. */
  groups?: ReadonlyMap<string, Readonly<Record<string, string>>>;
  /** The text of `specs.txt`, or `name: value` lines of the same kind. */
  specs?: string;
  /** What the reader found odd and got past. */
  warnings?: readonly string[];
  /** What a reader should know that is no reason for doubt, such as how many disturbed rounds were run again. */
  notes?: readonly string[];
  /** How many of a journal's results are of processes that never ran, as in a lost Slurm job. */
  unfinished?: number;
  /** Its run has work left: it was interrupted, or some of its processes never ran. */
  isCutShort?: boolean;
  /** Some of its rounds met another process or a slowed GPU, also when they were run again. */
  isDisturbed?: boolean;
  /** Present where the run chose its own rounds. */
  rule?: StoppingRule;
  /** The rules for single cases that its run had. */
  caseRules?: readonly CaseRule[];
  /** The command line of its run, without secrets. */
  command?: readonly string[];
  /** The benchmark's commands, where the run stored them. */
  benchmarks?: readonly string[];
  /** A whole command line that would finish the run or give it more rounds, where one is known. */
  resumeCommand?: string;
  /** When it was measured, in ISO 8601, where that is known. */
  startedAt?: string;
  /** The hash of the commit that was measured, where that is known. It is whole unless the file shortens it. */
  commit?: string;
  /** What the script that wrote the journal kept with its run. Only scripts read it. */
  extra?: Json;
  /** Its name in that journal, which a new label leaves alone. */
  side?: string;
  /** Where it was read from another program's output: that format's name for `--format`. */
  format?: string;
}

/** How many results of the sets are of processes that never ran. */
export function countUnfinished(sets: readonly ResultSet[]): number {
  return sum(sets.map(({ unfinished = 0 }) => unfinished));
}

/** What a figure means. */
export interface Scale {
  unit: string;
  higherIsBetter: boolean;
}

/** A case's own unit and direction, or else its set's. */
export function scaleOf(own: Pick<CaseResult, "unit" | "higherIsBetter"> | undefined, set: ResultSet): Scale {
  return { unit: own?.unit ?? set.unit, higherIsBetter: own?.higherIsBetter ?? set.higherIsBetter ?? false };
}
