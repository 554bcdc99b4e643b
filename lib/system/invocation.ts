// How this process was started: as a script of its own, or as `wavekit SCRIPT`.
import { statOf } from "./files.ts";

/** What the user types to start `wavekit`, such as `wavekit`, `npx wavekit` or `dist/wavekit`. */
export interface Launcher {
  words: readonly string[];
  /** The same, quoted for a shell. */
  text: string;
}

export interface Dispatch {
  script: string;
  args: readonly string[];
  launcher: Launcher;
  /** The scripts that are benchmarks themselves. */
  benchmarks: readonly string[];
}

let dispatch: Dispatch | undefined;
let typed: readonly string[] | undefined;

/** Called by `wavekit`, before it loads the script that was asked for. */
export function dispatchTo(given: Dispatch): void {
  dispatch = given;
}

/** Whether this process can run a program of that name itself, which only `wavekit` can. */
export function carriesProgram(name: string): boolean {
  return dispatch !== undefined && (name === "wavekit" || dispatch.benchmarks.includes(name));
}

/** The script that `wavekit` runs, or `undefined` in a script that was started by itself. */
export function dispatchedScript(): string | undefined {
  return dispatch?.script;
}

/** The script's own arguments. Use this in place of `Deno.args`, which under `wavekit` begins with the script's name. */
export function scriptArguments(): readonly string[] {
  return dispatch?.args ?? Deno.args;
}

/** The script's arguments, with stdin and stdout spelled `-`: Deno asks for every permission to open them by name. */
export function commandLine(): string[] {
  return scriptArguments().map((word) => word.replace(/^(--[\w-]+=)?\/dev\/std(?:in|out)$/, "$1-"));
}

/** The words with which this user starts a script. */
export function wordsToStart(script: string): string[] {
  return [...dispatch?.launcher.words ?? [], script];
}

/** A command of ours, such as `kernel_swap --list`, as this user can type it. All advice goes through here. */
export function typable(command: string): string {
  return dispatch ? `${dispatch.launcher.text} ${command}` : command;
}

/** Called once by the script's entry, with the words that start it. */
export function rememberInvocation(start: readonly string[]): void {
  typed = [...start, ...scriptArguments()];
}

/** The command that the user typed, so that a report can repeat it. */
export function invocation(): readonly string[] | undefined {
  return typed;
}

/** As a script's first argument, makes it the worker of the shard that the second names. */
export const WORKER_FLAG = "--slurm-worker";

/** The files that a shell has sent our own output to. */
export function redirectedOutputs(): string[] {
  if (!statOf("/usr/bin/readlink")) return [];
  const paths = [1, 2].map((stream) => `/proc/${Deno.pid}/fd/${stream}`);
  // Deno itself may look into /proc only with all permissions.
  const { stdout } = new Deno.Command("/usr/bin/readlink", { args: paths }).outputSync();
  return new TextDecoder().decode(stdout).split("\n").filter((path) => path.startsWith("/"));
}
