// The one table of units: what each measures, its prefixes, and which way is better.

/** A `size` or a `count` may be zero, and is exact where it is whole. A `cost`, such as energy, is measured. */
export type UnitKind = "time" | "rate" | "size" | "count" | "cost";

export interface Unit {
  kind: UnitKind;
  /** Units of one base can be turned into each other. That of every time is `ms`. */
  base: string;
  /** How many of the base make one of this unit. */
  size: number;
}

const TIMES: readonly [RegExp, number][] = [
  [/^(ps|picoseconds?)$/i, 1e-9],
  [/^(ns|nsec(ond)?s?|nanoseconds?)$/i, 1e-6],
  [/^([uµμ]s|[uµμ]sec(ond)?s?|microseconds?)$/i, 1e-3],
  [/^(ms|msec(ond)?s?|millis|milliseconds?)$/i, 1],
  [/^(s|secs?|seconds?)$/i, 1e3],
  [/^(mins?|minutes?)$/i, 6e4],
  [/^(h|hrs?|hours?)$/i, 3.6e6],
];

/** What may follow a prefix such as `G` or `Mi`. A small `b` is a bit only after a capital, as in `Gb`. */
const AMOUNTS: readonly [RegExp, string, UnitKind | undefined][] = [
  [/^(b|bytes?)$/i, "B", "size"],
  [/^bits?$/i, "bit", "size"],
  [/^(flops?)$/i, "FLOP", undefined],
  [/^ops?$/i, "op", undefined],
  [/^(items?|elems?|elements?)$/i, "item", undefined],
  [/^(t|toks?|tokens?)$/i, "token", undefined],
  [/^(it|iters?|iterations?)$/i, "iteration", undefined],
  [/^(reqs?|requests?)$/i, "request", undefined],
  [/^(imgs?|images?)$/i, "image", undefined],
  [/^samples?$/i, "sample", undefined],
  [/^cycles?$/i, "cycle", "cost"],
  [/^(inst|instructions?)$/i, "instruction", "cost"],
];

const ENERGIES = new Map([["uj", 1e-6], ["mj", 1e-3], ["j", 1], ["joules", 1], ["kj", 1e3]]);
const COUNT = /^(counts?|calls|launch(es)?|kernels|allocs|allocations|registers?|regs|spills|errors|misses|faults)$/i;
const PREFIXES = "kmgtp";
const PER = / ?\/ ?|[ _]per[ _]/i;

function msIn(text: string): number | undefined {
  return TIMES.find(([pattern]) => pattern.test(text))?.[1];
}

/** An amount such as `GiB`, `Mitems` or `tok`. One that the table lacks is its own base. */
function amountOf(text: string): Omit<Unit, "kind"> & { kind?: UnitKind } {
  const spelt = text.replace(/^([KMGTP]i?)b$/, "$1bit");
  const [, prefix = "", binary, rest = ""] = /^([kmgtp])(i(?=b))? ?(.+)$/i.exec(spelt) ?? [];
  const multiple = (binary ? 1024 : 1000) ** (PREFIXES.indexOf(prefix.toLowerCase()) + 1);
  for (const [name, size] of [[spelt, 1], [rest, multiple]] as const) {
    const [, base, kind] = AMOUNTS.find(([pattern]) => pattern.test(name)) ?? [];
    if (base) return { base, size, kind };
  }
  const joules = ENERGIES.get(text.toLowerCase());
  if (joules) return { base: "J", size: text === "MJ" ? 1e6 : joules, kind: "cost" };
  return { base: text.toLowerCase(), size: 1, kind: COUNT.test(text) ? "count" : undefined };
}

/** Writes the rates that have no slash, such as `TFLOPS`, with one. */
function withSlash(text: string): string {
  return text
    .replace(/^((?:[kmgtp]i?)?(?:fl?)?op)s?$/i, "$1/s")
    .replace(/^((?:[kmgtp]i?)?b)ps$/i, "$1/s")
    .replace(/^([kmgtp]?)hz$/i, "$1cycles/s")
    .replace(/^(f|q|io)ps$/i, "$1/s");
}

