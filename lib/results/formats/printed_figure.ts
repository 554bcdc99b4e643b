// A figure as it was printed: its value, its unit, and the step of its last digit.
import { parseNumber } from "../../core/numbers.ts";
import { knownScale, type Scale } from "./scales.ts";

/** What one in the last digit is worth: 0.001 for `0.003`, and 10 for `1.25e3`. */
export function stepOf(number: string): number | undefined {
  const text = number.trim();
  if (parseNumber(text) === undefined) return undefined;
  const [, decimals = "", exponent = "0"] = /(?:\.(\d*))?(?:e([+-]?\d+))?$/i.exec(text) ?? [];
  return Number(`1e${Number(exponent) - decimals.length}`);
}

/** A cell that holds a number and a known unit, such as `182.400 us` or `1,204.5GB/s`. Give both parts to `caseOf`. */
export function splitFigure(cell: string): { number: string; scale: Scale } | undefined {
  const [, number, unit = ""] =
    /^([+-]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?:e[+-]?\d+)?)\s*(\D.*)$/i.exec(cell.trim()) ?? [];
  const scale = knownScale(unit);
  return number !== undefined && scale ? { number: number.replaceAll(",", ""), scale } : undefined;
}
