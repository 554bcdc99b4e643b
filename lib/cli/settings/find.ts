// Which settings files there are. A run without one loads nothing else of this folder.
import { dirname, join, relative } from "node:path";
import { UserError } from "../../core/errors.ts";
import { statOf } from "../../system/files.ts";

const NAMES = ["wavekit.yaml", "wavekit.yml"];

/** The file that `--config` names, `false` after `--no-config`, or `undefined`. */
export type FileChoice = string | false | undefined;

/** Takes those two flags out of a command line. */
export function takeFileChoice(
  argv: readonly string[],
  mayAbbreviate: boolean,
): { choice: FileChoice; words: string[] } {
  const pattern = mayAbbreviate ? /^--con(?:f|fi|fig)?(?:=(.*))?$/s : /^--config(?:=(.*))?$/s;
  const choices = new Set<FileChoice>();
  const words: string[] = [];
  const left = [...argv];
  for (let word = left.shift(); word !== undefined; word = left.shift()) {
    const named = pattern.exec(word);
    if (word === "--") words.push(word, ...left.splice(0));
    else if (word === "--no-config") choices.add(false);
    else if (named) choices.add(named[1] ?? left.shift() ?? "");
    else words.push(word);
  }
  const [choice, second] = choices;
  if (choice === "") throw new UserError("--config names no file. Give one, as in --config wavekit.yaml.");
  if (second !== undefined) throw new UserError("--config is given twice, or with --no-config. Give one of them once.");
  return { choice, words };
}

/** The current folder and those above it, up to the repository's top. Outside a repository, only the current one. */
function foldersToSearch(): string[] {
  const here = Deno.cwd();
  const folders: string[] = [];
  for (let folder = here;; folder = dirname(folder)) {
    folders.push(relative(here, folder));
    if (statOf(join(folder, ".git"))) return folders;
    if (folder === dirname(folder)) return [""];
  }
}

/** A folder that is gone, or that this process may not read, has no settings for it. */
function unlessUnreadable<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

function firstFile(paths: readonly string[]): string | undefined {
  return paths.find((path) => unlessUnreadable(() => statOf(path)?.isFile));
}

/** The files to read. A later one beats an earlier one. `ownFiles` are the names of a script's own file. */
export function findSettingsFiles(choice: FileChoice, ownFiles: readonly string[] = []): string[] {
  if (choice !== undefined) return choice === false ? [] : [choice];
  const folders = unlessUnreadable(foldersToSearch) ?? [""];
  const shared = firstFile(folders.flatMap((folder) => NAMES.map((name) => join(folder, name))));
  return [shared, firstFile(ownFiles)].flatMap((path) => path ?? []);
}
