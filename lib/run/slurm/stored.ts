import { inputError } from "../../core/errors.ts";
import { isRecord, parseJson } from "../../core/json.ts";

/** A kind of JSON file that a Slurm run keeps. */
export interface StoredFormat<T> {
  format(value: T): string;
  parse(text: string, file: string): T;
}

export type Check = (value: unknown) => boolean;

export const isText: Check = (value) => typeof value === "string";
export const isCount: Check = (value) => Number.isSafeInteger(value) && Number(value) >= 0;

export function optional(check: Check): Check {
  return (value) => value === undefined || check(value);
}

export function listOf(check: Check): Check {
  return (value) => Array.isArray(value) && value.every(check);
}

export function recordOf(fields: Readonly<Record<string, Check>>): Check {
  const checks = Object.entries(fields);
  return (value) => isRecord(value) && checks.every(([name, check]) => check(value[name]));
}

export function storedFormat<T extends object>(name: string, version: number, check: Check): StoredFormat<T> {
  return {
    format: (value) => JSON.stringify({ format: name, version, ...value }) + "\n",
    parse(text, file) {
      const parsed = parseJson(text, file);
      const { format, version: found, ...value } = isRecord(parsed) ? parsed : {} as Record<string, unknown>;
      if (format === name && found !== version) {
        const cause = `the file has version ${JSON.stringify(found)}, not ${version}`;
        throw inputError({ file }, cause, "Use the wavekit that submitted the run, or a newer one");
      }
      if (format === name && check(value)) return value as T;
      throw inputError({ file }, "the file is damaged", "Mend it, or cancel its jobs with scancel and delete it");
    },
  };
}
