// Reads the settings files of a run, and runs its command with them.
import { dirname, resolve } from "node:path";
import { formatPlace, UserError } from "../../core/errors.ts";
import { findSecrets } from "../../core/secret_search.ts";
import { printable } from "../../core/text.ts";
import { inputName } from "../../system/files.ts";
import { readText } from "../../system/text_files.ts";
import { keepSecrets } from "../../system/secrets.ts";
import { note } from "../../system/terminal.ts";
import type { Argument, Arguments, Command, CommandGroup } from "../command.ts";
import { isPositional } from "../help.ts";
import { type Level, runLevels, type Section, type Setting, standing } from "../levels.ts";
import { type FileShape, parseSettingsFile, type SettingsFile } from "./file.ts";
import { withPathsFor, workFolderOf } from "./paths.ts";
import { readSection } from "./section.ts";

/** A script from whose section another inherits. */
export interface Parent {
  name: string;
  load(): Promise<Arguments>;
}

export interface SettingsFiles {
  /** `name` is a script's, with its subcommand if it has one. */
  sectionOf(name: string, script: Command | CommandGroup): Section;
  run(levels: readonly Level[]): Promise<number>;
}

interface OpenFile extends SettingsFile {
  path: string;
  folder?: string;
}

/** The settings that a command takes from its parent. `--bench` gets the parent's last COMMAND. */
function inherited(file: SettingsFile, script: Command, parent: { name: string; all: Arguments }): Section {
  const theirs = readSection(file.itemsOf([parent.name]), parent.all);
  const section = new Map<string, Setting>();
  for (const [name, { flags, many }] of Object.entries(script.arguments)) {
    const isTwin = (other: Argument): boolean => flags.includes(isPositional(other) ? "--bench" : other.flags[0] ?? "");
    const [twin = ""] = Object.entries(parent.all).find(([, other]) => isTwin(other)) ?? [];
    const setting = script.inherits?.includes(name) && theirs.get(twin);
    const value = setting && (many ? setting.value : [setting.value].flat().at(-1));
    if (setting && value !== undefined) section.set(name, { ...setting, value });
  }
  return section;
}

/** The file's settings as a command line would have them. */
function wordsOf(level: Level): string[] {
  return standing(level).flatMap(([, argument, { value }]) =>
    [value].flat().map((one) => isPositional(argument) ? `${one}` : `${argument.flags.at(-1)}=${one}`)
  );
}

/** An error that begins with a flag gets the line which set that flag. */
function withPlace(error: unknown, levels: readonly Level[]): unknown {
  if (!(error instanceof UserError)) return error;
  const [flag = ""] = /^-[\w-]+/.exec(error.message) ?? [];
  const [, , setting] = levels.flatMap(standing).find(([, { flags }]) => flags.includes(flag)) ?? [];
  return setting ? new UserError(`${formatPlace(setting.place)}: ${error.message}`, error) : error;
}

async function run(files: readonly OpenFile[], given: readonly Level[]): Promise<number> {
  const here = Deno.cwd();
  const own = given.at(-1);
  const to = (own && workFolderOf(own)) ?? here;
  const levels = given.map((level) => withPathsFor(level, here, to));
  keepSecrets(findSecrets(levels.flatMap(wordsOf)));

  const judges = own !== undefined && "significance" in own.script.arguments;
  const caseRules = judges ? files.findLast((file) => file.caseRules)?.caseRules : undefined;
  const used = new Set(levels.flatMap(standing).map(([, , { place }]) => place.file));
  const shared = files.find((file) => !file.isOwn && (used.has(inputName(file.path)) || (judges && file.caseRules)));
  if (shared) {
    note(
      printable(`Using the settings in ${inputName(shared.path)}${to === here ? "" : ", and working in its folder"}.`),
    );
  }

  const settingsFiles = files.flatMap(({ path }) => path === "-" ? [] : resolve(path));
  if (to !== here) Deno.chdir(to);
  try {
    return await runLevels(levels, { settingsFiles, caseRules });
  } catch (error) {
    throw withPlace(error, levels);
  }
}

/** A later file beats an earlier one. */
export async function openSettingsFiles(
  paths: readonly string[],
  { sections, owner, parent }: FileShape & { parent?: Parent },
): Promise<SettingsFiles> {
  const files = paths.map((path): OpenFile => {
    const isShared = /(^|\/)wavekit\.ya?ml$/.test(path);
    const file = parseSettingsFile(readText(path), inputName(path), { sections, owner: isShared ? undefined : owner });
    return { ...file, path, folder: file.isOwn || path === "-" ? undefined : Deno.realPathSync(dirname(path)) };
  });
  const lender = parent && { name: parent.name, all: await parent.load() };
  function sectionOf(name: string, script: Command | CommandGroup): Section {
    return new Map(files.flatMap((file) => {
      const commands = "run" in script ? [] : Object.keys(script.commands);
      const own = readSection(file.itemsOf(name.split(" ")), script.arguments, commands);
      const all = [...lender && "run" in script ? inherited(file, script, lender) : [], ...own];
      return all.map(([key, setting]) => [key, { ...setting, folder: file.folder }] as const);
    }));
  }
  return { sectionOf, run: (levels) => run(files, levels) };
}
