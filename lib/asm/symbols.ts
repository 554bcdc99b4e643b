import type { Span } from "./bytes.ts";

const ASSIGNMENT = /^[ \t]*(?:\.(?:set|equ|equiv)[ \t]+("[^"\n]*"|[\w.$]+)[ \t]*,|([\w.$]+)[ \t]*=(?!=))(.*)/gm;

/**
 * The expression of each symbol that a file assigns, in any of the assembler's forms. A symbol that is assigned twice
 * has none, since its value depends on the place and on any `.if` around it.
 */
export function assignedSymbols(source: Uint8Array): Map<string, Span | undefined> {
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
