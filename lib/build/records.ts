import type { StoredFormat } from "../core/stored.ts";
import { statOf, writeAtomic } from "../system/files.ts";
import { readText } from "../system/text_files.ts";

export function writeRecord<T>(path: string, stored: StoredFormat<T>, record: T): void {
  writeAtomic(path, stored.format(record));
}

/** Gives `undefined` if there is no such file. */
export function readRecord<T>(file: string, stored: StoredFormat<T>): T | undefined {
  return statOf(file) && stored.parse(readText(file), file);
}

/** A folder's name that sorts by time, and that no other run chooses. */
export function newId(label: string): string {
  const time = new Date().toISOString().replace(/[-:]|\..*/g, "").replace("T", "-");
  return `${time}-${label}-${crypto.randomUUID().slice(0, 8)}`;
}
