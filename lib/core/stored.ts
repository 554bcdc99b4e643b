// Small JSON files that wavekit writes for itself, and the schemas by which they are checked when read.
import * as v from "npm:valibot@1.6.0";
import { inputError } from "./errors.ts";
import { checkVersion } from "./format_version.ts";
import { isRecord, parseJson } from "./json.ts";

export { array, custom, object, optional } from "npm:valibot@1.6.0";

export const TEXT: v.GenericSchema = v.string();
export const NUMBER: v.GenericSchema = v.pipe(v.number(), v.finite());
export const COUNT: v.GenericSchema = countUpTo(Number.MAX_SAFE_INTEGER);
/** Any object. valibot's own would take an array too. */
export const RECORD: v.GenericSchema = v.custom(isRecord);

export function countUpTo(most: number): v.GenericSchema {
  return v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(most));
}

export function textLike(pattern: RegExp): v.GenericSchema {
  return v.pipe(v.string(), v.regex(pattern));
}

export function textThat(holds: (text: string) => boolean): v.GenericSchema {
  return v.pipe(v.string(), v.check(holds));
}

/** What each field of a stored object must be. Other fields pass unchecked, and are kept. */
type Fields = v.ObjectEntries;

function wrongField(record: Record<string, unknown>, fields: Fields): string | undefined {
  const [issue] = v.safeParse(v.object(fields), record, { abortEarly: true }).issues ?? [];
  return issue && String(issue.path?.[0].key);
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
