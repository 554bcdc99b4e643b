import { UserError } from "../core/errors.ts";
import { commandLine, dispatchedScript, rememberInvocation, wordsToStart } from "../system/invocation.ts";
import { keepSecrets } from "../system/secrets.ts";
import { printText } from "../system/terminal.ts";
import type { Command, CommandGroup } from "./command.ts";
import { complete, COMPLETE_FLAG, formatCandidates } from "./completion.ts";
import { exitAfter } from "./exit.ts";
import { formatHelp } from "./help.ts";
import type { FileChoice } from "./settings/find.ts";
import type { Parent, SettingsFiles } from "./settings/open.ts";

export interface ScriptOptions {
  /** The scripts that may have a section in wavekit.yaml. Without them, no settings file is read. */
  sections?: readonly string[];
  /** The script from whose section of wavekit.yaml this one inherits. */
  parent?: Parent;
  /** For a script that builds and benchmarks start, which a file that happens to be near must not change. */
  needsConfigFlag?: boolean;
  /** The exit status for a mistake in the command line, where an original's differs from our 2. */
  usage?: number;
  /** For any other error that names no status of its own. */
  error?: number;
}

async function openSettings(
  name: string,
  script: Command | CommandGroup,
  choice: FileChoice,
  { sections, parent, needsConfigFlag }: ScriptOptions,
): Promise<SettingsFiles | undefined> {
  if (!sections || (needsConfigFlag && choice === undefined)) return undefined;
  const ownFiles = "run" in script ? script.ownFiles : undefined;
  const paths = (await import("./settings/find.ts")).findSettingsFiles(choice, ownFiles);
  if (paths.length === 0) return undefined;
  return await (await import("./settings/open.ts")).openSettingsFiles(paths, {
    sections,
    owner: ownFiles && name,
    parent,
  });
}

/** Parses the command line, runs the script and exits. */
export function main(
  name: string,
  script: Command | CommandGroup,
  options: ScriptOptions = {},
): Promise<never> {
  const { usage = 2, error = 2 } = options;
  return exitAfter(name, async () => {
    const [first, ...words] = commandLine();
    if (first === COMPLETE_FLAG) {
      printText(formatCandidates(await complete(script, words), words));
      return 0;
    }
    if (words.length === 0 && (first === "--help" || first === "-h")) {
      printText(formatHelp(name, script));
      return 0;
    }
    const [{ findLauncher }, { findSecrets }, parser] = await Promise.all([
      import("./launcher.ts"),
      import("../core/secret_search.ts"),
      import("./parse.ts"),
    ]);
    keepSecrets(findSecrets(commandLine()));
    rememberInvocation(dispatchedScript() === undefined ? findLauncher(name).words : wordsToStart(name));
    const { Answered, parseCommandLine, UsageError } = parser;
    try {
      const run = await parseCommandLine(
        name,
        script,
        commandLine(),
        (choice) => openSettings(name, script, choice, options),
      );
      return await run();
    } catch (thrown) {
      if (thrown instanceof Answered) return 0;
      throw thrown instanceof UsageError ? new UserError(thrown.message, { exitCode: usage }) : thrown;
    }
  }, error);
}
