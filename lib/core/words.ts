import { quote, split } from "npm:shlex@3.0.0";
import { UserError } from "./errors.ts";
import { quoted } from "./text.ts";

/** Splits a command as a shell would, honouring quotes, but expands nothing. */
export function splitWords(command: string): string[] {
  try {
    return split(command);
  } catch {
    throw new UserError(`Cannot split ${quoted(command)} into words: a quote or a backslash is left open.`);
  }
}

/** Quotes arguments so that a shell reads them back as they are. */
export function joinWords(argv: readonly string[]): string {
  return argv.map((word) => quote(word)).join(" ");
}
