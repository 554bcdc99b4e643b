import { inputError } from "../../core/errors.ts";
import { provesDecimalComma } from "../../core/numbers.ts";
import { quoted } from "../../core/text.ts";

const WITH_DECIMAL_POINT = /^[+-]?[1-9]\d{0,2}([,\s]\d{3})+(\.\d+)?$/;
const WITH_DECIMAL_COMMA = /^[+-]?([1-9]\d{0,2}([.\s]\d{3})+|\d+)(,\d+(e[+-]?\d+)?)?$/i;
const EITHER = /^[+-]?[1-9]\d{0,2},\d{3}$/;
/** These columns hold names, which may look like numbers. */
const TEXT_COLUMN = /^(case|name|label)$/i;

interface Line {
  line: number;
  cells: string[];
}

/** Rewrites numbers as a spreadsheet may have saved them, such as `1,234.5` or `1.234,5`, in the plain form `1234.5`. */
export function withPlainNumbers<L extends Line>(
  { header, lines }: { header: readonly string[]; lines: readonly L[] },
  delimiter: string,
  file: string,
): L[] {
  const isText = header.map((name) => TEXT_COLUMN.test(name));
  const any = (test: (cell: string) => boolean): boolean =>
    lines.some(({ cells }) => cells.some((cell, i) => !isText[i] && test(cell)));
  const hasDecimalPoint = delimiter === "," ||
    any((cell) => /^\d[\d,]*\.\d+$/.test(cell) && !WITH_DECIMAL_COMMA.test(cell));
  const hasDecimalComma = !hasDecimalPoint &&
    any((cell) => WITH_DECIMAL_COMMA.test(cell) && provesDecimalComma(cell.replace(/[.\s]/g, "")));

  const plain = (cell: string, line: number): string => {
    if (hasDecimalComma) return WITH_DECIMAL_COMMA.test(cell) ? cell.replace(/[.\s]/g, "").replace(",", ".") : cell;
    if (!WITH_DECIMAL_POINT.test(cell)) return cell;
    if (hasDecimalPoint || !EITHER.test(cell)) return cell.replace(/[,\s]/g, "");
    const cause = `the comma in ${quoted(cell)} could mark decimals or thousands`;
    throw inputError({ file, line }, cause, "Save the numbers with a decimal point and no other mark");
  };
  return lines.map((row) => ({ ...row, cells: row.cells.map((cell, i) => isText[i] ? cell : plain(cell, row.line)) }));
}
