// A case is a stem and its keys, such as `gemm` with m=4096. Its name, which people read, is made from them.
import { parseNumber } from "./numbers.ts";

/** Values by the names of their keys, as the program printed them. */
export type Keys = Readonly<Record<string, string>>;

/** What tells a case from the others. */
export interface CaseName {
  /** The whole name, for people and `--filter`. It need not show every key. */
  name: string;
  /** The name without the keys. Default: `name`. */
  stem?: string;
  /** What makes it this problem. Two cases that differ in a key are never matched. */
  keys?: Keys;
  /**
   * What was the same in its whole run, such as llama-bench's threads. Two sides may differ in these on purpose, so one
   * counts only against a case that has it as a key.
   */
  settings?: Keys;
  /** Its name in journals of commit 091b9df, where its stem and keys would not lead to that. */
  formerName?: string;
}

/** The setting that says on which GPU a run was. Unlike the others, it does not make files different cases. */
export const DEVICE = "Device";

/** `m=1024 n=512`, without the empty ones. */
export function formatKeys(keys: Iterable<readonly [string, string]>): string {
  return [...keys].filter(([, value]) => value !== "").map(([name, value]) => `${name}=${value}`).join(" ");
}

/** A case whose name is its stem and then all its keys. */
export function keyed(stem: string, keys: Iterable<readonly [string, string]>): CaseName {
  const entries = [...keys];
  if (entries.length === 0) return { name: stem };
  return { name: `${stem} ${formatKeys(entries)}`.trim(), stem, keys: Object.fromEntries(entries) };
}

/** The case with further keys, which its name and its label show at their ends. */
export function withKeys<Case extends CaseName & { label?: string }>(item: Case, keys: Keys): Case {
  const ending = formatKeys(Object.entries(keys));
  const extended = (text: string): string => `${text} ${ending}`.trim();
  const { name, stem = name, label } = item;
  return { ...item, name: extended(name), label: label && extended(label), stem, keys: { ...item.keys, ...keys } };
}

/** The case with a text before its name, such as its plot or the values of `--case`. */
export function withPrefix<Case extends CaseName>(item: Case, prefix: string): Case {
  const stem = item.stem === undefined ? undefined : `${prefix} ${item.stem}`.trim();
  return { ...item, name: `${prefix} ${item.name}`, stem };
}

const SWITCHES = new Map([["true", "1"], ["yes", "1"], ["on", "1"], ["false", "0"], ["no", "0"], ["off", "0"]]);

/** One spelling for equal values: `true` and `1`, `1024.0` and `2^10`, `fp16` and `f16`. */
export function normalValue(value: string): string {
  const text = value.trim().toLowerCase();
  const power = /^2\^(\d+)$/.exec(text)?.[1];
  const number = power === undefined ? parseNumber(text) : 2 ** Number(power);
  if (number !== undefined && Math.abs(number) <= Number.MAX_SAFE_INTEGER) return String(number);
  return SWITCHES.get(text) ?? text.replace(/^fp(?=\d)/, "f");
}
