// Which of the variables that have changed since a run began are read by its benchmark.
import { literal } from "../core/text.ts";
import { readBytes } from "../system/files.ts";
import { ifAllowed, infoOf } from "../system/peek.ts";
import { changedSinceRun } from "../system/variables.ts";
import { fingerprintedIn } from "./concluded.ts";
import { recoverJournal } from "./journal_file.ts";
import { hasLink, journalPath } from "./output.ts";

const MOST_BYTES = 64 * 2 ** 20;
/** Shells and interpreters name the variables of every login. */
const INTERPRETER = /(^|\/)((lib)?python[\d.]*(\.so[\d.]*)?|(ba|da|z)?sh|env|perl|node|deno)$/;

/** A compiled program holds the names that it gives `getenv`, as a script does. */
function contentOf(path: string): string {
  const bytes = infoOf(path)?.isFile ? ifAllowed(() => readBytes(path, MOST_BYTES)) : undefined;
  return new TextDecoder("latin1").decode(bytes);
}

/** Those that the commands or the fingerprinted files of an output's last run name. */
export function findChangedAndRead(prefix: string): string[] {
  const run = recoverJournal(journalPath({ prefix })).runs.at(-1);
  // Jobs that are with Slurm keep the variables that they were given.
  if (!run?.variables || hasLink({ prefix, sides: [] })) return [];
  const { steering, others } = changedSinceRun(run.variables);
  // The runner refuses the first kind.
  if (steering.length > 0 || others.length === 0) return [];
  const pattern = new RegExp(`(?<![\\w-])(${others.map(literal).join("|")})(?!\\w)`, "g");
  const namedIn = (text: string): string[] => text.match(pattern) ?? [];
  const files = fingerprintedIn(prefix).filter((path) => !INTERPRETER.test(path));
  const named = [...namedIn(JSON.stringify(run.inputs ?? {})), ...files.flatMap((path) => namedIn(contentOf(path)))];
  return others.filter((name) => named.includes(name));
}
