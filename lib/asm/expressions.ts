import { LIMITS } from "../core/limits.ts";
import { type Span, spells, textOf } from "./bytes.ts";
import { type Listing, literalOf, unquoted, valueAt } from "./listing.ts";
import { type Processor, roundUp } from "./processors.ts";
import type { RuleName } from "./rules.ts";

/** The value of the expression in a span, or `undefined` where it cannot be told. */
export type Evaluate = (span: Span) => number | undefined;

// The assembler's precedence, in which bit operations bind tighter than addition.
const OPERATORS = new Map<string, readonly [precedence: number, apply: (a: number, b: number) => number]>([
  ["+", [1, (a, b) => a + b]],
  ["-", [1, (a, b) => a - b]],
  ["|", [2, (a, b) => a | b]],
  ["&", [2, (a, b) => a & b]],
  ["^", [2, (a, b) => a ^ b]],
  ["*", [3, (a, b) => a * b]],
  ["/", [3, (a, b) => Math.trunc(a / b)]],
  ["<<", [3, (a, b) => a * 2 ** b]],
  [">>", [3, (a, b) => Math.floor(a / 2 ** b)]],
]);

const TOKEN = /"[^"]*"|[\w.$]+|<<|>>|\S/g;

function call(name: string, values: readonly number[], processor: Processor): number {
  const [a = NaN, b = NaN, c = NaN] = values;
  switch (name) {
    case "max":
      return values.reduce((most, value) => Math.max(most, value));
    case "or":
      return values.reduce((bits, value) => bits | value);
    case "alignto":
      return roundUp(a, b);
    case "totalnumvgprs":
      return processor.agprs === "unified" && a > 0 ? roundUp(b, 4) + a : Math.max(a, b);
    case "extrasgprs": {
      // The arguments say whether VCC, flat scratch and XNACK are in use.
      const vcc = a ? 2 : 0;
      if (processor.waveSize === 32) return vcc;
      return b || /^gfx9(4|5|-4)/.test(processor.name) ? 6 : c ? 4 : vcc;
    }
    default:
      return NaN;
  }
}

/** The least that a count can be whose expression cannot be evaluated: N for `max(…, N)`, and otherwise 0. */
export function floorOf(expression: string): number {
  const [, inner = "", floor = "0"] = /^max\((.*), (\d+)\)$/.exec(expression) ?? [];
  let depth = 0;
  for (const character of inner) {
    if (character === "(") depth++;
    // The first bracket closes early in `max(a, 1)-max(b, 2)`.
    if (character === ")" && --depth < 0) return 0;
  }
  return Number(floor);
}

const ASSIGNMENT = /^[ \t]*(?:\.(?:set|equ|equiv)[ \t]+("[^"\n]*"|[\w.$]+)[ \t]*,|([\w.$]+)[ \t]*=(?!=))(.*)/gm;

/**
 * The expression of each symbol that a file assigns, in any of the assembler's forms. A symbol that is assigned twice
 * has none, since its value depends on the place and on any `.if` around it.
 */
function assignedSymbols(source: Uint8Array): Map<string, Span | undefined> {
  // One character for each byte keeps the offsets true.
  const text = new TextDecoder("latin1").decode(source);
  const symbols = new Map<string, Span | undefined>();
  for (const match of text.matchAll(ASSIGNMENT)) {
    const [line, afterDirective, beforeEquals = "", expression = ""] = match;
    const name = (afterDirective ?? beforeEquals).replaceAll('"', "");
    const end = match.index + line.length;
    symbols.set(name, symbols.has(name) ? undefined : { start: end - expression.length, end });
  }
  return symbols;
}

/** Evaluates the expressions of resource counts, following the file's symbols. */
export function evaluatorOf(listing: Listing, processor: Processor): Evaluate {
  const known = new Map<string, number>();
  // Finding these means reading the file again, which a compiler's expressions do not call for.
  let otherSymbols: Map<string, Span | undefined> | undefined;

  function symbol(name: string, depth: number): number {
    if (!known.has(name)) {
      const dot = name.lastIndexOf(".");
      const span = listing.sites.find(listing.functions.get(name.slice(0, dot)), name.slice(dot + 1) as RuleName) ??
        (otherSymbols ??= assignedSymbols(listing.source)).get(name);
      // A symbol that refers to itself finds this, and so ends.
      known.set(name, NaN);
      if (span) known.set(name, evaluate(span, depth));
    }
    return known.get(name)!;
  }

  /** NaN stands for unknown. */
  function evaluate(span: Span, outerDepth: number): number {
    const tokens = valueAt(listing.source, span).match(TOKEN) ?? [];
    let next = 0;
    const take = (token: string): boolean => tokens[next] === token && ++next > 0;

    function operand(depth: number): number {
      // Call chains nest as well as brackets do.
      if (depth > 10 * LIMITS.nesting) return NaN;
      const token = tokens[next++] ?? "";
      if (token === "-" || token === "~") return -operand(depth + 1) - (token === "~" ? 1 : 0);
      if (token === "(") {
        const value = expression(1, depth + 1);
        return take(")") ? value : NaN;
      }
      if (!take("(")) return literalOf(token) ?? symbol(unquoted(token), depth + 1);
      const values: number[] = [];
      do values.push(expression(1, depth + 1)); while (take(","));
      return take(")") && !values.includes(NaN) ? call(token, values, processor) : NaN;
    }

    function expression(weakest: number, depth: number): number {
      let value = operand(depth);
      for (let found; (found = OPERATORS.get(tokens[next] ?? "")) && found[0] >= weakest;) {
        next++;
        const right = expression(found[0] + 1, depth + 1);
        value = Number.isNaN(value + right) ? NaN : found[1](value, right);
      }
      return value;
    }

    const value = expression(1, outerDepth);
    return next === tokens.length ? value : NaN;
  }

  // Kernel after kernel has the same expression for its barriers.
  let last = { text: "", value: NaN };
  return (span) => {
    if (!spells(listing.source, span.start, span.end, last.text)) {
      last = { text: textOf(listing.source, span), value: evaluate(span, 0) };
    }
    const { value } = last;
    return Number.isSafeInteger(value) ? value : undefined;
  };
}
