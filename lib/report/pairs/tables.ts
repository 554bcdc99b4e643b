import { worstFirst } from "../../compare/order.ts";
import type { Verdict } from "../../compare/types.ts";
import { distinct } from "../../core/collections.ts";
import { wholeNameOf } from "../../core/kernel_names/case_labels.ts";
import { withCommas } from "../../core/numbers.ts";
import type { ResultSet } from "../../core/result_set.ts";
import type { Column, Table } from "../blocks.ts";
import { namerOf, namesOfSets } from "../set_names.ts";
import { describeChange, formatCaseInterval, formatP, formatRatio, formatSide, intervalOf } from "../wording.ts";
import { formatSampleRange } from "./baseline.ts";
import type { Entry } from "./types.ts";

/** The sign of each verdict, so that colour is never the only one. */
export const SIGNS: Readonly<Record<Verdict, string>> = {
  slower: "▼",
  faster: "▲",
  same: "=",
  inconclusive: "?",
  failed: "×",
  skipped: "–",
  unmatched: "≠",
};

/** A column with the way to fill it. */
export interface Field<T> extends Column {
  text(item: T): string;
  key?(item: T): number | undefined;
}

function columnsOf<T>(fields: readonly Field<T>[]): Column[] {
  return fields.map(({ text: _text, key: _key, ...column }) => column);
}

export const VERDICT_FIELD: Field<Entry> = {
  title: "Verdict",
  toned: true,
  text: ({ judged }) => judged ? `${SIGNS[judged.verdict]} ${describeChange(judged)}` : "",
};

export const CASE_FIELD: Field<Entry> = { title: "Case", wide: true, text: ({ label }) => label };

function sideField(index: number, title: string): Field<Entry> {
  return {
    title,
    align: "right",
    labelled: true,
    inUnit: true,
    text: ({ sides, sets, unit }) => formatSide(sides[index], sets[index]?.unit ?? unit),
    key: ({ sides }) => sides[index]?.centre,
  };
}

const SPEEDUP_FIELD: Field<Entry> = {
  title: "Speedup",
  align: "right",
  text: ({ judged }) => judged?.speedup === undefined ? "" : formatRatio(judged.speedup),
  key: ({ judged }) => judged?.speedup,
};

/** With one process a side these are empty, and are left out. */
const CERTAINTY_FIELDS: readonly Field<Entry>[] = [
  {
    title: "95% interval",
    align: "right",
    minor: true,
    text: ({ judged }) => judged ? formatCaseInterval(judged) : "",
    key: ({ judged }) => judged && intervalOf(judged)?.low,
  },
  { title: "p", align: "right", minor: true, text: ({ judged }) => formatP(judged?.p), key: ({ judged }) => judged?.p },
];

const LONE_FIELDS: readonly Field<Entry>[] = [
  {
    title: "Range of samples",
    align: "right",
    minor: true,
    inUnit: true,
    text: ({ sides: [side], unit }) => side ? formatSampleRange(side.result, unit) : "",
    key: ({ sides }) => sides[0]?.centre,
  },
  {
    title: "Processes",
    align: "right",
    minor: true,
    text: ({ sides }) => String(sides[0]?.result.observations.length ?? 0),
    key: ({ sides }) => sides[0]?.result.observations.length,
  },
];

/** The columns that suit these entries. */
export function fieldsFor(entries: readonly Entry[]): Field<Entry>[] {
  const setsAt = (index: number): ResultSet[] => distinct(entries.map(({ sets }) => sets[index]));
  const references = setsAt(0);
  const candidates = setsAt(1);
  const isJudged = candidates.length > 0;
  const nameOf = namerOf(distinct([...references, ...candidates]));
  const title = ([only, ...others]: ResultSet[], general: string): string =>
    only && others.length === 0 ? nameOf(only) : general;
  const run: Field<Entry> = {
    title: "Run",
    wide: true,
    text: ({ sets }) =>
      distinct(references.length > 1 ? sets.toReversed() : sets.slice(1)).map(nameOf).join(" against "),
  };
  const certainty = CERTAINTY_FIELDS.filter((field) => entries.some((entry) => field.text(entry) !== ""));
  const elements: Field<Entry> = {
    title: "Elements",
    align: "right",
    minor: true,
    text: ({ elements }) => elements === undefined ? "" : withCommas(elements),
    key: ({ elements }) => elements,
  };
  return [
    ...(isJudged ? [VERDICT_FIELD] : []),
    CASE_FIELD,
    ...(references.length > 1 || candidates.length > 1 ? [run] : []),
    ...(entries.some((entry) => entry.elements !== undefined) ? [elements] : []),
    sideField(0, title(references, isJudged ? "Reference" : "Result")),
    ...(isJudged ? [sideField(1, title(candidates, "New")), SPEEDUP_FIELD, ...certainty] : LONE_FIELDS),
  ];
}

export function entryTable(entries: readonly Entry[], fields: readonly Field<Entry>[] = fieldsFor(entries)): Table {
  const rows = entries.map((entry) => ({
    cells: fields.map((field) => field.text(entry)),
    keys: fields.map((field) => field.key?.(entry)),
    tone: entry.judged?.verdict,
    note: entry.note,
    whole: wholeNameOf(entry),
    id: entry.id,
  }));
  return { kind: "table", columns: columnsOf(fields), rows };
}

/** The judged entries, worst first, then the others. */
export function worstEntriesFirst(entries: readonly Entry[]): Entry[] {
  const byCase = new Map(entries.flatMap((entry) => entry.judged ? [[entry.judged, entry]] : []));
  return [
    ...worstFirst([...byCase.keys()]).flatMap((item) => byCase.get(item) ?? []),
    ...entries.filter(({ judged }) => !judged),
  ];
}

/** More sets than this, side by side, would push figures out of view. */
const MOST_SETS_ACROSS = 3;

/** A case's own cells, and its figures in each set. */
export interface RowBySet {
  id: number;
  cells: readonly string[];
  figures: readonly (readonly string[])[];
}

/**
 * A table with the same figures for each set: side by side for a few sets, else with a row for each. `figureColumns`
 * gives the columns of one set from its name, or from none where it has rows.
 */
export function tableBySet(
  sets: readonly ResultSet[],
  { columns, rows }: { columns: readonly Column[]; rows: readonly RowBySet[] },
  figureColumns: (name?: string) => Column[],
): Table {
  const names = namesOfSets(sets);
  if (sets.length <= MOST_SETS_ACROSS) {
    return {
      kind: "table",
      columns: [...columns, ...names.flatMap((name) => figureColumns(name))],
      rows: rows.map(({ id, cells, figures }) => ({ id, cells: [...cells, ...figures.flat()] })),
    };
  }
  return {
    kind: "table",
    columns: [...columns, { title: "Run", wide: true }, ...figureColumns()],
    rows: rows.flatMap(({ id, cells, figures }) =>
      names.map((name, index) => ({ id, cells: [...cells, name, ...figures[index] ?? []] }))
    ),
  };
}
