// `wavekit SCRIPT ...`. It reads only its first word, so that each script keeps its own flags and exit statuses.
import { UserError } from "../core/errors.ts";
import { suggest } from "../core/suggest.ts";
import { quoted } from "../core/text.ts";
import { versionLine } from "../core/version.ts";
import { dispatchTo, type Launcher } from "../system/invocation.ts";
import { honourNohup } from "../system/signals.ts";
import { printText } from "../system/terminal.ts";
import { type Candidate, COMPLETE_FLAG, formatCandidates, QUESTIONS, SHELL_SCRIPTS } from "./completion.ts";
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
\`${text} completion SHELL\` prints the completion for bash, zsh or fish.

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

function printCompletion(args: readonly string[], { text }: Launcher): number {
  const script = args.length === 1 ? SHELL_SCRIPTS.get(args[0] ?? "") : undefined;
  if (script === undefined) throw new UserError(`Name bash, zsh or fish, as in \`${text} completion bash\`.`);
  printText(script);
  return 0;
}

/** What can stand at the end of `words`, where no script is named before it. */
function ownCandidates(words: readonly string[], scripts: Scripts): Candidate[] {
  const [first = ""] = words;
  const names = Object.entries(scripts).map(([name, [summary]]): Candidate => [name, summary]);
  if (words.length === 2 && first === "completion") return [...SHELL_SCRIPTS.keys()].map((shell) => [shell, ""]);
  if (words.length === 2 && first === "help") return names;
  if (words.length > 1) return [];
  if (first.startsWith("-")) return [...QUESTIONS];
  return [...names, ["completion", "print the completion for a shell"]];
}

/** Answers a command line that names no script. */
function answer(args: readonly string[], scripts: Scripts, launcher: Launcher): number {
  const [first, ...rest] = args;
  if (first === "completion") return printCompletion(rest, launcher);
  if (first === COMPLETE_FLAG) {
    printText(formatCandidates(ownCandidates(rest, scripts), rest));
    return 0;
  }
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
  const likely = suggest(first, [...Object.keys(scripts), "completion"]);
  throw new UserError(`There is no script ${quoted(first)}. ${likely ? `Did you mean ${likely}? ` : ""}${help}`);
}

/** The words after `wavekit`, with a script's name first wherever it is the script that must answer. */
function inScriptOrder(args: readonly string[], scripts: Scripts): readonly string[] {
  const [first, second = "", ...rest] = args;
  if (scriptNamed(second, scripts) === undefined) return args;
  if (first === "help") return [second, ...rest, "--help"];
  return first === COMPLETE_FLAG && rest.length > 0 ? [second, first, ...rest] : args;
}

/** Runs the script that the first argument names, and loads no other. Commands may name any of the `benchmarks`. */
export async function dispatch(
  scripts: Scripts,
  benchmarks: readonly string[],
): Promise<void> {
  honourNohup();
  const launcher = findLauncher();
  const args = inScriptOrder(Deno.args, scripts);
  const [first = "", ...rest] = args;
  const name = scriptNamed(first, scripts);
  if (name === undefined) return await exitAfter("wavekit", () => answer(args, scripts, launcher));
  dispatchTo({ script: name, args: rest, launcher, benchmarks });
  await scripts[name]?.[1]();
}
