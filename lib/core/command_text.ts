import { UserError } from "./errors.ts";
import { quoted } from "./text.ts";
import { splitWords } from "./words.ts";

/** A program and its arguments. */
export type Command = readonly string[];

interface Word {
  text: string;
  /** A shell would take it for an operator, since it is not quoted. */
  isOperator: boolean;
}

const SHELL_OPERATOR = /^(\|\|?|;|&&?|<|\d?>>?.*)$/s;
const QUOTED_PART = /\\.|\$'(?:\\.|[^'\\])*'|'[^']*'|"(?:\\.|[^"\\])*"/gs;

function readWords(command: string): Word[] {
  const words = splitWords(command);
  // With each quoted part blanked out, the words stay in their places and only real operators look like one.
  const blanked = splitWords(command.replace(QUOTED_PART, (part) => part === "\\\n" ? part : "_"));
  return words.map((text, i) => ({ text, isOperator: SHELL_OPERATOR.test(blanked[i] ?? text) }));
}

function toCommand(words: readonly Word[], text: string, role: string): Command {
  const [program] = words;
  if (!program) throw new UserError(`The ${role} command ${quoted(text)} lacks a program. Name one.`);
  const operator = words.find(({ isOperator }) => isOperator);
  if (operator) {
    throw new UserError(
      `The ${role} command holds ${quoted(operator.text)}, but no shell runs it. ` +
        "Put the command in a script or in sh -c '...', or quote that word if it is an argument.",
    );
  }
  const argv = words.map(({ text }) => text);
  return /^\w+=/.test(program.text) ? ["env", ...argv] : argv;
}

/** Reads one command that no shell will run. `role` names it in messages. */
export function parseCommand(text: string, role: string): Command {
  return toCommand(readWords(text), text, role);
}

/** Reads commands that are joined by `&&`. */
export function parseSteps(text: string, role: string): Command[] {
  const steps: Command[] = [];
  let words: Word[] = [];
  for (const word of readWords(text)) {
    if (word.isOperator && word.text === "&&") {
      steps.push(toCommand(words, text, role));
      words = [];
    } else words.push(word);
  }
  return [...steps, toCommand(words, text, role)];
}
