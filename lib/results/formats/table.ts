import { formatPlace, inputError } from "../../core/errors.ts";
import { isRecord } from "../../core/json.ts";
import { listSome, literal, printable } from "../../core/text.ts";
import { unitInHeading } from "../../core/unit_table.ts";
import { isNumeric } from "./cases.ts";
import { byColumn, type CsvLine, type CsvTable, findTables } from "./embedded_csv.ts";
import { findJson, type JsonObject, objectsIn, refuseBroken } from "./embedded_json.ts";
import { splitFigure } from "./printed_figure.ts";
import { cutShortWarning, type Extracted, type Input, textOf, unknownValue } from "./reader.ts";
import { knownScale } from "./scales.ts";
import { casesOfRows, type Row } from "./table_cases.ts";
import { failureOfRow, figureColumnsOf, nameColumnOf } from "./table_columns.ts";
import { isLabelled, nameAsTriton } from "./triton.ts";

interface Rows {
  rows: Row[];
  warnings: string[];
}

/** The column of the figures, in lower case, and the unit of those that show none. */
interface Wanted {
  column: string;
  unit: string | undefined;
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

function kindOf(line: CsvLine, header: readonly string[], earlier: readonly Row[], wanted: Wanted): Kind {
  if (isCutShort(line, header, earlier)) return "cut short";
  const { cells } = line;
  if (cells.length > header.length) {
    if (!cells.slice(-2).some(isNumeric)) return "text";
    return knownScale(cells.at(-1) ?? "") ? "too wide" : "doubtful";
  }
  const value = cells[header.indexOf(wanted.column)];
  if (cells.length < header.length) {
    if (!isNumeric(value ?? "")) return "text";
    const lacksUnit = header.indexOf("unit") >= cells.length && wanted.unit === undefined;
    if (!lacksUnit) return "row";
    // A line such as `GPUs: 0,1` is of the program's log. Any other is a case, which must not pass unjudged.
    return cells[0]?.includes(": ") ? "doubtful" : "without unit";
  }
  const hasUnit = knownScale(cells[header.indexOf("unit")] ?? "") !== undefined;
  const hasFailed = header.includes("status") && failureOfRow(byColumn(header, cells)) !== undefined;
  return value === "" || isNumeric(value ?? "") || splitFigure(value ?? "") || hasUnit || hasFailed
    ? "row"
    : "doubtful";
}

function lower(names: readonly string[]): string[] {
  return names.map((name) => name.toLowerCase());
}

/** The column that `--value` names, or else the only one that can be the figure. */
function figureColumn({ header, line }: CsvTable, input: Input): string {
  const names = lower(header);
  const asked = input.options.value?.toLowerCase();
  if (asked !== undefined && !names.includes(asked)) {
    throw unknownValue(input, names.filter((name) => name !== nameColumnOf(names) && name !== "unit"));
  }
  const [column = "", ...rivals] = asked === undefined ? figureColumnsOf(names) : [asked];
  if (rivals.length === 0) return column;
  const advice = `Choose with --value, once for each: ${printable(listSome([column, ...rivals], 12))}`;
  throw inputError({ file: input.source, line }, "several columns could be the figure", advice);
}

/** The unit of a row's figure. The column `unit` describes the usual figure, and no other. */
function unitOfRow(heading: string, unitCell: string | undefined): string {
  const isUsual = /^(value|time|duration|elapsed|latency|runtime)$/i.test(heading);
  return (isUsual ? unitCell : unitInHeading(heading)) ?? "";
}

/** The cells that are neither the name nor a figure. */
function furtherOf(cells: Iterable<[string, string]>, used: readonly string[], input: Input): Map<string, string> {
  const taken = new Set(lower(["value", ...used, ...input.values ?? []]));
  const named = [...cells].map(([name, cell]) => [name.toLowerCase(), cell] as const);
  return new Map(named.filter(([name]) => !taken.has(name)));
}

function csvRows(input: Input): Rows | undefined {
  const asked = input.options.value?.toLowerCase();
  const isHeader = (given: string[]): boolean => {
    const names = lower(given);
    if (nameColumnOf(names) === undefined || names.some(isNumeric)) return false;
    // Triton's lines end in their unit, and its x may be called kernel.
    if (!names.includes("case") && names.length > 2 && given.slice(-2).every(isLabelled)) return false;
    return figureColumnsOf(names).length > 0 || (asked !== undefined && names.includes(asked));
  };
  // Under a header with `case`, a line such as `test,,ms` is a row.
  const byCase = findTables(input, /case/i, (names) => lower(names).includes("case") && isHeader(names));
  const tables = byCase.length > 0 ? byCase : findTables(input, /name|benchmark|kernel|test/i, isHeader);
  if (tables.length === 0) return undefined;
  const rows: Row[] = [];
  const warnings: string[] = [];
  const doubtful: string[] = [];
  for (const table of tables) {
    const header = lower(table.header);
    const nameColumn = nameColumnOf(header) ?? "";
    const column = figureColumn(table, input);
    const heading = table.header[header.indexOf(column)] ?? "";
    for (const line of table.lines) {
      const place = { file: input.source, line: line.line };
      const kind = kindOf(line, header, rows, { column, unit: input.options.unit });
      if (kind === "too wide") {
        throw inputError(place, "the row has more cells than the header", "Quote a name that holds a comma");
      }
      if (kind === "without unit") throw inputError(place, "the row has no unit", "Add it, or give --unit");
      if (kind === "cut short") warnings.push(cutShortWarning(input.source));
      if (kind === "doubtful") doubtful.push(formatPlace(place));
      if (kind !== "row") continue;
      const cells = byColumn(header, line.cells);
      const cell = cells.get(column) ?? "";
      const [, number = cell, ownUnit] = splitFigure(cell) ? /^([\d.]+(?:e[+-]?\d+)?) *(\D.*)$/i.exec(cell) ?? [] : [];
      const unit = ownUnit ?? unitOfRow(heading, cells.get("unit"));
      const further = furtherOf(cells, [nameColumn, column], input);
      const formerName = nameAsTriton(table.header, line.cells, header.indexOf(column));
      rows.push({ name: cells.get(nameColumn) ?? "", values: [number], unit, heading, further, place, formerName });
    }
  }
  if (doubtful.length > 0) {
    warnings.push(`Lines without a case, a number and a unit were left out: ${listSome(doubtful)}.`);
  }
  return { rows, warnings };
}

/** Puts the numbers of a field in quotes, since parsing would lose the zeros of 1.500, which show its step. */
function withQuotedNumbers(text: string, field: string): string {
  const name = literal(field);
  const ofField = new RegExp(String.raw`("${name}"\s*:\s*)(\[[\d\s.,eE+-]*\]|[\d.eE+-]+)`, "g");
  return text.replace(ofField, (_, key: string, numbers: string) => key + numbers.replace(/-?\d[\d.eE+-]*/g, '"$&"'));
}

function cellsOfObject(object: JsonObject): [string, string][] {
  return Object.entries(object).flatMap(([name, value]): [string, string][] => {
    if (isRecord(value)) return name === "error" ? [[name, JSON.stringify(value)]] : cellsOfObject(value);
    // A long list is of samples, and a short one may be a shape.
    return Array.isArray(value) && !value.every(Number.isInteger) ? [] : [[name, String(value ?? "")]];
  });
}

function jsonRows(input: Input): Rows | undefined {
  const wanted = input.options.value ?? "value";
  const nameOf = (object: JsonObject): string => {
    const name = object.case ?? ("unit" in object ? object.name : undefined);
    return typeof name === "number" ? String(name) : textOf(name)?.trim() ?? "";
  };
  // A line of progress may have a case and a status too.
  const tellsOfFailure = ({ status, error }: JsonObject): boolean => !!error || /fail|error|skip/i.test(`${status}`);
  const isRow = (object: JsonObject): boolean =>
    nameOf(object) !== "" && ("value" in object || wanted in object || tellsOfFailure(object));
  const isPartOfRow = (object: JsonObject): boolean =>
    ["case", wanted, "unit"].filter((key) => key in object).length > 1;
  const quotedText = findJson(withQuotedNumbers(input.text, wanted));
  const { objects } = quotedText;
  // The quotes move what follows them.
  const { broken } = quotedText.broken.length > 0 ? findJson(input.text) : quotedText;
  const found = objects.flatMap((object) =>
    isRow(object) || isPartOfRow(object) ? [object] : Object.values(object).flatMap(objectsIn)
  )
    .filter((object) => isRow(object) || isPartOfRow(object));

  const damaged = broken.find((start) => /^[^}]*"case"/.test(input.text.slice(start, start + 500)));
  const hasRows = found.some(isRow);
  if (damaged !== undefined && (!hasRows || input.origin === "file")) refuseBroken(input, damaged);
  if (!hasRows) return undefined;
  if (!found.some((object) => wanted in object || !("value" in object))) {
    throw unknownValue(input, Object.keys(found[0] ?? {}));
  }
  const rows = found.map((object) => ({
    name: nameOf(object),
    values: [object[wanted]].flat(),
    unit: unitOfRow(wanted, textOf(object.unit)?.trim()),
    heading: wanted,
    further: furtherOf(cellsOfObject(object), ["case" in object ? "case" : "name", wanted], input),
    place: { file: input.source },
  }));
  const isOpenList = /^\s*\[\s*\{/.test(input.text) && !/\}[\s,]*\]/.test(input.text);
  const isCut = isOpenList || broken.some((start) => start === damaged || !input.text.includes("}", start));
  return { rows, warnings: isCut ? [cutShortWarning(input.source)] : [] };
}

/** Reads the table that anyone's script can print, as CSV or JSON. A repeated name is a further sample. */
export function readTable(input: Input): Extracted | undefined {
  const found = csvRows(input) ?? jsonRows(input);
  return found && { cases: casesOfRows(found.rows, input), warnings: found.warnings };
}
