import { inputError, messageOf } from "./errors.ts";
import { LIMITS } from "./limits.ts";
import { printable, shorten } from "./text.ts";

export type Json = string | number | boolean | null | readonly Json[] | { readonly [key: string]: Json | undefined };

export function isText(value: unknown): value is string {
  return typeof value === "string";
}

/** Whether a value is a whole number of 0 or more. */
export function isCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && Number(value) >= 0;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function lineAt(text: string, position: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < position; at = text.indexOf("\n", at + 1)) line++;
  return line;
}

function checkNesting(text: string, file: string): void {
  let depth = 0;
  let inString = false;
  for (let i = 0; i < text.length; i++) {
    const char = text[i];
    if (inString) {
      if (char === "\\") i++;
      else if (char === '"') inString = false;
    } else if (char === '"') inString = true;
    else if (char === "]" || char === "}") depth--;
    else if ((char === "[" || char === "{") && ++depth > LIMITS.nesting) {
      const cause = `the JSON is nested deeper than the limit of ${LIMITS.nesting}`;
      throw inputError({ file, line: lineAt(text, i) }, cause, "Check the file's name");
    }
  }
}

/** V8 names no position for an unexpected token, so find the shortest prefix that fails in the same way. */
function findUnexpectedToken(text: string): number {
  let low = 0;
  let high = text.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    let fails = false;
    try {
      JSON.parse(text.slice(0, middle + 1));
    } catch (error) {
      fails = messageOf(error).startsWith("Unexpected token");
    }
    if (fails) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Parses a user's JSON file. An error names the line. */
export function parseJson(text: string, file: string): unknown {
  if (text.trim() === "") throw inputError({ file }, "the file is empty", "Write it again");
  checkNesting(text, file);
  try {
    return JSON.parse(text);
  } catch (error) {
    const message = messageOf(error);
    const position = /at position (\d+)/.exec(message)?.[1];
    const line = lineAt(text.trimEnd(), position ? Number(position) : findUnexpectedToken(text));
    const cause = printable(shorten(message.replace(/( in JSON)? at position.*|, (\.\.\.)?".*/s, ""), 80));
    throw inputError(
      { file, line },
      `not valid JSON (${cause})`,
      "The file may be cut short or edited: mend it or write it again",
    );
  }
}