function lookUp(text: string): Unit | undefined {
  const [first = "", ...divisors] = withSlash(text).split(PER);
  const amount = amountOf(first);
  const periodMs = divisors.map(msIn).find((ms) => ms !== undefined);
  const others = divisors.filter((divisor) => msIn(divisor) === undefined).map((divisor) => `/${divisor}`).join("");
  if (periodMs) return { kind: "rate", base: `${amount.base}/s${others}`, size: amount.size * 1000 / periodMs };
  // A time for each piece of work, as in ns/op or ms/frame, is still a time.
  const ms = msIn(first);
  if (ms) return { kind: "time", base: "ms", size: ms };
  // Bytes for each cycle, or instructions for each joule, are better when there are more.
  const isEfficiency = divisors.some((divisor) => /^(cycles?|clk|clock|[mk]?j|joule|w|watt)$/i.test(divisor));
  return amount.kind && !isEfficiency
    ? { kind: amount.kind, base: amount.base + others, size: amount.size }
    : undefined;
}

/** A run asks about a few units a million times. */
const known = new Map<string, Unit | undefined>();
const MOST_REMEMBERED = 1000;

/** What a unit means, or `undefined` if the table cannot tell. */
export function unitOf(text: string): Unit | undefined {
  if (known.has(text)) return known.get(text);
  if (known.size >= MOST_REMEMBERED) known.clear();
  const unit = lookUp(text.trim());
  known.set(text, unit);
  return unit;
}

/** What a figure in `from` is multiplied by to be in `to`, or `undefined` if they measure different things. */
export function conversion(from: string, to: string): number | undefined {
  if (from === to) return 1;
  const first = unitOf(from);
  const second = unitOf(to);
  return first && first.base === second?.base ? first.size / second.size : undefined;
}

/** Whether the unit is a count or a size in bytes, of which there can be none. */
export function isCounted(unit: string | undefined): boolean {
  const kind = unit === undefined ? undefined : unitOf(unit)?.kind;
  return kind === "size" || kind === "count";
}

/** Whether a unit or a label suggests that more is better, so that the opposite must not be assumed. */
export function looksLikeRate(text: string): boolean {
  const isPerPiece = /(\/ ?|per[ _])(op|it|iter|iteration|call|item|elem|element|step|frame|token)$/i.test(text);
  return /\/|(\b|_)per(\b|_)|[^eo]ps$|flop|throughput|bandwidth|speed|(\b|_)rate\b/i.test(text) && !isPerPiece;
}

const RATE_WORD =
  /throughput|bandwidth|flops|speedup|(^| )(speed|rate|bw|[fqrt]ps|iops|[kmgt]bps)( |$)|(\/|per) ?s(ec(ond)?)?\b/i;
const TIME_WORD = /time|latency|duration|elapsed/i;

/** Whether a heading names a rate, as `throughput` does. `time_per_batch` and `bandwidth_test_time` do not. */
export function isNamedLikeRate(heading: string): boolean {
  return RATE_WORD.test(heading.replace(/[_-]/g, " ")) && !TIME_WORD.test(heading);
}

/** The unit that a heading shows, as in `Time (ms)`, `time_ms`, `GB/s` or `tokens_per_sec`. */
export function unitInHeading(heading: string): string | undefined {
  const text = heading.replace(/ \(\)$/, "").replace(/(?<=(?:^|_)[kmgt]i?b)_s$/i, "/s").trim();
  const inBrackets = /[([]([^()[\]]+)[)\]]$/.exec(text)?.[1];
  const quotient = /[^\s_]+[ _]per[ _]\S+$/i.exec(text)?.[0];
  const lastWord = /(?<=[\s_])[^\s_]+$/.exec(text)?.[0];
  // Alone or at the end of a heading, these are a minimum and two dimensions.
  const isUnit = (word?: string): boolean => word !== undefined && !/^(min|h|b|j)$/i.test(word) && !!unitOf(word);
  return inBrackets && unitOf(inBrackets) ? inBrackets : [quotient ?? lastWord, text].find(isUnit);
}
