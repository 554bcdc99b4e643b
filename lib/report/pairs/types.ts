import type { StricterGate } from "../../compare/gate.ts";
import type { CaseComparison, Comparison, Side } from "../../compare/types.ts";
import type { ResultSet, Scale } from "../../core/result_set.ts";
import type { Measure } from "../../stats/summary.ts";
import type { Block, Table } from "../blocks.ts";
import type { Chart } from "../charts/chart.ts";

/** Sets and their verdicts: what a report of pairs is about. */
export interface Results {
  comparisons: readonly Comparison[];
  /** All the sets in order, where some are in no comparison. Those are shown without a verdict. */
  sets?: readonly ResultSet[];
  /** The centre of the sets that are in no comparison. */
  measure?: Measure;
  /** What else counts as a failed test, beside slower and now failing cases. */
  failOn?: readonly StricterGate[];
  /** A sentence that tells this user how to get more rounds, where the sets hold no command for it. */
  moreRounds?: string;
  subject?: SubjectBlocks;
}

/** One case of one comparison, or of a set that is compared with nothing. */
export interface Entry extends Scale {
  /** Its index in the report's entries. */
  id: number;
  /** Shared by the entries of one case, where several candidates have one each. It counts from 0. */
  caseId: number;
  name: string;
  label: string;
  group?: string;
  /** The reference, then the candidate if there is one. */
  sets: readonly [ResultSet, ResultSet?];
  sides: readonly (Side | undefined)[];
  judged?: CaseComparison;
  /** What its row says beside its figures. */
  note?: string;
  /** The size of its problem, where the subject knows that. */
  elements?: number;
}

/** A reference, and all that is compared with it. */
export interface Lineup {
  sets: readonly [ResultSet, ...ResultSet[]];
  comparisons: readonly Comparison[];
  entries: readonly Entry[];
}

/** A tag: its charts, then the table of its cases. */
export interface Section {
  title: string;
  blocks: readonly Block[];
  table: Table;
}

export interface Report {
  /** The verdict and its reasons. */
  opening: readonly Block[];
  /** The list of the sections. Empty with fewer than two. */
  contents: readonly Block[];
  sections: readonly Section[];
  /** What the subject adds on paper. */
  appendix: readonly Block[];
  machines: readonly Block[];
  /** Absent where nothing was compared. */
  method?: string;
  entries: readonly Entry[];
  /** Every entry, worst first. */
  cases: Table;
}

/** One set's figure for a case, and the entry that tells of it. */
export interface Figure {
  value: number;
  entry: Entry;
}

/** One case across the sets of a lineup. */
export interface Track {
  /** The first of its entries, for what they share. */
  entry: Entry;
  /** For each set: its figure and its entry, as far as it has them. */
  bySet: readonly Partial<Figure>[];
}

/** The `# key: value` lines of a tag. */
export type TagFacts = Readonly<Record<string, string>>;

/** The cases of one tag that are times, and the sets that have them. */
export interface TagTimes {
  name: string;
  tracks: readonly Track[];
  sets: readonly ResultSet[];
  facts: TagFacts;
}

/** What a tool adds to the reports of the sets of its kind. */
export interface SubjectBlocks {
  kind: string;
  /** Stands over a Word document. */
  heading?: string;
  /** The size of a case's problem, by which its tag is then ordered. */
  elementsOf?(name: string): number | undefined;
  /** Warnings that stand right under the verdict. */
  caveats?(comparisons: readonly Comparison[]): string[];
  /** Follows the verdicts of one reference. */
  summary?(lineup: Lineup): Block[];
  /** Takes the place of a tag's bars. */
  chart?(times: TagTimes): Chart | undefined;
  afterChart?(times: TagTimes): Block[];
  /** Follows the tags on paper. `entries` are all of the report's, worst first. */
  appendix?(entries: readonly Entry[]): Block[];
}
