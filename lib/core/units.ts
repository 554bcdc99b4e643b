import { isCounted } from "./unit_table.ts";

/** Rounds to significant digits, keeping trailing zeros and avoiding exponents where it can. */
function formatSignificant(value: number, digits = 4): string {
  const rounded = Number(value.toPrecision(digits));
  return Math.abs(rounded) >= 10 ** digits ? String(rounded) : value.toPrecision(digits);
}

/** A time in the unit that suits it: `45.66 µs`, `1.250 s`. */
export function formatMs(timeMs: number): string {
  if (timeMs >= 1000) return `${formatSignificant(timeMs / 1000)} s`;
  if (timeMs >= 1 || timeMs === 0) return `${formatSignificant(timeMs)} ms`;
  if (timeMs >= 1e-3) return `${formatSignificant(timeMs * 1e3)} µs`;
  return `${formatSignificant(timeMs * 1e6)} ns`;
}

/** A measured value with its unit. Times are always held in `ms`. */
export function formatValue(value: number, unit: string): string {
  if (isCounted(unit) && Number.isInteger(value)) return `${value} ${unit}`;
  return unit === "ms" ? formatMs(value) : `${formatSignificant(value)} ${unit}`.trim();
}

/** A fraction as a percentage: 0.031 is `3.1%`. */
export function formatPercent(fraction: number, decimals = 1): string {
  return `${(fraction * 100).toFixed(decimals)}%`;
}

/** A span of waiting: `42s`, `3m05s`, `2h07m`. */
export function formatDuration(timeMs: number): string {
  const seconds = Math.round(timeMs / 1000);
  const minutes = Math.floor(seconds / 60);
  const two = (value: number): string => String(value % 60).padStart(2, "0");
  if (seconds < 60) return `${seconds}s`;
  return minutes < 60 ? `${minutes}m${two(seconds)}s` : `${Math.floor(minutes / 60)}h${two(minutes)}m`;
}
