import type { CaseRule } from "../../core/case_rule.ts";
import { inputError, type UserError } from "../../core/errors.ts";
import type { CaseResult } from "../../core/result_set.ts";
import { joinLines, listSome, printable, quoted } from "../../core/text.ts";

/** The flags `--format`, `--value`, `--unit` and `--higher-is-better`. */
export interface ReadOptions {
  /** Read the text as this format, and try no other. */
  format?: string;
  /** The column or field to take, in place of the format's usual one. Each of several gives cases of its own. */
  value?: string | readonly string[];
  /** The rules for cases that give a direction. They let a case be read whose unit tells none. */
  directions?: readonly CaseRule[];
  /** The unit of the figures whose unit the text does not show. */
  unit?: string;
  /** The direction of the figures whose unit is no known time, rate or size. */
  higherIsBetter?: boolean;
}

/** What a reader is given. */
export interface Input {
  text: string;
  /** Names the text in messages. */
  source: string;
  /** With several values, the reader is asked once for each. */
  options: ReadOptions & { value?: string };
  /** All the values that are asked for, where there are several. */
  values?: readonly string[];
  /**
   * How a process ended is known to whoever ran it, so its `output` may be cut short. A saved `file` cannot tell, so
   * broken JSON is refused there.
   */
  origin: "output" | "file";
  /** Gives the bytes of a file that the text names, such as nvbench's samples, or undefined if there is none. */
  readNamedFile?: (path: string) => Uint8Array | undefined;
}

/** What a reader takes from its input. */
export interface Extracted {
  cases: readonly CaseResult[];
  /** `name: value` lines about the machine. */
  specs?: string;
  warnings?: readonly string[];
  /** ISO 8601. */
  startedAt?: string;
  commit?: string;
}

/** Gives undefined where the text, on a closer look, is not in this format. */
export type Reader = (input: Input) => Extracted | undefined;

/** Writes the facts that are known as `name: value` lines. */
export function formatFacts(facts: Readonly<Record<string, unknown>>): string | undefined {
  const known = Object.entries(facts).filter(([, value]) =>
    value !== undefined && value !== "" && typeof value !== "object"
  );
  return joinLines(known.map(([name, value]) => `${name}: ${printable(String(value))}`)) || undefined;
}

/** A date and time in ISO 8601. One without a zone is taken as UTC, so that it reads the same on every machine. */
export function isoTime(text: unknown): string | undefined {
  const parts = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d(?:\.\d+)?)(Z|[+-]\d\d:?\d\d)?$/.exec(textOf(text) ?? "");
  if (!parts) return undefined;
  const [, day, time, zone = "Z"] = parts;
  const date = new Date(`${day}T${time}${zone}`);
  return Number.isNaN(date.getTime()) ? undefined : date.toISOString();
}

/** The value of a JSON field, if it is text. */
export function textOf(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

/** The error for a `--value` that names nothing. */
export function unknownValue({ source, options }: Input, choices: readonly string[]): UserError {
  const cause = `nothing is called ${quoted(options.value ?? "")} here`;
  if (choices.length === 0) return inputError({ file: source }, cause, "Leave out --value");
  return inputError({ file: source }, cause, `Give --value one of ${printable(listSome(choices, 12))}`);
}

export function cutShortWarning(source: string): string {
  return `${source} is cut short or broken, as after a crash. Only its whole results were read.`;
}

/** Whether the last line has no line end, and so may be cut short. */
export function endsOpen(text: string): boolean {
  return !/[\r\n]/.test(text.slice(-1));
}
