// From the rows of the plain table to its cases.
import { type CaseName, keyed } from "../../core/case_keys.ts";
import { groupBy } from "../../core/collections.ts";
import { inputError, type Place } from "../../core/errors.ts";
import type { CaseResult } from "../../core/result_set.ts";
import { arePlainlyDifferent } from "../../core/samples.ts";
import { quoted } from "../../core/text.ts";
import { conversion } from "../../core/unit_table.ts";
import { caseOf, caseWithout, numberOf, poolRepeats } from "./cases.ts";
import type { Input } from "./reader.ts";
import { checkUnitFlag, knownScale, MILLISECONDS, ruledDirection, type Scale, scaleOf } from "./scales.ts";
import { failureOfRow, isKeyColumn } from "./table_columns.ts";

/** One row of the plain `case,value,unit` table. */
export interface Row {
  name: string;
  values: readonly unknown[];
  unit: string;
  /** Of the column or field that holds the figure. */
  heading: string;
  /** The other cells, by their headings in lower case. */
  further: ReadonlyMap<string, string>;
  place: Place;
  formerName?: string;
}

/** Gives each row's name and keys. The name shows only the keys that tell rows of one name apart. */
function namer(rows: readonly Row[]): (row: Row) => CaseName {
  const columns = new Set<string>();
  for (const { further } of rows) for (const column of further.keys()) columns.add(column);
  const cellOf = ({ further }: Row, column: string): string => further.get(column) ?? "";
  const keyColumns = [...columns].filter((column) => isKeyColumn(column, rows.map((row) => cellOf(row, column))));
  if (keyColumns.length === 0) return ({ name }) => ({ name });
  const byName = groupBy(rows, ({ name }) => name);
  const varying = new Map([...byName].map(([name, own]) => {
    return [name, keyColumns.filter((column) => own.some((row) => cellOf(row, column) !== cellOf(own[0], column)))];
  }));
  return (row) => {
    const keysOf = (names: readonly string[] = []): [string, string][] => names.map((key) => [key, cellOf(row, key)]);
    const { name } = keyed(row.name, keysOf(varying.get(row.name)));
    return { name, stem: row.name, keys: Object.fromEntries(keysOf(keyColumns)) };
  };
}

export function casesOfRows(rows: readonly Row[], { options }: Input): CaseResult[] {
  const nameOf = namer(rows);
  const scales = new Map<string, Scale>();
  const units = new Map<string, string>();
  const cases = rows.map((row) => {
    const { values, unit, further, place } = row;
    if (row.name === "") throw inputError(place, "a row has no case", "Give each row a name");
    const name = row.formerName ? { ...nameOf(row), formerName: row.formerName } : nameOf(row);
    // A row that only says that its case failed needs no unit.
    const failure = failureOfRow(further);
    if (failure) return caseWithout(name, failure, knownScale(unit) ?? MILLISECONDS);
    if (values.every((value) => Number.isNaN(numberOf(value)))) {
      return caseOf(name, values, knownScale(unit) ?? MILLISECONDS);
    }
    const what = options.value ?? row.name;
    // A rule gives a direction to its own cases, and not to the others of their unit.
    const kind = `${ruledDirection(options, what)} ${unit}`;
    const scale = scales.get(kind) ?? scaleOf(unit, options, place, what);
    scales.set(kind, scale);
    checkUnitFlag(row.heading, unit, options, place);
    const earlier = units.get(name.name) ?? scale.unit;
    if (conversion(scale.unit, earlier) === undefined) {
      const cause = `${quoted(name.name)} is given in ${quoted(earlier)} and in ${quoted(scale.unit)}`;
      throw inputError(place, cause, "Give each figure a name of its own");
    }
    units.set(name.name, earlier);
    return caseOf(name, values, scale);
  });
  return poolRepeats(cases).map((item) => {
    return arePlainlyDifferent(item.observations[0]?.samples ?? []) ? { ...item, mixed: true } : item;
  });
}
