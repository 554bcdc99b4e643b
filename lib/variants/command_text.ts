import { UserError } from "../core/errors.ts";
import { quoted } from "../core/text.ts";
import { splitWords } from "../core/words.ts";
import { withSuffix } from "./names.ts";

/** A program and its arguments, which may hold `{suffix}` and `{artifact}`. */
export type CommandTemplate = readonly string[];

const SHELL_OPERATOR = /^(\|\|?|;|&&?|<|\d?>>?.*)$/;

function checked(words: readonly string[], text: string, role: string): CommandTemplate {
  if (words.length === 0) throw new UserError(`The ${role} command ${quoted(text)} lacks a program. Name one.`);
  const operator = words.find((word) => SHELL_OPERATOR.test(word));
  if (operator) {
    throw new UserError(
      `The ${role} command holds ${quoted(operator)}, but no shell runs it. Put it in a script, or in sh -c '...'.`,
    );
  }
  return /^\w+=/.test(words[0]!) ? ["env", ...words] : words;
}

/** Reads one command. `role` names it in messages. */
export function parseCommand(text: string, role: string): CommandTemplate {
  return checked(splitWords(text), text, role);
}

/** Reads commands that are joined by `&&`. */
export function parseSteps(text: string, role: string): CommandTemplate[] {
  const steps: string[][] = [[]];
  for (const word of splitWords(text)) {
    if (word === "&&") steps.push([]);
    else steps.at(-1)!.push(word);
  }
  return steps.map((words) => checked(words, text, role));
}

export function fillCommand(command: CommandTemplate, name: string, artifact: string): string[] {
  return command.map((word) => withSuffix(word, name).replaceAll("{artifact}", () => artifact));
}
