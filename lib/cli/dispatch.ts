// `wavekit SCRIPT ...`. It reads only its first word, so that each script keeps its own flags and exit statuses.
import { UserError } from "../core/errors.ts";
import { suggest } from "../core/suggest.ts";
import { quoted } from "../core/text.ts";
import { versionLine } from "../core/version.ts";
import { dispatchTo, type Launcher } from "../system/invocation.ts";
import { printText } from "../system/terminal.ts";
import { exitAfter } from "./exit.ts";
import { findLauncher } from "./launcher.ts";

/** For each script, what it does in a line, and the import that runs it. */
export type Scripts = Readonly<Record<string, readonly [summary: string, start: () => Promise<unknown>]>>;

function formatHelp(scripts: Scripts, { text }: Launcher): string {
  const width = Math.max(...Object.keys(scripts).map((name) => name.length));
  const list = Object.entries(scripts).map(([name, [summary]]) => `  ${name.padEnd(width)}  ${summary}\n`);
  return `usage: wavekit SCRIPT [ARGUMENT ...]

Runs benchmarks, and says whether a change made them faster or slower.

scripts:
${list.join("")}
options:
  -h, --help  show this help and exit; after a script's name, show that script's
  --version   show the version and exit

examples:
  ${text} versus old/bench new/bench
  ${text} compare old.json new.json --html report.html
  ${text} versus --help
`;
}

/** `rocfft-perf` and `kernel-swap` are natural spellings too. */
function scriptNamed(word: string, scripts: Scripts): string | undefined {
  const name = word.replaceAll("-", "_");
  return Object.hasOwn(scripts, name) ? name : undefined;
}

/** Answers a command line that names no script. */
function answer(args: readonly string[], scripts: Scripts, launcher: Launcher): number {
  const [first] = args;
  if (first === "--version") {
    printText(versionLine("wavekit"));
    return 0;
  }
  if (first === undefined || ["-h", "--help", "help"].includes(first)) {
    printText(formatHelp(scripts, launcher));
    return first === undefined ? 2 : 0;
  }
  const help = `\`${launcher.text} --help\` lists the scripts.`;
  if (first.startsWith("-")) throw new UserError(`Name a script before ${quoted(first)}. ${help}`);
  const likely = suggest(first, Object.keys(scripts));
  throw new UserError(`There is no script ${quoted(first)}. ${likely ? `Did you mean ${likely}? ` : ""}${help}`);
}

/** Runs the script that the first argument names, and loads no other. */
export async function dispatch(scripts: Scripts): Promise<void> {
  const launcher = findLauncher();
  const asksForHelp = Deno.args[0] === "help" && Deno.args.length > 1;
  const args = asksForHelp ? [...Deno.args.slice(1), "--help"] : Deno.args;
  const [first = "", ...rest] = args;
  const name = scriptNamed(first, scripts);
  if (name === undefined) return await exitAfter("wavekit", () => answer(args, scripts, launcher));
  dispatchTo(name, rest, launcher);
  await scripts[name]?.[1]();
}
