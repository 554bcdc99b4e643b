import { worstFirst } from "../../compare/compare.ts";
import type { Verdict } from "../../compare/types.ts";
import { distinct } from "../../core/collections.ts";
import type { ResultSet } from "../../core/result_set.ts";
import { formatValue } from "../../core/units.ts";
import { sorted } from "../../stats/summary.ts";
import { runNames } from "../run_names.ts";
import { describeChange, formatInterval, formatP, formatRatio, formatSide } from "../wording.ts";

import type { Column, Entry, Table } from "./types.ts";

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
    text: ({ sides, sets }) => formatSide(sides[index], sets[0]!.unit),
    key: ({ sides }) => sides[index]?.centre,
  };
}

const JUDGED_FIELDS: readonly Field<Entry>[] = [
  {
    title: "Speedup",
    align: "right",
    minor: true,
    text: ({ judged }) => judged?.speedup === undefined ? "" : formatRatio(judged.speedup),
    key: ({ judged }) => judged?.speedup,
  },
  {
    title: "95% interval",
    align: "right",
    minor: true,
    text: ({ judged }) => judged?.low === undefined ? "" : formatInterval({ low: judged.low, high: judged.high! }),
    key: ({ judged }) => judged?.low,
  },
  { title: "p", align: "right", minor: true, text: ({ judged }) => formatP(judged?.p), key: ({ judged }) => judged?.p },
];

const LONE_FIELDS: readonly Field<Entry>[] = [
  {
    title: "Range of samples",
    align: "right",
    minor: true,
    text({ sides, sets }) {
      const samples = sorted(sides[0]!.result.observations.flatMap(({ samples }) => samples));
      return samples.length < 2 ? "" : [0, -1].map((at) => formatValue(samples.at(at)!, sets[0]!.unit)).join(" to ");
    },
    key: ({ sides }) => sides[0]!.centre,
  },
  {
    title: "Processes",
    align: "right",
    minor: true,
    text: ({ sides }) => String(sides[0]!.result.observations.length),
    key: ({ sides }) => sides[0]!.result.observations.length,
  },
];

/** The columns that suit these entries. */
export function fieldsFor(entries: readonly Entry[]): Field<Entry>[] {
  const setsAt = (index: number): ResultSet[] => distinct(entries.map(({ sets }) => sets[index]));
  const [references, candidates] = [setsAt(0), setsAt(1)];
  const isJudged = candidates.length > 0;
  const all = distinct([...references, ...candidates]);
  const names = runNames(all, 16);
  const nameOf = (set: ResultSet): string => names[all.indexOf(set)]!;
  const title = (found: ResultSet[], general: string): string => found.length === 1 ? nameOf(found[0]!) : general;
  const run: Field<Entry> = {
    title: "Run",
    text: ({ sets }) => (references.length > 1 ? [...sets].reverse() : [sets[1]!]).map(nameOf).join(" against "),
  };
  const elements: Field<Entry> = {
    title: "Elements",
    align: "right",
    minor: true,
    text: ({ elements }) => String(elements ?? "").replace(/\B(?=(\d{3})+$)/g, ","),
    key: ({ elements }) => elements,
  };
  return [
    ...(isJudged ? [VERDICT_FIELD] : []),
    CASE_FIELD,
    ...(references.length > 1 || candidates.length > 1 ? [run] : []),
    ...(entries.some((entry) => entry.elements !== undefined) ? [elements] : []),
    sideField(0, title(references, isJudged ? "Reference" : "Result")),
    ...(isJudged ? [sideField(1, title(candidates, "New")), ...JUDGED_FIELDS] : LONE_FIELDS),
  ];
}

export function entryTable(entries: readonly Entry[], fields: readonly Field<Entry>[] = fieldsFor(entries)): Table {
  const rows = entries.map((entry) => ({
    cells: fields.map((field) => field.text(entry)),
    keys: fields.map((field) => field.key?.(entry)),
    tone: entry.judged?.verdict,
    note: entry.note,
    id: entry.id,
  }));
  return { kind: "table", columns: columnsOf(fields), rows };
}

/** The judged entries, worst first, then the others. */
export function worstEntriesFirst(entries: readonly Entry[]): Entry[] {
  const byCase = new Map(entries.flatMap((entry) => entry.judged ? [[entry.judged, entry]] : []));
  return [
    ...worstFirst([...byCase.keys()]).map((item) => byCase.get(item)!),
    ...entries.filter(({ judged }) => !judged),
  ];
}
