import { formatPlace, inputError, type Place } from "../../core/errors.ts";
import { listSome, quoted } from "../../core/text.ts";
import type { CaseResult } from "../../core/result_set.ts";
import { caseOf, isNumeric, numberOf, poolRepeats } from "./cases.ts";
import { byColumn, type CsvLine, findTables } from "./embedded_csv.ts";
import { findJson, type JsonObject, objectsIn, refuseBroken } from "./embedded_json.ts";
import { cutShortWarning, type Extracted, type Input, textOf, unknownValue } from "./reader.ts";
import { knownScale, MILLISECONDS, type Scale, scaleOf } from "./scales.ts";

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

/** What a line after the header is. A `doubtful` one is left out with a warning, and other `text` silently. */
type Kind = "row" | "text" | "doubtful" | "cut short" | "too wide" | "without unit";

/** Whether a last line with no line end has lost cells, or the end of its unit. */
function isCutShort({ cells, isOpen }: CsvLine, header: readonly string[], earlier: readonly Row[]): boolean {
  if (!isOpen || earlier.length === 0) return false;
  if (cells.length < header.length) return cells.length > 1 || !cells[0]?.includes(" ");
  if (header.at(-1) !== "unit") return false;
  const unit = cells.at(-1) ?? "";
  return !earlier.some((row) => row.unit === unit) && earlier.some((row) => row.unit.startsWith(unit));
}

function kindOf(line: CsvLine, header: readonly string[], earlier: readonly Row[], input: Input): Kind {
  if (isCutShort(line, header, earlier)) return "cut short";
  const { cells } = line;
  if (cells.length > header.length) {
    if (!cells.slice(-2).some(isNumeric)) return "text";
    return knownScale(cells.at(-1) ?? "") ? "too wide" : "doubtful";
  }
  const value = cells[header.indexOf(wantedColumn(input))];
  if (cells.length < header.length) {
    if (!isNumeric(value ?? "")) return "text";
    const lacksUnit = header.indexOf("unit") >= cells.length && input.options.unit === undefined;
    if (!lacksUnit) return "row";
    // A line such as `GPUs: 0,1` is of the program's log. Any other is a case, which must not pass unjudged.
    return cells[0]?.includes(": ") ? "doubtful" : "without unit";
  }
  const hasUnit = knownScale(cells[header.indexOf("unit")] ?? "") !== undefined;
  return value === "" || isNumeric(value ?? "") || hasUnit ? "row" : "doubtful";
}

function wantedColumn({ options }: Input): string {
  return (options.value ?? "value").toLowerCase();
}

function csvRows(input: Input): Rows | undefined {
  const wanted = wantedColumn(input);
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
      const kind = kindOf(line, header, rows, input);
      if (kind === "too wide") {
        throw inputError(place, "the row has more cells than the header", "Quote a name that holds a comma");
      }
      if (kind === "without unit") throw inputError(place, "the row has no unit", "Add it, or give --unit");
      if (kind === "cut short") warnings.push(cutShortWarning(input.source));
      if (kind === "doubtful") doubtful.push(formatPlace(place));
      if (kind !== "row") continue;
      const cells = byColumn(header, line.cells);
      // The unit column describes the value column, and no other.
      const unit = wanted === "value" ? cells.get("unit") ?? "" : "";
      rows.push({ name: cells.get("case") ?? "", values: [cells.get(wanted)], unit, place });
    }
  }
  if (doubtful.length > 0) {
    warnings.push(`Lines without a case, a number and a unit were left out: ${listSome(doubtful)}.`);
  }
  return { rows, warnings };
}

function jsonRows(input: Input): Rows | undefined {
  const wanted = input.options.value ?? "value";
  const nameOf = (object: JsonObject): string => {
    const name = object.case ?? ("unit" in object ? object.name : undefined);
    return typeof name === "number" ? String(name) : textOf(name)?.trim() ?? "";
  };
  const isRow = (object: JsonObject): boolean => nameOf(object) !== "" && ("value" in object || wanted in object);
  const isPartOfRow = (object: JsonObject): boolean =>
    ["case", wanted, "unit"].filter((key) => key in object).length > 1;
  const { objects, broken } = findJson(input.text);
  const found = objects.flatMap((object) =>
    isRow(object) || isPartOfRow(object) ? [object] : Object.values(object).flatMap(objectsIn)
  )
    .filter((object) => isRow(object) || isPartOfRow(object));

  const damaged = broken.find((start) => /^[^}]*"case"/.test(input.text.slice(start, start + 500)));
  const hasRows = found.some(isRow);
  if (damaged !== undefined && (!hasRows || input.origin === "file")) refuseBroken(input, damaged);
  if (!hasRows) return undefined;
  if (!found.some((object) => wanted in object)) throw unknownValue(input, Object.keys(found[0] ?? {}));
  const rows = found.map((object) => ({
    name: nameOf(object),
    values: [object[wanted]].flat(),
    unit: wanted === "value" ? textOf(object.unit)?.trim() ?? "" : "",
    place: { file: input.source },
  }));
  const isOpenList = /^\s*\[\s*\{/.test(input.text) && !/\}[\s,]*\]/.test(input.text);
  const isCut = isOpenList || broken.some((start) => start === damaged || !input.text.includes("}", start));
  return { rows, warnings: isCut ? [cutShortWarning(input.source)] : [] };
}

function toCases(rows: readonly Row[], { options }: Input): CaseResult[] {
  const scales = new Map<string, Scale>();
  const units = new Map<string, string>();
  const cases = rows.map(({ name, values, unit, place }) => {
    if (name === "") throw inputError(place, "a row has no case", "Give each row a name");
    // A row that only says that its case failed needs no unit.
    if (values.every((value) => Number.isNaN(numberOf(value)))) {
      return caseOf(name, values, knownScale(unit) ?? MILLISECONDS);
    }
    const scale = scales.get(unit) ?? scaleOf(unit, options, place, name);
    scales.set(unit, scale);
    const earlier = units.get(name) ?? scale.unit;
    if (earlier !== scale.unit) {
      const cause = `${quoted(name)} is given in ${quoted(earlier)} and in ${quoted(scale.unit)}`;
      throw inputError(place, cause, "Give each figure a name of its own");
    }
    units.set(name, scale.unit);
    return caseOf(name, values, scale);
  });
  return poolRepeats(cases);
}

/** Reads the table that anyone's script can print, as CSV or JSON. A repeated name is a further sample. */
export function readTable(input: Input): Extracted | undefined {
  const found = csvRows(input) ?? jsonRows(input);
  return found && { cases: toCases(found.rows, input), warnings: found.warnings };
}
