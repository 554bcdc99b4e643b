import { distinct } from "../../core/collections.ts";
import { readText, removeIfPresent, statOf, writeAtomic } from "../../system/files.ts";
import type { Output } from "../output.ts";
import type { Shard } from "./shard.ts";

// A run's specs.txt must describe the nodes that did the work, not the login node.
const NOT_YET_KNOWN = "The run was submitted to Slurm, and no node has described itself yet.\n";

function specsPath({ prefix }: Output): string {
  return `${prefix}specs.txt`;
}

function readSpecs(output: Output): string | undefined {
  return statOf(specsPath(output)) && readText(specsPath(output));
}

export function awaitSpecs(output: Output): void {
  writeAtomic(specsPath(output), NOT_YET_KNOWN);
}

/** For a run that goes on locally, and then describes this machine. */
export function stopAwaitingSpecs(output: Output): void {
  if (readSpecs(output) === NOT_YET_KNOWN) removeIfPresent(specsPath(output));
}

/** Clocks differ from look to look, so they do not tell machines apart. */
function identity(description: string): string {
  return description.replace(/^.*(clock|level):.*$/gm, "");
}

/** Adds the machines that some shards ran on, each once. */
export function addSpecs(shards: readonly Shard[], outputs: readonly Output[]): void {
  const found = distinct(shards.map(({ files }) => statOf(files.specs) && readText(files.specs)));
  if (found.length === 0) return;
  for (const output of outputs) {
    const before = readSpecs(output)?.replace(NOT_YET_KNOWN, "") ?? "";
    const after = found.reduce((text, next) => identity(text).includes(identity(next)) ? text : text + next, before);
    if (after !== before) writeAtomic(specsPath(output), after);
  }
}
