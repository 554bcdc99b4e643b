// A side is named by its label, or else by what sets it apart from the others.
import { unlessRefused, UserError } from "../../core/errors.ts";
import { numberedNames, plural } from "../../core/text.ts";
import { joinWords, splitWords } from "../../core/words.ts";
import { concealer } from "../../system/secrets.ts";

/** What names are made from. Each list has one item for all sides, or one for each. */
export interface NameParts {
  commands: readonly string[];
  env: readonly string[];
  cwd: readonly string[];
  labels: readonly string[];
}

/** Splits a command or an `--env` into the variables at its start, and the rest. */
function splitVariables(text: string): { variables: string[]; rest: string[] } {
  const words = unlessRefused(() => splitWords(text)) ?? [];
  const start = words.findIndex((word) => !/^\w+=/.test(word));
  return start < 0 ? { variables: words, rest: [] } : { variables: words.slice(0, start), rest: words.slice(start) };
}

function withOwnVariables(texts: readonly string[]): string[] {
  const sides = texts.map((text) => ({ text, ...splitVariables(text) }));
  return sides.map(({ text, variables, rest }) => {
    const own = variables.filter((variable) => sides.some((other) => !other.variables.includes(variable)));
    return own.length === variables.length ? text : joinWords([...own, ...rest]);
  });
}

/** Leaves out the variables that all sides have. */
export function withoutSharedVariables(parts: NameParts): NameParts {
  return { ...parts, commands: withOwnVariables(parts.commands), env: withOwnVariables(parts.env) };
}

export function nameSides(count: number, { commands, env: envs, cwd: cwds, labels }: NameParts): string[] {
  if (labels.length > count) {
    throw new UserError(`--label is given ${labels.length} times for ${plural(count, "side")}. Give one for each.`);
  }
  const differing = [cwds, envs, commands].filter((texts) => new Set(texts).size > 1);
  const wanted = Array.from({ length: count }, (_, side) => {
    const parts = differing.length > 0 ? differing.map((texts) => texts[side]) : [commands[0]];
    return concealer().text(labels[side] || parts.filter(Boolean).join(" ") || "default");
  });
  return numberedNames(wanted);
}
