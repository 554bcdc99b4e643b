// What a trend shows, in words and tables.
import type { Series } from "../../compare/trend/history.ts";
import type { Change, ChangeGroup, Trend } from "../../compare/trend/types.ts";
import type { Verdict } from "../../compare/types.ts";
import { wordsOfCause } from "../../core/causes.ts";
import { wholeNameOf } from "../../core/kernel_names/case_labels.ts";
import { plural } from "../../core/text.ts";
import { formatValue } from "../../core/units.ts";
import { type Block, type Column, type Group, type Medium, paragraphs, type Row } from "../../report/blocks.ts";
import { holdupBlocks } from "../../report/no_answer.ts";
import { describeRule } from "../../report/wording.ts";
import { nextStepsOfTrend } from "./holdups.ts";
import {
  bisectCommand,
  describeOutcome,
  describeSet,
  describeSetupChange,
  describeSize,
  describeTrendMethod,
  describeWorstAlarm,
  explainChanges,
  headlineOf,
  labelOfSet,
  remarksOnGroup,
  titleOfGroup,
} from "./wording.ts";

/** A group of changes, or another list under a title. */
interface Part {
  title: string;
  tone?: Verdict;
  remarks: readonly string[];
  columns: readonly Column[];
  rows: readonly Row[];
  /** For the user to paste. */
  command?: string;
}

// A page's charts name every change of every case, so its lists can be short too.
const MOST_ROWS = { terminal: 20, comment: 10, page: 20, paper: Infinity, svg: 0 } as const;

const OVERALL_TONES: Readonly<Record<Trend["overall"], Verdict>> = {
  slower: "slower",
  failed: "failed",
  "no-answer": "inconclusive",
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

/** What makes a row lead to its case's chart. */
type Linker = (series: Series) => Pick<Row, "id" | "whole">;

function linkerOf({ cases }: Trend): Linker {
  const ids = new Map(cases.map(({ series }, id) => [series, id]));
  return (series) => ({ id: ids.get(series), whole: wholeNameOf(series) });
}

function partOfGroup(group: ChangeGroup, trend: Trend, linkTo: Linker): Part {
  // What still stands matters most, and a long list is cut short.
  const stands = ({ undoneAt }: Change): number => Number(undoneAt === undefined);
  const changes = [...group.changes].sort((a, b) => stands(b) - stands(a));
  const rows = changes.map((change): Row => {
    const { label, unit, rule } = change.series;
    const levels = [change.before, change.after].map((level) => formatValue(level, unit));
    const outcome = [describeOutcome(change, trend), describeRule(rule)].filter(Boolean).join("; ");
    const cells = [label, ...levels, describeSize(change), outcome];
    return { cells, tone: toneOf(change), ...linkTo(change.series) };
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

function partOfDrifts(trend: Trend, linkTo: Linker): Part {
  const largestFirst = [...trend.drifts].sort((a, b) => a.speedup - b.speedup);
  const rows = largestFirst.map((drift): Row => {
    const { label, unit } = drift.series;
    const levels = [drift.before, drift.after].map((level) => formatValue(level, unit));
    return {
      cells: [label, ...levels, describeSize(drift), `grows since ${labelOfSet(trend, drift.since)}`],
      tone: "slower",
      ...linkTo(drift.series),
    };
  });
  const title = `${plural(rows.length, "case drifts", "cases drift")} slower`;
  return { title, tone: "slower", remarks: ["No single commit explains a drift."], columns: CHANGE_COLUMNS, rows };
}

function partOfFailures(trend: Trend, linkTo: Linker): Part {
  return {
    title: `${plural(trend.failing.length, "case now fails", "cases now fail")}`,
    tone: "failed",
    remarks: [],
    columns: [{ title: "case", wide: true }, { title: "since" }, { title: "cause", toned: true }],
    rows: trend.failing.map(({ series, since, cause }) => ({
      cells: [series.label, describeSet(trend, since), wordsOfCause(cause)],
      tone: "failed",
      ...linkTo(series),
    })),
  };
}

function partOfSetup(trend: Trend): Part {
  const rows = trend.setupChanges.map((change) => ({
    cells: [describeSet(trend, change.at), describeSetupChange(change)],
  }));
  const columns = [{ title: "set" }, { title: "change", wide: true }];
  return { title: "Changes of the setup", remarks: [], columns, rows: rows.reverse() };
}

function groupOfPart({ title, tone, remarks, columns, rows, command }: Part, mostRows: number): Group {
  const leftOut = rows.length - mostRows;
  const blocks: Block[] = [...paragraphs(remarks), { kind: "table", columns, rows: rows.slice(0, mostRows) }];
  if (leftOut > 0) blocks.push({ kind: "text", text: `And ${leftOut} more, which --csv and --json list.` });
  if (command !== undefined) blocks.push({ kind: "command", text: command });
  return { kind: "group", title, tone, blocks };
}

/** The lists, most pressing first, each with at most `mostRows` rows. */
function listsOf(trend: Trend, mostRows: number): Group[] {
  const linkTo = linkerOf(trend);
  const groups = trend.groups.map((group) => partOfGroup(group, trend, linkTo));
  const parts = [partOfFailures(trend, linkTo), partOfDrifts(trend, linkTo), ...groups, partOfSetup(trend)];
  return parts.filter(({ rows }) => rows.length > 0).map((part) => groupOfPart(part, mostRows));
}

/** The verdict, the reasons to doubt it, and the lists. `details` stand before the method. */
export function blocksOfTrend(trend: Trend, medium: Medium | "terminal", details: readonly Block[] = []): Block[] {
  const { title, text } = headlineOf(trend);
  const finding = medium === "terminal" ? text : `${text}.${describeWorstAlarm(trend)}`;
  return [
    { kind: "banner", tone: OVERALL_TONES[trend.overall], title, text: finding },
    ...holdupBlocks(nextStepsOfTrend(trend)),
    ...paragraphs(trend.warnings, "warning"),
    ...listsOf(trend, MOST_ROWS[medium]),
    ...details,
    { kind: "footnote", text: medium === "terminal" ? explainChanges(trend) : describeTrendMethod(trend) },
  ];
}
