// Version 3 is CommonJS, whose loader would double the start-up time of a small script.
import { printParseErrorCode, visit } from "npm:jsonc-parser@4.0.0-next.2";
import { inputError, type Place, type UserError } from "./errors.ts";
import { LIMITS } from "./limits.ts";

export type Json = string | number | boolean | null | readonly Json[] | { readonly [key: string]: Json | undefined };

export type JsonRecord = Readonly<Record<string, Json | undefined>>;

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

/** A value that should be an object. Anything else has no fields. */
export function fieldsOf(value: unknown): Record<string, unknown> {
  return isRecord(value) ? value : {};
}

/** The value of a text that may not be JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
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

function syntaxError(place: Place, cause: string): UserError {
  return inputError(place, cause, "The file may be cut short or edited: mend it or write it again");
}

/** Throws at the first fault. V8 names no place for most of them. */
function refuseJson(text: string, file: string): never {
  // A file that is cut short goes wrong on its last line, not on the blank ones after it.
  visit(text.trimEnd(), {
    onError(code, _offset, _length, lineIndex, columnIndex): never {
      const fault = printParseErrorCode(code).replace(/\B[A-Z]/g, " $&").toLowerCase();
      throw syntaxError({ file, line: lineIndex + 1 }, `not valid JSON (${fault} at column ${columnIndex + 1})`);
    },
  }, { disallowComments: true });
  throw syntaxError({ file }, "not valid JSON");
}

/** Parses a user's JSON file. An error names the line and the column. */
export function parseJson(text: string, file: string): unknown {
  if (text.trim() === "") throw inputError({ file }, "the file is empty", "Write it again");
  checkNesting(text, file);
  try {
    return JSON.parse(text);
  } catch {
    refuseJson(text, file);
  }
}
