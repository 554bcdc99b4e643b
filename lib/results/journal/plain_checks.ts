// The checks of a journal's lines. Other stored records use valibot, through lib/core/stored.ts, but here it costs too
// much: it takes nearly three times as long for each line, and loading it would slow every start of `compare` by 7%.
import { isRecord } from "../../core/json.ts";

export type Check = (value: unknown) => boolean;

/** What each field of a stored object must be. Other fields pass unchecked. */
export type Fields = Readonly<Record<string, Check>>;

export function optional(check: Check): Check {
  return (value) => value === undefined || check(value);
}

export function listOf(check: Check): Check {
  return (value) => Array.isArray(value) && value.every(check);
}

export function wrongField(record: Record<string, unknown>, fields: Fields): string | undefined {
  for (const name in fields) if (!fields[name]?.(record[name])) return name;
  return undefined;
}

export function recordOf(fields: Fields): Check {
  return (value) => isRecord(value) && wrongField(value, fields) === undefined;
}
