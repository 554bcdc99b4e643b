// A trend as blocks, which the terminal, Markdown and the page only lay out.
import type { Change, ChangeGroup, Trend } from "../../compare/trend/types.ts";
import type { Verdict } from "../../compare/types.ts";
import { plural } from "../../core/text.ts";
import { formatValue } from "../../core/units.ts";
import type { Block, Column, Row } from "../../report/document/types.ts";
import {
  bisectCommand,
  describeOutcome,
  describeSet,
  describeSetupChange,
  describeSize,
  headlineOf,
  remarksOnGroup,
  titleOfGroup,
} from "./wording.ts";

/** A group of changes, or another list under a heading. */
export interface Part {
  title: string;
  tone?: Verdict;
  remarks: readonly string[];
  columns: readonly Column[];
  rows: readonly Row[];
  /** How many more rows there are. */
  leftOut: number;
  /** For the user to paste. */
  command?: string;
}

export const OVERALL_TONES: Readonly<Record<Trend["overall"], Verdict>> = {
  slower: "slower",
  failed: "failed",
  unconfirmed: "inconclusive",
  short: "inconclusive",
  steady: "same",
};

const CHANGE_COLUMNS: readonly Column[] = [
  { title: "case", wide: true },
  { title: "before", align: "right", minor: true },
  { title: "after", align: "right", minor: true },
  { title: "change", align: "right", toned: true },
  { title: "outcome" },
];

export function toneOf(change: Change): Verdict {
  if (!change.confirmed) return "inconclusive";
  if (change.undoneAt !== undefined) return "same";
  return change.speedup < 1 ? "slower" : "faster";
}

function partOfGroup(group: ChangeGroup, trend: Trend): Omit<Part, "leftOut"> {
  // What still stands matters most, and a long list is cut short.
  const stands = ({ undoneAt }: Change): number => Number(undoneAt === undefined);
  const changes = [...group.changes].sort((a, b) => stands(b) - stands(a));
  const rows = changes.map((change): Row => {
    const { label, unit } = change.series;
    const levels = [change.before, change.after].map((level) => formatValue(level, unit));
    return { cells: [label, ...levels, describeSize(change), describeOutcome(change, trend)], tone: toneOf(change) };
  });
  return {
    title: titleOfGroup(group, trend),
    tone: rows[0]?.tone,
    remarks: remarksOnGroup(group, trend),
    columns: CHANGE_COLUMNS,
    rows,
    command: bisectCommand(group, trend),
  };
}

function partOfFailures(trend: Trend): Omit<Part, "leftOut"> {
  return {
    title: `${plural(trend.failing.length, "case now fails", "cases now fail")}`,
    tone: "failed",
    remarks: [],
    columns: [{ title: "case", wide: true }, { title: "since" }, { title: "cause", toned: true }],
    rows: trend.failing.map(({ series, since, cause }) => ({
      cells: [series.label, describeSet(trend, since), cause],
      tone: "failed",
    })),
  };
}

function partOfSetup(trend: Trend): Omit<Part, "leftOut"> {
  const rows = trend.setupChanges.map((change) => ({
    cells: [describeSet(trend, change.at), describeSetupChange(change)],
  }));
  const columns = [{ title: "set" }, { title: "change", wide: true }];
  return { title: "Changes of the setup", remarks: [], columns, rows: rows.reverse() };
}

/** The lists of a report, most pressing first, each with at most `mostRows` rows. */
export function partsOf(trend: Trend, mostRows = Infinity): Part[] {
  const groups = trend.groups.map((group) => partOfGroup(group, trend));
  const parts = [partOfFailures(trend), ...groups, partOfSetup(trend)].filter(({ rows }) => rows.length > 0);
  return parts.map((part) => ({
    ...part,
    rows: part.rows.slice(0, mostRows),
    leftOut: Math.max(0, part.rows.length - mostRows),
  }));
}

/** The verdict and the reasons to doubt it. */
export function openingOf(trend: Trend): Block[] {
  const { title, text } = headlineOf(trend);
  return [
    { kind: "banner", tone: OVERALL_TONES[trend.overall], title, text: `${text}.` },
    ...trend.warnings.map((warning): Block => ({ kind: "warning", text: warning })),
  ];
}

/** A part without its command, which each format sets in its own way. */
export function blocksOf({ title, remarks, columns, rows, leftOut }: Part): Block[] {
  const blocks: Block[] = [{ kind: "heading", level: 2, text: title }];
  if (remarks.length > 0) blocks.push({ kind: "text", text: remarks.join(" ") });
  blocks.push({ kind: "table", columns, rows });
  if (leftOut > 0) blocks.push({ kind: "text", text: `And ${leftOut} more.` });
  return blocks;
}
