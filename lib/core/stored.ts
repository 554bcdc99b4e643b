import { inputError, type Place } from "./errors.ts";
import { isRecord, parseJson } from "./json.ts";

export type Check = (value: unknown) => boolean;

/** What each field of a stored object must be. Other fields pass unchecked. */
export type Fields = Readonly<Record<string, Check>>;

export function isText(value: unknown): value is string {
  return typeof value === "string";
}

export function isCount(value: unknown): boolean {
  return Number.isSafeInteger(value) && Number(value) >= 0;
}

export function optional(check: Check): Check {
  return (value) => value === undefined || check(value);
}

export function listOf(check: Check): Check {
  return (value) => Array.isArray(value) && value.every(check);
}

export function wrongField(record: Record<string, unknown>, fields: Fields): string | undefined {
  for (const name in fields) if (!fields[name]!(record[name])) return name;
  return undefined;
}

export function recordOf(fields: Fields): Check {
  return (value) => isRecord(value) && wrongField(value, fields) === undefined;
}

export function checkVersion(found: unknown, known: number, place: Place): void {
  if (found === known) return;
  throw inputError(
    place,
    `the file has version ${JSON.stringify(found)}, not ${known}`,
    "Read it with a newer wavekit",
  );
}

/** A kind of JSON file that names its format and version. */
export interface StoredFormat<T> {
  format(value: T): string;
  parse(text: string, file: string): T;
}

/** An earlier version of a format, and how to make today's value of it. */
export interface OlderVersion<T> {
  fields: Fields;
  upgrade(value: never): T;
}

export interface FormatDefinition<T> {
  name: string;
  version: number;
  fields: Fields;
  /** What to do about a damaged file. */
  advice: string;
  /** By their numbers. */
  older?: ReadonlyMap<unknown, OlderVersion<T>>;
}

export function storedFormat<T extends object>(definition: FormatDefinition<T>): StoredFormat<T> {
  const { name, version, fields, advice, older } = definition;
  return {
    format: (value) => JSON.stringify({ format: name, version, ...value }) + "\n",
    parse(text, file) {
      const parsed = parseJson(text, file);
      if (!isRecord(parsed) || parsed.format !== name) throw inputError({ file }, `it is no ${name} file`, advice);
      const { format: _format, version: found, ...value } = parsed;
      const earlier = older?.get(found);
      if (!earlier) checkVersion(found, version, { file });
      const wrong = wrongField(value, earlier?.fields ?? fields);
      if (wrong) throw inputError({ file }, `the file is damaged: "${wrong}" is missing or wrong`, advice);
      return earlier ? earlier.upgrade(value as never) : value as T;
    },
  };
}
