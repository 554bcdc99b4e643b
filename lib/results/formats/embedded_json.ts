import { inputError } from "../../core/errors.ts";
import { isRecord, parseJson, tryParseJson } from "../../core/json.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Input } from "./reader.ts";

export type JsonObject = Record<string, unknown>;

/** The JSON objects in a text that may hold other things too. */
export interface FoundJson {
  /** The outermost objects that are whole. From a broken object come the whole ones inside it. */
  objects: JsonObject[];
  /** Where each object starts that is cut short or broken. */
  broken: number[];
}

/** Google Benchmark and Python write NaN and Infinity bare, which is not JSON. This makes them null. */
export function withoutBareNumbers(text: string): string {
  if (!/nan|inf/i.test(text)) return text;
  let inString = false;
  return text.replace(/\\.|"|-?\b(?:nan|inf(?:inity)?)\b/gi, (found) => {
    if (found === '"') inString = !inString;
    return inString || found === '"' || found[0] === "\\" ? found : "null";
  });
}

/** The position after the bracket that closes the one at `start`. */
function endOfObject(text: string, start: number): number | undefined {
  let depth = 0;
  let inString = false;
  for (let i = start; i < text.length && depth <= LIMITS.nesting; i++) {
    const char = text[i];
    if (inString) {
      if (char === "\n") return undefined;
      if (char === "\\") i++;
      else if (char === '"') inString = false;
    } else if (char === '"') inString = true;
    else if (char === "{" || char === "[") depth++;
    else if ((char === "}" || char === "]") && --depth === 0) return i + 1;
  }
  return undefined;
}

export function findJson(text: string): FoundJson {
  const found: FoundJson = { objects: [], broken: [] };
  const opening = /\{\s*("|$)/g;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const end = endOfObject(text, match.index);
    const value = end === undefined ? undefined : tryParseJson(withoutBareNumbers(text.slice(match.index, end)));
    if (end !== undefined && isRecord(value)) {
      found.objects.push(value);
      opening.lastIndex = end;
    } else found.broken.push(match.index);
  }
  return found;
}

/** Throws an error that names the line at which the object that starts at `start` goes wrong. */
export function refuseBroken({ text, source }: Input, start: number): never {
  const lineEnds = text.slice(0, start).replace(/[^\n]+/g, "");
  const indent = " ".repeat(start - text.lastIndexOf("\n", start) - 1);
  parseJson(lineEnds + indent + withoutBareNumbers(text.slice(start)), source);
  throw inputError({ file: source, line: lineEnds.length + 1 }, "not valid JSON", "Write the file again");
}

/** The whole documents that have a list called `key`. For formats that are written at once, so no part is of use. */
export function findDocuments(input: Input, key: string): JsonObject[] {
  const { objects, broken } = findJson(input.text);
  const documents = objects.filter((object) => Array.isArray(object[key]));
  const keyCount = input.text.split(`"${key}"`).length - 1;
  if (documents.length > 0 && (documents.length >= keyCount || input.origin === "output")) return documents;
  const lastKey = input.text.lastIndexOf(`"${key}"`);
  const start = broken.findLast((position) => lastKey < 0 || position < lastKey);
  return start === undefined ? documents : refuseBroken(input, start);
}

/** The objects of a JSON list. Anything else has none. */
export function objectsIn(list: unknown): JsonObject[] {
  return Array.isArray(list) ? list.filter(isRecord) : [];
}
