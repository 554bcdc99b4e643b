import { inputError, type Place } from "../../core/errors.ts";
import { checkLineLength } from "../../core/limits.ts";
import { formatPythonFloat, parseInteger, parseNumber, provesDecimalComma } from "../../core/numbers.ts";
import { usableSamples } from "../../core/samples.ts";
import { joinLines, listSome, plural, printable, quoted, splitLines } from "../../core/text.ts";

export type Meta = Readonly<Record<string, string>>;

export interface DatRow {
  token: string;
  timesMs: readonly number[];
}

/** A `.dat` file of rocfft-perf. A token that was run twice has two rows. */
export interface Dat {
  meta: Meta;
  rows: readonly DatRow[];
  warnings?: readonly string[];
}

/** Writes any of rocfft-perf's tables: the `# key: value` lines, then the rows. */
export function formatMetaTable(meta: Meta, rows: readonly (readonly string[])[], separator = "\t"): string {
  const head = Object.entries(meta).map(([key, value]) => printable(`# ${key}: ${value}`));
  return joinLines([...head, ...rows.map((row) => row.join(separator))]);
}

export function formatDat({ meta, rows }: Dat): string {
  return formatMetaTable(
    meta,
    rows.map(({ token, timesMs }) => [token, String(timesMs.length), ...timesMs.map(formatPythonFloat)]),
  );
}

function unquote(cell: string): string {
  const text = cell.trim();
  return text.length > 1 && text[0] === '"' && text.endsWith('"')
    ? text.slice(1, -1).replaceAll('""', '"').trim()
    : text;
}

/** Splits at tabs, or at what a spreadsheet or an editor put in their place. */
function splitAtSeparator(line: string): string[] {
  if (line.includes("\t")) return line.split("\t");
  if (line.includes(";")) return line.split(";");
  if (line.includes("|")) return line.split("|");
  const hasCommas = /^("[^"]*"|[^\s,]*)\s*,/.test(line);
  if (!hasCommas) return line.trim().split(/\s+/);
  return [...line.matchAll(/(?:^|,)(\s*"[^"]*"\s*(?=,|$)|[^,]*)/g)].map(([, cell = ""]) => cell);
}

function splitCells(line: string): string[] {
  const trimmed = splitAtSeparator(line).map(unquote);
  while (trimmed.at(-1) === "") trimmed.pop();
  // An empty first column, unless it is the token that is missing.
  while (trimmed[0] === "" && parseNumber(trimmed[1] ?? "") === undefined) trimmed.shift();
  return trimmed;
}

/** A `#` line without the quotes and the empty cells that a spreadsheet adds. */
function commentOf(line: string): string {
  let end = line.length;
  while (end > 0) {
    if (/[\s;,|]/.test(line.charAt(end - 1))) end--;
    else if (/^[\t;,|]""$/.test(line.slice(end - 3, end))) end -= 3;
    else break;
  }
  return unquote(line.slice(0, end));
}

function parseTimes(cells: readonly string[], place: Place, hasDecimalComma: () => boolean): number[] {
  const times = cells.map((cell) => {
    const time = parseNumber(cell) ?? (hasDecimalComma() ? parseNumber(cell.replace(",", ".")) : undefined);
    if (time !== undefined && time >= 0) return time;
    const advice = cell.includes(",")
      ? "Write it with a decimal point and no thousands separator"
      : "Mend or delete the row";
    throw inputError(place, `${quoted(cell)} is not a time in ms`, advice);
  });
  if (usableSamples(times)) return times;
  throw inputError(
    place,
    cells.length === 0 ? "the row has no times" : "the median time is 0",
    "Run the case again, or delete the row",
  );
}

/** A row just as `run` writes it, read quickly. Anything else is left to the careful way. */
function parseCleanRow(line: string): DatRow | undefined {
  const tab = line.indexOf("\t");
  const token = line.slice(0, tab);
  const numbers = line.slice(tab + 1);
  if (tab < 1 || /[\s"]/.test(token) || /[^\d\t.e+-]/.test(numbers)) return undefined;
  try {
    const timesMs: number[] = JSON.parse(`[${numbers.replaceAll("\t", ",")}]`);
    return timesMs.shift() === timesMs.length && usableSamples(timesMs) ? { token, timesMs } : undefined;
  } catch {
    return undefined;
  }
}

/** Tells a title or a header that someone put above the rows from a damaged first row. */
function isHeading(token: string, count: number | undefined, cells: readonly string[]): boolean {
  if (/^token$/i.test(token)) return count === undefined;
  const hasTimes = cells.length > 0 && (count !== undefined || cells.every((cell) => /^\d+[.,]\d/.test(cell)));
  return !hasTimes && !token.includes("_len_");
}

/** Reads a `.dat` file, also as a spreadsheet saves it. */
export function parseDat(text: string, file: string): Dat {
  const meta: Record<string, string> = {};
  const rows: DatRow[] = [];
  const miscounted: string[] = [];
  const lines = splitLines(text);
  let decimalComma: boolean | undefined;
  const hasDecimalComma = (): boolean =>
    decimalComma ??= lines.some((line) => splitCells(line).slice(2).some(provesDecimalComma));
  lines.forEach((line, index) => {
    const place = { file, line: index + 1 };
    checkLineLength(line.length, place);
    if (/^\s*"?\s*#/.test(line)) {
      const comment = commentOf(line);
      const colon = comment.indexOf(":");
      const key = comment.slice(1, colon).trim();
      if (colon > 0) meta[key.toLowerCase() === "title" ? "title" : key] = comment.slice(colon + 1).trim();
      return;
    }
    const clean = parseCleanRow(line);
    if (clean) return void rows.push(clean);
    const [token, countText = "", ...cells] = splitCells(line);
    if (token === undefined) return;
    const count = parseInteger(countText.replace(/[.,]0+$/, ""));
    if (rows.length === 0 && index < lines.length - 1 && isHeading(token, count, cells)) return;
    if (token === "" || count === undefined) {
      throw inputError(place, "expected a token, a count and times", "Mend or delete the row");
    }
    if (cells.length < count && index === lines.length - 1 && !/[\r\n]$/.test(text)) {
      throw inputError(
        place,
        `the row is cut short, at ${cells.length} of ${count} times`,
        "Run the case again, or delete the row",
      );
    }
    if (cells.length > count && line.includes(",") && !/[\t;|"]/.test(line) && !cells.join().includes(".")) {
      throw inputError(place, "commas seem to be both separators and decimal commas", "Save the file with tabs");
    }
    if (cells.length !== count) miscounted.push(String(place.line));
    rows.push({ token, timesMs: parseTimes(cells, place, hasDecimalComma) });
  });
  if (!meta.title) throw inputError({ file, line: 1 }, "the file has no title", 'Begin it with a line "# title: TAG"');
  const where = `${plural(miscounted.length, "row")} (line ${listSome(miscounted)})`;
  const warnings = miscounted.length === 0 ? [] : [`${file}: the count differs from the number of times in ${where}.`];
  return { meta, rows, warnings };
}
