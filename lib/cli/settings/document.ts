// A settings file as keys with their lines. Every value is text as it was written, so `1.50` stays `1.50`.
import { inputError, type Place, type UserError } from "../../core/errors.ts";
import { fieldsOf, isRecord } from "../../core/json.ts";
import { suggest } from "../../core/suggest.ts";
import { literal, quoted } from "../../core/text.ts";
import { parseYaml } from "../../core/yaml.ts";

/** A key and its value. */
export interface Item {
  key: string;
  value: unknown;
  place: Place;
  /** The items of the mapping that is its value, or of each in a list of mappings. */
  below(): Item[][];
}

/** A key without what people spell in several ways. */
export function plainKey(key: string): string {
  return key.replace(/[-_]/g, "").toLowerCase();
}

export function isEmpty(value: unknown): boolean {
  return value === null || value === undefined || value === "";
}

export function unknownKey({ key, place }: Item, what: string, known: readonly string[]): UserError {
  const likely = suggest(key, known);
  const cause = `unknown ${what} ${quoted(key)}`;
  return inputError(
    place,
    likely ? `${cause}; the nearest is ${likely}` : cause,
    likely ? "Mend it" : `Use ${known.join(", ")}`,
  );
}

/** Finds the keys one after another, as they stand in the text. One that a merge has brought in gets the line before. */
function itemFinder(text: string, file: string, start: number, lead: string): (mapping: unknown) => Item[] {
  let from = start;
  return (mapping) =>
    Object.entries(fieldsOf(mapping)).map(([key, value]) => {
      const pattern = new RegExp(`(?<=${lead}["']?)${literal(key)}["']? *:`, "gm");
      pattern.lastIndex = from;
      if (pattern.test(text)) from = pattern.lastIndex;
      const end = from;
      const place = { file, line: text.slice(0, end).split("\n").length };
      return { key, value, place, below: () => [value].flat().map(itemFinder(text, file, end, "[\\s{,]")) };
    });
}

/** The items at the top of a file. */
export function parseSettings(saved: string, file: string): Item[] {
  // Text pasted from a web page has no-break spaces.
  const text = saved.replaceAll("\u00a0", " ").replace(/\r\n?/g, "\n");
  const bare = text.replace(/(?<!\S)#.*|^---/gm, "");
  if (bare.trim() === "") return [];
  const document = parseYaml(text, file, { asText: true });
  if (!isRecord(document)) {
    throw inputError({ file }, "the file holds no settings", "Write lines such as `version: 1`");
  }
  const [, indent = "", first] = /^( *)(\S)/m.exec(bare) ?? [];
  return itemFinder(bare, file, 0, first === "{" ? "[\\s{,]" : `^${indent}`)(document);
}
