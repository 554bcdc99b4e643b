import type { ResultSet } from "../../core/result_set.ts";
import type { CaseComparison, CompareOptions, Comparison } from "../types.ts";

export type Direction = "slower" | "faster";

/** Commits by their hashes, oldest first. Each is a parent of the next. */
export type Line = readonly string[];

/** Some commits to time in interleaved rounds, each as a side. */
export interface Timing {
  /** `ends` goes on until each case has a verdict, and `step` until the second commit resembles one of the others. */
  purpose: "ends" | "step" | "check";
  commits: readonly string[];
  /** The ids of the cases that are wanted. Default: all. */
  cases?: readonly string[];
  /** A fixed number, as every `check` has. */
  rounds?: number;
}

/** A commit that does not build or run. `detail` is a phrase that says why. */
export interface Broken {
  kind: "broken";
  commit: string;
  detail: string;
}

export type Timed = { kind: "timed"; sets: readonly ResultSet[] } | Broken;

/** The commits that a search goes through: how they descend from each other, and how long they take. */
export interface SearchSpace {
  /** From an ancestor to a commit, both included, along first parents wherever they lead there. */
  line(from: string, to: string): Promise<Line>;
  /** A line for each branch that a commit merges into `parent`, from where it last left that parent's history. */
  branches(commit: string, parent: string): Promise<Line[]>;
  /** The commits that `to` has and `from` lacks, oldest first. */
  span(from: string, to: string): Promise<string[]>;
  /** Those of `later` whose edits take back some of those within `range`, the likeliest revert first. */
  undoing?(range: Range, later: Line): Promise<string[]>;
  time(timing: Timing): Promise<Timed>;
  onSought?(sought: SoughtChange): void;
  onStep?(step: Step): void;
}

export interface SearchOptions {
  /** Default: `slower`, unless cases only became faster. */
  direction?: Direction;
  /** A merge is the answer, and its branch is not searched. */
  firstParent?: boolean;
  compare: CompareOptions;
  /** The most rounds of a check. */
  maxRounds: number;
}

/** What changed between the ends, which is what a search looks for. */
export interface SoughtChange {
  direction: Direction;
  /** The cases that changed that way between the ends, the clearest first. */
  changed: readonly CaseComparison[];
  /** The clearest, which the steps follow. Other cases may have changed at other commits. */
  lead: CaseComparison;
  /** The slower end passes the time limit in the lead case, which therefore has no speedup. */
  pastLimit?: boolean;
}

/** What became of one commit. */
export type Step =
  | { commit: string; verdict: "good" | "bad"; rounds: number; position: number; pastLimit?: boolean }
  | { commit: string; verdict: "undecided"; rounds: number; isCoarse?: boolean }
  | { commit: string; verdict: "skipped"; detail: string };

export interface Range {
  good: string;
  bad: string;
}

/** A commit whose change against its parent is confirmed. */
export interface Culprit {
  kind: "found";
  commit: string;
  parent: string;
  /** The changed cases, from the parent to the commit. */
  cases: readonly CaseComparison[];
  /** The one of them that the steps followed. */
  lead: CaseComparison;
  /** Its part of the change between the ends, on a scale of logarithms. Absent where the time limit hides it. */
  share?: number;
  /** Later commits plainly take much of its change back. */
  isUndone?: boolean;
  /** Where the rest of the change lies. */
  rest: readonly Range[];
  /** What else is known of the commit, such as what changed in its kernels. */
  notes?: readonly string[];
  /** The merge that brought the commit in. */
  merge?: string;
}

/** A range that could not be narrowed to one commit. */
export interface OpenRange {
  kind: "open";
  /**
   * `unconfirmed`: the steps led to a commit that does not differ from its parent. `undone`: they led to the first
   * candidate, but later commits take much of its change back.
   */
  cause: "skipped" | "undecided" | "unconfirmed" | "undone";
  candidates: readonly string[];
  /** A merge that is known to bring the change. */
  merge?: string;
}

/** A commit that made the change too, but whose effect is gone by `goneAt`. */
export interface Reverted {
  commit: string;
  goneAt: string;
}

/** How a bisection ended. With `no-answer`, the ends were shown neither to differ nor to be alike. */
export type Bisection =
  & Range
  & { ends: Comparison; steps: readonly Step[] }
  & (
    | { kind: "unchanged" | "no-answer" }
    | (SoughtChange & { kind: "searched"; answer: Culprit | OpenRange; reverted: readonly Reverted[] })
  );
