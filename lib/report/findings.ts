// What every judge returns. `publish` shows it, and no script has an ending of its own.
import type { Cell } from "../core/csv.ts";
import type { UserError } from "../core/errors.ts";
import type { ResultSet } from "../core/result_set.ts";
import type { Block, Medium } from "./blocks.ts";
import type { Results } from "./pairs/types.ts";

export interface Findings {
  /** The exit status, unless `refusal` stands before it. */
  status: number;
  /** Why nothing could be judged. The reports are written all the same, since they show the causes. */
  refusal?: UserError;
  /** With status 3: what holds up an answer. The text tells it too, so it goes to stderr only where that is not shown. */
  holdups?: readonly Holdup[];
  /** The reasons for doubt. */
  warnings: readonly string[];
  /** Why the status is what it is, where the text does not say. */
  notes?: readonly string[];
  /** The sets that were judged, so that every report can say where they are from. */
  sets?: readonly ResultSet[];
  /** For stdout. */
  text(colour: boolean): string | Promise<string>;
  /** The text says what not every report does, so it moves to stderr when a report takes stdout. */
  keepsText?: boolean;
  /** Loads the code of the reports, which most runs do not need. */
  content(): Promise<Content>;
}

/** One thing that holds up an answer, or the step that would settle it. */
export interface Holdup {
  /** Sentences that name the cases, and say what to do. */
  text: string;
  /** The command line that would settle it, where one is known. The text then ends with a colon. */
  command?: string;
}

/** All that the reports say. Each part is made when a format asks for it. */
export interface Content {
  title: string;
  /** Stands over a Word document. */
  heading?: string;
  blocks(medium: Medium): Block[];
  json(): object;
  /** For a spreadsheet, with the titles first. */
  rows(): (readonly Cell[])[];
  tests(): TestSuite[];
  /** The sets whose figures a dashboard gets. Absent where a dashboard has nothing to show. */
  tracked?: Results;
}

/** One test, as CI shows it. */
export interface Test {
  name: string;
  group?: string;
  outcome: "failure" | "error" | "skipped" | "passed";
  /** The kind of failure. */
  type?: string;
  message: string;
}

export interface TestSuite {
  name: string;
  tests: readonly Test[];
  /** Lines about the suite as a whole. */
  output: readonly string[];
}

export interface FormatOptions {
  /** Replaces the built-in font where a format embeds one. */
  font?: { file: string; bytes: Uint8Array };
  warn?(message: string): void;
}
