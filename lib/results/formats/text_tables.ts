// Tables that are laid out for people. They come in the shape of CSV tables, so `byColumn` and `wholeRows` serve both.
import { splitLines } from "../../core/text.ts";
import type { CsvLine, CsvTable } from "./embedded_csv.ts";
import { endsOpen, type Input } from "./reader.ts";
import { withPlainNumbers } from "./spreadsheet_numbers.ts";

/** Cuts a line into cells, or gives `undefined` where the table has ended. */
type Splitter = (line: string) => string[] | undefined;

/** The line under a header: `|---|--:|`, or runs of dashes with blanks between them. */
const RULE = /^[\s|:+]*[-=]{2}[-=\s|:+]*$/;

/** Lines of a log may stand among the rows, so only a blank one ends the table. */
function splitAtBars(line: string): string[] | undefined {
  if (line.trim() === "") return undefined;
  return line.trim().replace(/^\||\|$/g, "").split("|").map((cell) => cell.trim());
}

/** Each run of dashes starts a column. */
function splitterUnder(rule: string): Splitter {
  const starts = [...rule.matchAll(/[-=]+/g)].map(({ index }, i) => i === 0 ? 0 : index);
  return (line) => line.trim() === "" ? undefined : starts.map((start, i) => line.slice(start, starts[i + 1]).trim());
}

/**
 * Finds the tables whose header has a rule under it: those with bars between their cells, as in Markdown, and those whose
 * rule shows the columns, as nsys prints them. Numbers lose their thousands separators. A table's `line` is that of its
 * header, so a reader can look above it for a title.
 */
export function findTextTables({ text, source }: Input, isHeader: (names: string[]) => boolean): CsvTable[] {
  const all = splitLines(text);
  const openLine = endsOpen(text) ? all.length : 0;
  const tables: CsvTable[] = [];
  for (let at = 0; at + 1 < all.length; at++) {
    const heading = all[at] ?? "";
    const rule = all[at + 1] ?? "";
    if (!RULE.test(rule)) continue;
    const split = heading.includes("|") ? splitAtBars : splitterUnder(rule);
    const header = split(heading);
    if (!header || !isHeader(header)) continue;
    const lines: CsvLine[] = [];
    for (let line = at + 3; line <= all.length; line++) {
      const row = all[line - 1] ?? "";
      const cells = split(row);
      if (!cells || (RULE.test(all[line] ?? "") && isHeader(cells))) break;
      if (!RULE.test(row)) lines.push({ line, cells, isOpen: line === openLine });
    }
    // nsys writes numbers as the locale does. Tables with bars come from printf, with a decimal point.
    const delimiter = split === splitAtBars ? "," : "\t";
    tables.push({ header, line: at + 1, lines: withPlainNumbers({ header, lines }, delimiter, source) });
  }
  return tables;
}
