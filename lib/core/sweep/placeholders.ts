import { UserError } from "../errors.ts";
import type { Combination } from "./parameters.ts";

/** `{{name}}` stands for `{name}` itself, and `${name}` is the shell's own. */
const PLACEHOLDER = /\{(\{[A-Za-z]\w*\})\}|(?<!\$)\{([A-Za-z]\w*)\}/g;

/** The names in braces, in order. */
export function placeholdersIn(text: string): string[] {
  return [...text.matchAll(PLACEHOLDER)].flatMap(([, , name]) => name ?? []);
}

/** Puts each value in place of its `{name}`, in one pass, so that braces within a value stay text. */
export function fillIn(text: string, values: Combination): string {
  return text.replace(PLACEHOLDER, (whole, literal?: string, name: string = "") => {
    return literal ?? (Object.hasOwn(values, name) ? values[name] ?? whole : whole);
  });
}

export interface Names {
  /** Each must stand somewhere in the texts, or all its values would time the same thing. */
  wanted: readonly string[];
  /** The script's own, such as `artifact`. */
  allowed: readonly string[];
}

/** Fails on a `{name}` that has no values, and on values that no `{name}` takes. */
export function checkPlaceholders(texts: readonly string[], { wanted, allowed }: Names): void {
  const used = new Set(texts.flatMap(placeholdersIn));
  const unknown = [...used].find((name) => !wanted.includes(name) && !allowed.includes(name));
  if (unknown !== undefined) {
    const known = [...wanted, ...allowed].map((name) => `{${name}}`).join(", ");
    throw new UserError(
      `{${unknown}} has no values: the names are ${known}. ` +
        `Give --param or --case ${unknown}=A,B, or write {{${unknown}}} to keep the braces.`,
    );
  }
  const unused = wanted.find((name) => !used.has(name));
  if (unused === undefined) return;
  throw new UserError(`${unused} has values, but no command holds {${unused}}. Put it where the value belongs.`);
}
