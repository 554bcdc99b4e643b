import { type Command, parseCommand } from "../../core/command_text.ts";
import { UserError } from "../../core/errors.ts";
import type { Combination } from "../../core/sweep/parameters.ts";
import { numberedNames, plural } from "../../core/text.ts";
import { readEnvFlag } from "../../core/words.ts";
import { statOf } from "../../system/files.ts";

/** One way of running the benchmark, with its placeholders not yet filled. */
export interface CommandSide {
  name: string;
  command: Command;
  env: Readonly<Record<string, string>>;
  cwd: string;
  prepare?: Command;
  /** Those of `--param`. */
  values?: Combination;
}

/** What the user gave. Each list has one item for all sides, or one for each. */
export interface SideTexts {
  commands: readonly string[];
  env: readonly string[];
  cwd: readonly string[];
  prepare: readonly string[];
  labels: readonly string[];
}

/** A path that exists is one word, blanks and all. */
function readCommand(text: string, role: string): Command {
  return text.includes("/") && statOf(text)?.isFile ? [text] : parseCommand(text, role);
}

function countSides({ commands, env: envs, cwd: cwds, prepare }: SideTexts): number {
  const count = commands.length > 1 ? commands.length : Math.max(1, envs.length, cwds.length);
  for (const [flag, { length }] of Object.entries({ "--env": envs, "--cwd": cwds, "--prepare": prepare })) {
    if (length <= 1 || length === count) continue;
    const hint = flag === "--env" ? " Several variables go in one, as in --env 'A=1 B=2'." : "";
    throw new UserError(
      `${flag} is given ${length} times for ${plural(count, "side")}. Give one for all, or one for each.${hint}`,
    );
  }
  return count;
}

/** A side is named by its label, or else by what sets it apart from the others. */
function nameSides(count: number, { commands, env: envs, cwd: cwds, labels }: SideTexts): string[] {
  if (labels.length > count) {
    throw new UserError(`--label is given ${labels.length} times for ${plural(count, "side")}. Give one for each.`);
  }
  const differing = [cwds, envs, commands].filter((texts) => new Set(texts).size > 1);
  const wanted = Array.from({ length: count }, (_, side) => {
    const parts = differing.length > 0 ? differing.map((texts) => texts[side]) : [commands[0]];
    return labels[side] || parts.filter(Boolean).join(" ") || "default";
  });
  return numberedNames(wanted);
}

/** With several commands, each is a side. With one, each `--env` or `--cwd` is. */
export function arrangeSides(given: SideTexts): CommandSide[] {
  return nameSides(countSides(given), given).map((name, side) => {
    const own = (texts: readonly string[]): string | undefined => texts[side] ?? texts[0];
    const prepare = own(given.prepare);
    return {
      name,
      command: readCommand(own(given.commands) ?? "", "benchmark"),
      env: readEnvFlag(own(given.env) ?? ""),
      cwd: own(given.cwd) || ".",
      prepare: prepare ? readCommand(prepare, "--prepare") : undefined,
    };
  });
}
