import type { Scale } from "../../compare/scale.ts";
import type { CaseComparison, Comparison, Side, Verdict } from "../../compare/types.ts";
import type { ResultSet } from "../../core/result_set.ts";
import type { Chart } from "../charts/chart.ts";

// A report is built once as these blocks. HTML, PDF, DOCX and Markdown only lay them out.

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
  /** Of an FFT: its lengths times its batch. */
  elements?: number;
}

/** A reference, and all that is compared with it. */
export interface Lineup {
  sets: readonly [ResultSet, ...ResultSet[]];
  comparisons: readonly Comparison[];
  entries: readonly Entry[];
}

export interface Column {
  title: string;
  align?: "right";
  /** Holds users' text: it takes the spare width, and wraps. The first such column carries the row's note. */
  wide?: boolean;
  /** Its title is a set's label, and wraps. */
  labelled?: boolean;
  /** Its figures are in each case's own unit. */
  inUnit?: boolean;
  /** Left out on a narrow screen. */
  minor?: boolean;
  /** Takes the row's tone. */
  toned?: boolean;
}

export interface Row {
  cells: readonly string[];
  /** What each cell sorts by, where that is not its text. */
  keys?: readonly (number | undefined)[];
  tone?: Verdict;
  note?: string;
  /** The entry that the row shows. */
  id?: number;
  /** The index of the section that the row leads to. */
  section?: number;
}

export interface Table {
  kind: "table";
  columns: readonly Column[];
  rows: readonly Row[];
}

export interface Tile {
  value: string;
  label: string;
  detail: string;
  tone?: Verdict;
}

export type Block =
  | { kind: "heading"; level: 2 | 3; text: string; section?: number }
  | { kind: "banner"; tone: Verdict; title: string; text: string }
  | { kind: "tiles"; tiles: readonly Tile[] }
  | { kind: "warning" | "text" | "command"; text: string }
  | { kind: "chart"; name: string; caption: string; chart: Chart }
  | Table;

/** A tag: its charts, then the table of its cases. */
export interface Section {
  title: string;
  blocks: readonly Block[];
  table: Table;
}

export interface Report {
  title: string;
  /** The verdict and its reasons. */
  opening: readonly Block[];
  /** The list of the sections. Empty with fewer than two. */
  contents: readonly Block[];
  sections: readonly Section[];
  /** The full names of the changed cases, for formats that cannot open a row to show them. */
  changed: readonly Block[];
  /** The machines and the method. */
  closing: readonly Block[];
  entries: readonly Entry[];
  /** Every entry, worst first. */
  cases: Table;
}
