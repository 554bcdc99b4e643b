import { inputError } from "../core/errors.ts";
import { isRecord, parseJson } from "../core/json.ts";
import { readText, statOf, writeAtomic } from "../system/files.ts";

const VERSION = 1;

/** One of the JSON files that we keep in a project. */
export interface RecordFormat<T> {
  name: string;
  /** What each field must be. */
  fields: { readonly [Field in keyof T]-?: (value: unknown) => boolean };
  /** What to do about a damaged one. */
  advice: string;
}

export function isText(value: unknown): value is string {
  return typeof value === "string";
}

export function listOf(check: (value: unknown) => boolean): (value: unknown) => boolean {
  return (value) => Array.isArray(value) && value.every(check);
}

export function writeRecord<T>(path: string, { name }: RecordFormat<T>, record: T): void {
  writeAtomic(path, JSON.stringify({ format: name, version: VERSION, ...record }, undefined, 1) + "\n");
}

/** Gives `undefined` if there is no such file. */
export function readRecord<T>(file: string, { name, fields, advice }: RecordFormat<T>): T | undefined {
  if (!statOf(file)) return undefined;
  const parsed = parseJson(readText(file), file);
  if (!isRecord(parsed) || parsed.format !== name) throw inputError({ file }, `it is no ${name} file`, advice);
  const { format: _format, version, ...record } = parsed;
  if (version !== VERSION) throw inputError({ file }, `its version is not ${VERSION}`, "Read it with a newer wavekit");
  const wrong = Object.entries<(value: unknown) => boolean>(fields).find(([field, check]) => !check(record[field]));
  if (wrong) throw inputError({ file }, `"${wrong[0]}" is missing or wrong`, advice);
  return record as T;
}

/** A folder's name that sorts by time, and that no other run chooses. */
export function newId(label: string): string {
  const time = new Date().toISOString().replace(/[-:]|\..*/g, "").replace("T", "-");
  return `${time}-${label}-${crypto.randomUUID().slice(0, 8)}`;
}
