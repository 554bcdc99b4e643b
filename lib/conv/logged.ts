// Where the line that MIOpen's logger writes is not the problem that the model ran.
import type { Command } from "./command_line.ts";
import { CONV_BASES } from "./miopen.ts";
import { ConvError } from "./problem.ts";

/** The command that gives the driver the logged problem. It has a fault if that cannot be known. */
export function asModelRan(command: Command): Command {
  const { words, text, fault } = command;
  if (fault || !CONV_BASES.includes(words[0] ?? "")) return command;
  // The logger writes these two after all the sizes.
  if (!words.includes("-F") && !words.includes("-t")) {
    const cause = "the line lacks the logger's closing -F and -t, so it is cut short";
    return { ...command, fault: new ConvError("flag", cause, "Mend it, or log each process to a file of its own") };
  }
  const valueOf = (flag: string): string | undefined =>
    words.includes(flag) ? words[words.indexOf(flag) + 1] : undefined;
  // For a transposed convolution it logs the channels of one group, and the driver reads their total.
  const total = Number(valueOf("-k")) * Number(valueOf("-g"));
  if (valueOf("-m") !== "trans" || !Number.isSafeInteger(total)) return command;
  return {
    ...command,
    text: text.replace(/(?<=\s-k\s+)\d+/, String(total)),
    words: words.map((word, index) => words[index - 1] === "-k" ? String(total) : word),
  };
}
