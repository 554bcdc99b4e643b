import { LIMITS } from "../../core/limits.ts";
import type { ProcessRecord } from "../../core/process_record.ts";
import { listSome, plural } from "../../core/text.ts";
import { joinConcealed } from "../../core/words.ts";
import type { JournalRun } from "./lines.ts";

/** What a reader should know about the processes of one run, beside their results. */
export class RunRemarks {
  readonly #repeatedRounds = new Set<string>();
  /** By round: what disturbed each of its sides, in the latest time that it was run. */
  readonly #disturbed = new Map<string, { repeat: number; causes: Set<string> }>();
  readonly #ofReaders = new Set<string>();
  /** How long the run has been at work. */
  clockMs = 0;

  add({ work, round, repeat = 0, disturbed, warnings = [], clockMs = 0 }: ProcessRecord): void {
    this.clockMs = Math.max(this.clockMs, clockMs);
    for (const warning of warnings) this.#ofReaders.add(warning);
    if (repeat === 0 && disturbed === undefined) return;
    const key = `${round} ${work}`;
    if (repeat > 0) this.#repeatedRounds.add(key);
    const known = this.#disturbed.get(key);
    const latest = known && known.repeat >= repeat ? known : { repeat, causes: new Set<string>() };
    if (disturbed !== undefined) latest.causes.add(disturbed);
    this.#disturbed.set(key, latest);
  }

  notes(): string[] {
    const count = this.#repeatedRounds.size;
    if (count === 0) return [];
    return [`${plural(count, "round was", "rounds were")} run again on all sides, because the GPU was disturbed.`];
  }

  isDisturbed(): boolean {
    return [...this.#disturbed.values()].some(({ causes }) => causes.size > 0);
  }

  warnings(): string[] {
    const remaining = [...this.#disturbed.values()].filter(({ causes }) => causes.size > 0);
    if (remaining.length === 0) return [...this.#ofReaders];
    const causes = new Set(remaining.flatMap((round) => [...round.causes]));
    const warning = `The results include ${plural(remaining.length, "disturbed round")} (${listSome([...causes])}), ` +
      "so their figures may be wrong. Run again when the GPU is free and cool.";
    return [warning, ...this.#ofReaders];
  }
}

/** The warning for a run that has work left. */
export function incompleteness(
  { planned, ended }: JournalRun,
  { results, unfinished }: { results: number; unfinished: number },
  source: string,
): string[] {
  const done = results - unfinished;
  const isComplete = planned > 0 ? done >= planned : ended && unfinished === 0;
  if (isComplete) return [];
  const share = planned > 0 ? `: it has ${done} of ${planned} results` : "";
  return [`The run in ${source} is not complete${share}. Finish it with --resume.`];
}

/** Twice the rounds narrow an interval too little to be worth a second run. */
const RAISED_BY = 4;

const LIMIT_FLAG = /^--max[-_][rt][a-z]*$/;
const ROUNDS_FLAG = /^--rou(n|nd|nds)?$/;

/** The command with `added` in place of the flags that match, and without those that were meant for one time only. */
function rewritten(command: readonly string[], replaced: RegExp | undefined, added: readonly string[]): string {
  const isReplaced = (word = ""): boolean => replaced?.test(word) ?? false;
  const isForOnce = (word: string): boolean => /^--(resu(me?)?|retr[a-z_-]*|can(c|ce|cel)?|clean?)$/.test(word);
  const end = command.includes("--") ? command.indexOf("--") : command.length;
  const kept = command.slice(0, end)
    .filter((word, i) => !isReplaced(word.split("=")[0]) && !isReplaced(command[i - 1]) && !isForOnce(word));
  return joinConcealed([...kept, ...added, ...command.slice(end)]);
}

/** The command that finishes a run, or adds rounds. A fixed run must start afresh, with `--rounds auto`. */
export function resumeCommandOf(
  { command, rounds, ended }: JournalRun,
  { clockMs, isCutShort }: { clockMs: number; isCutShort: boolean },
): string | undefined {
  if (!command) return undefined;
  if (rounds?.kind !== "auto") {
    if (isCutShort) return rewritten(command, undefined, ["--resume"]);
    return rewritten(command, ROUNDS_FLAG, ["--rounds", "auto"]);
  }
  const factor = ended && !isCutShort ? RAISED_BY : 1;
  const added = ["--resume", "--max-rounds", String(Math.min(factor * rounds.maxRounds, LIMITS.rounds))];
  if (rounds.maxTimeMs !== undefined) {
    // The limit counts the time so far, which one long round may have taken far beyond it.
    const maxTimeMs = Math.max(factor * rounds.maxTimeMs, RAISED_BY * clockMs);
    added.push("--max-time", String(Math.ceil(maxTimeMs / 1000)));
  }
  return rewritten(command, LIMIT_FLAG, added);
}
