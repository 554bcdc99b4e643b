import { parseCsv, unguardCell } from "../core/csv.ts";
import { unlessRefused } from "../core/errors.ts";

/** The columns of a list that has a header. */
export interface ListColumns {
  delimiter: string;
  width: number;
  /** The columns whose names say that they hold commands. */
  commandColumns: readonly number[];
  countColumn?: number;
}

const DELIMITERS = ["\t", ";", ",", "|"];
const MAX_HEADER_LENGTH = 4096;
const COMMAND_NAME = /^(?:\w+[ _-]){0,2}(?:shapes?|commands?|cmds?|\w*driver)(?:[ _-]lines?)?$/i;
const COUNT_NAME =
  /^(?:(?:#|n|no\.?|num|number|total|call)[ _-]?(?:of )?)?(?:counts?|calls|occurrences|freq(?:uency)?)$/i;

/** Gives `undefined` for a line that is no whole row. */
export function splitRow(line: string, delimiter: string): string[] | undefined {
  if (!line.includes('"')) return line.split(delimiter).map(unguardCell);
  // A blank before a quote would keep it from counting as one.
  const tight = line.replaceAll(`${delimiter} "`, `${delimiter}"`);
  return unlessRefused(() => parseCsv(tight, "", delimiter))?.[0]?.cells;
}

/** The table that a line heads, if it names a column of commands or counts. */
export function readHeader(line: string): ListColumns | undefined {
  if (line.length > MAX_HEADER_LENGTH || !/shape|command|cmd|driver|count|calls|occurrences|freq/i.test(line)) {
    return undefined;
  }
  for (const delimiter of [...DELIMITERS.filter((candidate) => line.includes(candidate)), "\t"]) {
    const names = splitRow(line, delimiter)?.map((name) => name.trim()) ?? [];
    const commandColumns = names.flatMap((name, i) => COMMAND_NAME.test(name) ? i : []);
    const count = names.findIndex((name) => COUNT_NAME.test(name));
    if (commandColumns.length === 0 && count < 0) continue;
    return { delimiter, width: names.length, commandColumns, countColumn: count < 0 ? undefined : count };
  }
  return undefined;
}

/** The table whose header has names of the user's own, going by the line above its first row. */
export function guessTable(above: string, row: string): ListColumns | undefined {
  for (const delimiter of above.length > MAX_HEADER_LENGTH ? [] : DELIMITERS) {
    const width = splitRow(above, delimiter)?.length ?? 0;
    if (width > 1 && splitRow(row, delimiter)?.length === width) return { delimiter, width, commandColumns: [] };
  }
  return undefined;
}

/** A count as spreadsheets write it: `1200`, `1,200`, `1 200`, `1.2E+03` or `12.0`. An empty cell is 1. */
export function readCount(cell: string): number | undefined {
  const text = cell.trim().replace(/[.,]0{1,2}$/, "");
  if (/^\d(?:[.,]\d+)?e\+?0?\d$/i.test(text)) return Math.round(Number(text.replace(",", ".")));
  // 12.000 could be twelve or twelve thousand.
  if (/^\d{1,3}\.000$/.test(text) || !/^(?:\d{0,15}|[1-9]\d{0,2}(?:[,.'\s]\d{3}){1,4})$/.test(text)) return undefined;
  return text === "" ? 1 : Number(text.replace(/\D/g, ""));
}
