import { groupBy } from "../../core/collections.ts";
import { formatPlace, inputError, type Place } from "../../core/errors.ts";
import { listSome, quoted } from "../../core/text.ts";
import type { CaseResult } from "../../core/result_set.ts";
import { caseOf, isNumeric, poolRepeats } from "./cases.ts";
import { byColumn, type CsvLine, findTables } from "./embedded_csv.ts";
import { findJson, type JsonObject, objectsIn, refuseBroken } from "./embedded_json.ts";
import { cutShortWarning, type Findings, type Input, textOf, unknownValue } from "./reader.ts";
import { knownScale, type Scale, scaleOf } from "./scales.ts";

/** One row of the plain `case,value,unit` table. */
interface Row {
  name: string;
  values: readonly unknown[];
  unit: string;
  place: Place;
}

interface Rows {
  rows: Row[];
  warnings: string[];
}

/** Whether a last line with no line end has lost cells, or the end of its unit. */
function isCutShort({ cells, isOpen }: CsvLine, header: readonly string[], earlier: readonly Row[]): boolean {
  if (!isOpen || earlier.length === 0) return false;
  if (cells.length < header.length) return earlier.length > 0 && (cells.length > 1 || !cells[0]?.includes(" "));
  if (header.at(-1) !== "unit") return false;
  const unit = cells.at(-1) ?? "";
  return !earlier.some((row) => row.unit === unit) && earlier.some((row) => row.unit.startsWith(unit));
}

function csvRows(input: Input): Rows | undefined {
  const wanted = (input.options.value ?? "value").toLowerCase();
  const lower = (names: string[]): string[] => names.map((name) => name.toLowerCase());
  const isHeader = (names: string[]): boolean =>
    lower(names).includes("case") && lower(names).some((name) => name === "value" || name === wanted);
  const tables = findTables(input, /case/i, isHeader);
  if (tables.length === 0) return undefined;

  const rows: Row[] = [];
  const warnings: string[] = [];
  const doubtful: string[] = [];
  for (const table of tables) {
    const header = lower(table.header);
    if (!header.includes(wanted)) throw unknownValue(input, header.filter((name) => !/^(case|unit)$/.test(name)));
    for (const line of table.lines) {
      const place = { file: input.source, line: line.line };
      const cells = byColumn(header, line.cells);
      const name = cells.get("case") ?? "";
      const value = cells.get(wanted) ?? "";
      // The unit column describes the value column, and no other.
      const unit = wanted === "value" ? cells.get("unit") ?? "" : "";
      if (isCutShort(line, header, rows)) warnings.push(cutShortWarning(input.source));
      else if (line.cells.length > header.length) {
        if (!line.cells.slice(-2).some(isNumeric)) continue;
        if (!knownScale(line.cells.at(-1) ?? "")) doubtful.push(formatPlace(place));
        else throw inputError(place, "the row has more cells than the header", "Quote a name that holds a comma");
      } else if (line.cells.length === 1) continue;
      else if (isNumeric(value) || knownScale(unit) || (value === "" && line.cells.length === header.length)) {
        if (name === "") throw inputError(place, "the row has no case", "Give each row a name");
        rows.push({ name, values: [value], unit, place });
      } else if (line.cells.length === header.length) doubtful.push(formatPlace(place));
    }
  }
  if (doubtful.length > 0) {
    warnings.push(`Lines that look like rows but are none were left out: ${listSome(doubtful)}.`);
  }
  return { rows, warnings };
}

function jsonRows(input: Input): Rows | undefined {
  const wanted = input.options.value ?? "value";
  const nameOf = (object: JsonObject): unknown => object.case ?? ("unit" in object ? object.name : undefined);
  const isRow = (object: JsonObject): boolean =>
    ["string", "number"].includes(typeof nameOf(object)) && ("value" in object || wanted in object);
  const { objects, broken } = findJson(input.text);
  const found = objects.flatMap((object) => isRow(object) ? [object] : Object.values(object).flatMap(objectsIn))
    .filter((object) => isRow(object) || ("case" in object && "unit" in object));

  const damaged = broken.find((start) => /^[^}]*"(case|value)"/.test(input.text.slice(start, start + 500)));
  if (damaged !== undefined && (found.length === 0 || input.origin === "file")) refuseBroken(input, damaged);
  if (!found.some(isRow)) return undefined;
  if (!found.some((object) => wanted in object)) throw unknownValue(input, Object.keys(found[0] ?? {}));
  const rows = found.map((object) => ({
    name: String(nameOf(object)),
    values: [object[wanted]].flat(),
    unit: wanted === "value" ? textOf(object.unit) ?? "" : "",
    place: { file: input.source },
  }));
  const isOpenList = /^\s*\[\s*\{/.test(input.text) && !/\}\s*,?\s*\]/.test(input.text);
  return { rows, warnings: damaged !== undefined || isOpenList ? [cutShortWarning(input.source)] : [] };
}

function toCases(rows: readonly Row[], { options }: Input): CaseResult[] {
  const scales = new Map<string, Scale>();
  const scaleOfRow = ({ name, unit, place }: Row): Scale => {
    const scale = scales.get(unit) ?? scaleOf(unit, options, place, name);
    scales.set(unit, scale);
    return scale;
  };
  const cases = [...groupBy(rows, ({ name }) => name).values()].flatMap((own) => {
    const units = [...new Set(own.map((row) => scaleOfRow(row).unit))];
    const last = own.at(-1);
    if (last && units.length > 1) {
      const cause = `${quoted(last.name)} is given in ${units.map(quoted).join(" and ")}`;
      throw inputError(last.place, cause, "Give each figure a name of its own");
    }
    return own.map((row) => caseOf(row.name, row.values, scaleOfRow(row)));
  });
  return poolRepeats(cases);
}

/** Reads the table that anyone's script can print, as CSV or JSON. A repeated name is a further sample. */
export function readTable(input: Input): Findings | undefined {
  const found = csvRows(input) ?? jsonRows(input);
  return found && { cases: toCases(found.rows, input), warnings: found.warnings };
}
