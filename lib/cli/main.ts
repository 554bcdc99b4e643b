import { UserError } from "../core/errors.ts";
import { commandLine, dispatchedScript, rememberInvocation, wordsToStart } from "../system/invocation.ts";
import { keepSecrets } from "../system/secrets.ts";
import { printText } from "../system/terminal.ts";
import type { Command, CommandGroup } from "./command.ts";
import { complete, COMPLETE_FLAG, formatCandidates } from "./completion.ts";
import { exitAfter } from "./exit.ts";
import { formatHelp } from "./help.ts";

/** The exit statuses of errors, where an original's differ from our 2. */
export interface ErrorStatuses {
  /** For a mistake in the command line. */
  usage?: number;
  /** For any other error that names no status of its own. */
  error?: number;
}

/** Parses the command line, runs the script and exits. */
export function main(
  name: string,
  script: Command | CommandGroup,
  { usage = 2, error = 2 }: ErrorStatuses = {},
): Promise<never> {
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
      return await (await parseCommandLine(name, script, commandLine()))();
    } catch (thrown) {
      if (thrown instanceof Answered) return 0;
      throw thrown instanceof UsageError ? new UserError(thrown.message, { exitCode: usage }) : thrown;
    }
  }, error);
}
