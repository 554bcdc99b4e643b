// The names of variants, and the names in braces that commands and paths may hold.
import type { Command } from "../core/command_text.ts";
import { UserError } from "../core/errors.ts";
import type { Combination } from "../core/sweep/parameters.ts";
import { fillIn } from "../core/sweep/placeholders.ts";
import { quoted } from "../core/text.ts";

/** Stands for a variant's name in folders, files and commands. */
export const SUFFIX = "{suffix}";
/** The names in braces that kernel_swap itself fills in. */
export const OWN_NAMES = ["suffix", "artifact", "out"];
const LONGEST_NAME = 100;

export function withSuffix(template: string, name: string): string {
  return template.replaceAll(SUFFIX, () => name);
}

/** The name that `withSuffix` would turn into `text`, if there is one. */
export function suffixIn(text: string, template: string): string | undefined {
  const parts = template.split(SUFFIX);
  const start = template.indexOf(SUFFIX);
  const name = text.slice(start, start + (text.length - parts.join("").length) / (parts.length - 1));
  return name !== "" && !name.includes("/") && withSuffix(template, name) === text ? name : undefined;
}

/** Why a name cannot be part of a file's name and a word of a command, if it cannot. */
export function nameFault(name: string): string | undefined {
  if (name === "") return "it is empty";
  if (name.startsWith("-")) return "it looks like a flag";
  if (name.startsWith(".")) return "it starts with a dot";
  if (/\s/.test(name)) return "it holds a blank";
  if (name.includes("/")) return "it holds a slash";
  if (name.length > LONGEST_NAME) return `it is longer than ${LONGEST_NAME} characters`;
  const odd = /[^\p{L}\p{N}_.+-]/u.exec(name)?.[0];
  return odd && `it holds ${quoted(odd)}`;
}

export function checkName(name: string): void {
  const fault = nameFault(name);
  if (!fault) return;
  throw new UserError(`Cannot use the suffix ${quoted(name)}: ${fault}. Use letters, digits and _ . + - only.`);
}

/** What the names in braces stand for. */
export interface Filling {
  suffix: string;
  /** Those of the parameters, and of the case. Where there are none, no other braces have a meaning. */
  values?: Combination;
}

export function fill(text: string, { suffix, values = {} }: Filling, artifact = "{artifact}"): string {
  if (Object.keys(values).length > 0) return fillIn(text, { ...values, suffix, artifact });
  return withSuffix(text, suffix).replaceAll("{artifact}", () => artifact);
}

export function fillCommand(command: Command, filling: Filling, artifact: string): string[] {
  return command.map((word) => fill(word, filling, artifact));
}
