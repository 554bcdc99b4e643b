// Reading the whole of a figure that `--metric` points at: its digits, the parts that follow, and its unit.
import { parseNumber, provesDecimalComma } from "../core/numbers.ts";
import { conversion, looksLikeRate, unitOf } from "../core/unit_table.ts";
import { unitAround } from "./metric_label.ts";

/** A number in its line. */
export interface Spot {
  /** All of the line before the number. */
  label: string;
  /** The same, but blank where the pattern spells it out. */
  before: string;
  number: string;
  after: string;
  /** The pattern spells out what follows the number, so that is no part of it. */
  isClosed: boolean;
}

/** A figure as text, so that its step shows. `unit` is absent where none was printed. */
export interface Printed {
  number: string;
  unit?: string;
}

/** `1m10.5s` or `1 h 2 min 3 s`. */
const DURATION = /(?<![\w.])(?:(\d+) ?h(?:rs?)? ?)?(?:(\d+) ?m(?:in)? ?)?(\d+(?:\.\d+)?) ?s(?:ec)?\b/g;
/** `1:02:03` or `1:10.5`. Without hours or a fraction, it could be hours and minutes. */
const CLOCK = /(?<![\w.:])(?:(\d+):(?=\d\d:)|(?=\d+:\d\d\.\d))(\d+):(\d\d(?:\.\d+)?)(?![\d:])/g;
/** Marks of thousands that mean nothing else. */
const THOUSANDS = /^(?:['’_\u00a0\u2009\u202f]\d{3})+(?:\.\d+)?(?!\d)/;
/** Another group of three digits, the rest of a duration, or a multiple with no unit, as in `1.2k`. */
const GOES_ON = /^(?::\d| ?(?:h|m|min) ?\d+(?:\.\d+)? ?(?:m|min|s|sec)\b|[kKMGTm](?![A-Za-z=:]))/;
const DEVIATION = /^ ?\(?(?:±|\+\/?-) ?[\d.]+\)?/;

function plainNumber(text: string): string | undefined {
  const isGrouped = /^[+-]?\d{1,3}((,\d{3})+\.\d+|(,\d{3}){2,})$/.test(text);
  const plain = isGrouped ? text.replaceAll(",", "") : provesDecimalComma(text) ? text.replace(",", ".") : text;
  return parseNumber(plain) === undefined ? undefined : plain;
}

/** The duration in several parts that the number is one of, in seconds. */
function durationAt({ before, number, after }: Spot): Printed | undefined {
  const line = before + number + after;
  for (const match of [...line.matchAll(DURATION), ...line.matchAll(CLOCK)]) {
    const [text, hours, minutes, seconds = ""] = match;
    const holdsNumber = match.index <= before.length && before.length < match.index + text.length;
    if (!holdsNumber || (hours ?? minutes) === undefined) continue;
    const total = 3600 * Number(hours ?? 0) + 60 * Number(minutes ?? 0) + Number(seconds);
    return { number: total.toFixed(seconds.split(".")[1]?.length ?? 0), unit: "s" };
  }
  return undefined;
}

/** The unit at the start of a text. The word there may instead be the label of the next figure, as in `min 3 max 9`. */
function unitAt(text: string, expected: string): string | undefined {
  const [, word = "", rest = ""] = /^\s*[([]?((?:[kKMG] (?=\w+\/))?[\p{L}][\p{L}_/]*(?: per \w+)?)(.*)/u.exec(text) ??
    [];
  const known = unitOf(word);
  if (!known) return word.includes("/") && looksLikeRate(word) && !/^[\w.:=]/.test(rest) ? word : undefined;
  if (/^[:=\d]/.test(rest)) return undefined;
  const [, next] = /^\s+[\d.]+ ?(\S*)/.exec(rest) ?? [];
  const leadsNumber = next !== undefined && !unitOf(next);
  const isDoubtful = /^(min|h|b|j)$/.test(word) || (expected !== "" && conversion(word, expected) === undefined);
  // In "time: 12 calls", the count is hardly the unit.
  const isOtherCount = known.kind === "count" && isDoubtful;
  return (leadsNumber && isDoubtful) || isOtherCount ? undefined : word;
}

/**
 * The whole figure at a spot. Gives the text to complain of where that can be read in more than one way. `expected` is
 * the unit of `--unit`, if any.
 */
export function readSpot(spot: Spot, expected: string): Printed | string {
  const duration = durationAt(spot);
  if (duration) return duration;
  const { before, isClosed } = spot;
  const groups = /^\d{1,3}$/.test(spot.number) ? THOUSANDS.exec(spot.after)?.[0] ?? "" : "";
  const number = plainNumber(spot.number + groups.replace(/[^\d.]/g, ""));
  if (number === undefined) return spot.number;
  const after = spot.after.slice(groups.length);
  const unit = unitAt(after.replace(DEVIATION, ""), expected);
  const mayBeHead = /^\d{1,3}$/.test(number) && /^ \d{3}(?!\d)/.test(after);
  const goesOn = !isClosed && (mayBeHead || (GOES_ON.test(after) && !/^[kKMGT]/.test(unit ?? "")));
  if (goesOn) return number + /^ ?\S+/.exec(after)?.[0];
  const head = /^\d{3}(?!\d)/.test(number)
    ? /(?<=[:=]\s*)\d{1,3} $|\d+['’\u00a0\u2009\u202f]$/.exec(before)?.[0]
    : undefined;
  if (head !== undefined) return head + number;
  return { number, unit: unit ?? unitAround({ label: spot.label, after }, expected) };
}
