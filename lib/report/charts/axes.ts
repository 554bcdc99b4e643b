import { distinct } from "../../core/collections.ts";
import { formatValue } from "../../core/units.ts";
import { sorted } from "../../stats/summary.ts";
import { legible } from "../markup.ts";
import { colour, FONT, type Option } from "./style.ts";

export interface Scale {
  isLog: boolean;
  min: number;
  max: number;
  ticks: readonly number[];
}

/** Keeps a page small, and 0.30000000000000004 off an axis. */
export function rounded(value: number): number {
  return Number(value.toPrecision(5));
}

function steps(from: number, to: number): number[] {
  return Array.from({ length: Math.max(0, Math.floor(to) - Math.ceil(from) + 1) }, (_, i) => Math.ceil(from) + i);
}

export function linearTicks(min: number, max: number, most: number): number[] {
  const least = (max - min) / most;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => size >= least) ?? 10 * power;
  return steps(min / step, max / step).map((n) => rounded(n * step));
}

function logTicks(min: number, max: number, most: number, base: number): number[] {
  const from = Math.log(min) / Math.log(base);
  const to = Math.log(max) / Math.log(base);
  if (base === 10 && (to - from) * 2 < most) {
    const factors = (to - from) * 3 <= most ? [1, 2, 5] : [1, 3];
    return steps(from - 1, to).flatMap((n) => factors.map((factor) => rounded(factor * 10 ** n)))
      .filter((tick) => tick >= min && tick <= max);
  }
  const stride = Math.ceil((to - from) / most);
  return steps(from / stride, to / stride).map((n) => base === 10 ? rounded(10 ** (n * stride)) : base ** (n * stride));
}

/** A scale that holds the values, which are positive. It is logarithmic where they span ten times or more. */
export function scaleOf(values: readonly number[], { fromZero = false, most = 5, base = 10 } = {}): Scale {
  const ordered = sorted(values);
  const low = ordered[0] ?? 1;
  const high = ordered.at(-1) ?? 1;
  if (high >= 10 * low && low > 0) {
    const room = (high / low) ** 0.05;
    const min = low / (fromZero ? room * 2 : room);
    const max = high * room;
    return { isLog: true, min, max, ticks: logTicks(min, max, most, base) };
  }
  const room = ((fromZero ? high : high - low) || high) * 0.07;
  const min = fromZero ? 0 : Math.max(0, low - room);
  const max = high + room;
  return { isLog: false, min, max, ticks: linearTicks(min, max, most) };
}

/** A scale for sizes, batches or devices, with ticks at powers of two where the values are such. */
export function countScale(counts: readonly number[]): Scale {
  const isBinary = counts.every((count) => Number.isInteger(Math.log2(count)));
  const scale = scaleOf(counts, { most: 7, base: isBinary ? 2 : 10 });
  const ticks = [...sorted(distinct(counts))];
  return { ...scale, ticks: ticks.length <= 5 ? ticks : scale.ticks.filter(Number.isInteger) };
}

export function countLabel(count: number): string {
  const isBinary = count % 1024 === 0 && count % 1000 !== 0;
  const base = isBinary ? 1024 : 1000;
  const power = count < 10_000 ? 0 : Math.min(4, Math.floor(Math.log(count) / Math.log(base) + 1e-9));
  if (power === 0) return String(count);
  const prefix = isBinary ? `${"KMGT"[power - 1]}i` : "kMGT"[power - 1];
  return `${Number((count / base ** power).toPrecision(3))}${prefix}`;
}

export function valueLabel(value: number, unit: string): string {
  if (value === 0) return "0";
  return unit === "ms" ? formatValue(value, unit).replace(/(\.\d*?)0+ /, "$1 ").replace(". ", " ") : countLabel(value);
}

/** An axis with our own ticks and labels. With `label` left out it has none, as under another panel. */
export function axisOf(scale: Scale, gridIndex: number, label?: (tick: number) => string, more: Option = {}): Option {
  const { isLog, min, max, ticks } = scale;
  return {
    type: isLog ? "log" : "value",
    gridIndex,
    min,
    max,
    axisLine: { show: false, onZero: false },
    axisTick: { show: false, customValues: ticks },
    axisLabel: label
      ? { ...FONT, hideOverlap: true, customValues: ticks, formatter: ticks.map(label) }
      : { show: false },
    splitLine: { lineStyle: { color: colour("rule") } },
    ...more,
  };
}

function titleOf(text: string, { isLog }: Scale): string {
  return legible(isLog ? `${text}, log scale` : text);
}

export function titleBelow(text: string, scale: Scale): Option {
  return {
    name: titleOf(text, scale),
    nameLocation: "middle",
    nameGap: 26,
    nameTextStyle: FONT,
    nameMoveOverlap: false,
  };
}

export function titleAbove(text: string, scale: Scale): Option {
  const nameTextStyle = { ...FONT, color: colour("ink"), align: "left" };
  return { name: titleOf(text, scale), nameGap: 8, nameTextStyle, nameMoveOverlap: false };
}
