import { quote, split } from "npm:shlex@3.0.0";
import { UserError } from "./errors.ts";
import { SECRET_MARK } from "./secrets.ts";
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

/** As {@link joinWords}, but the shell takes each concealed secret from its own variable, and stops if that is unset. */
export function joinConcealed(argv: readonly string[]): string {
  const spell = (piece: string, i: number): string => i % 2 === 1 ? `"\${${piece}:?}"` : piece && quote(piece);
  return argv.map((word) => word.split(SECRET_MARK).map(spell).join("") || quote("")).join(" ");
}

/** Reads variables as they stand before a program, such as `A=1 B=2`. Nothing is expanded. */
export function readVariables(text: string): Record<string, string> {
  const variables = splitWords(text).map((word) => {
    const [, name, value = ""] = /^([A-Za-z_]\w*)=([^\0]*)$/.exec(word) ?? [];
    if (name === undefined) throw new UserError("a variable is not written as NAME=value");
    return [name, value];
  });
  return Object.fromEntries(variables);
}

/** Writes variables as they stand before a program, each with a blank after it. */
export function formatVariables(variables: readonly (readonly [name: string, value: string])[]): string {
  return variables.map(([name, value]) => `${name}=${quote(value)} `).join("");
}

/** Reads the value of one `--env`. */
export function readEnvFlag(text: string): Record<string, string> {
  try {
    return readVariables(text);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    // In a text that cannot be read, it cannot be told which part is a credential.
    const start = quoted(text.replace(/([=: ]).+/s, "$1…"));
    throw new UserError(`--env: cannot read ${start}. Write it as in --env 'A=1 B=2', or --env '' for none.`);
  }
}
