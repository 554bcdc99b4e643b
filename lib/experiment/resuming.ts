import { distinct } from "../core/collections.ts";
import { isConcluded } from "../run/concluded.ts";
import { recoverJournal } from "../run/journal_file.ts";
import { journalPath } from "../run/output.ts";
import { findChangedAndRead } from "../run/read_variables.ts";
import { hasProfileAsCases, PROFILE_AS_CASES } from "../run/resume.ts";
import { note } from "../system/terminal.ts";
import { nameVariables } from "../system/variables.ts";
import type { RunSettings } from "./run_settings.ts";

/** Whether `--resume` would add nothing to the last run in some outputs. */
export function hasNothingToAdd({ action, rounds }: RunSettings, prefixes: readonly string[]): boolean {
  if (action !== "resume" && action !== "retry") return false;
  return isConcluded(prefixes, { ...rounds.kind === "auto" ? rounds : {}, retriesFailed: action === "retry" });
}

const CONCLUDED =
  "The earlier run has given its verdict and has no round to add. If the flags agree, it is measured again.";

export function measuringAgain(run: RunSettings, why: string = CONCLUDED): RunSettings {
  note(why);
  return { ...run, action: "start", isRepeat: true };
}

/** For a script that gives verdicts: the settings with which no old verdict is given again. Call it before any build. */
export function withoutReplay(run: RunSettings, prefixes: readonly string[]): RunSettings {
  if (hasNothingToAdd(run, prefixes)) return measuringAgain(run);
  // A failure is often retried because a variable has been put right.
  const read = run.action === "resume" ? distinct(prefixes.flatMap(findChangedAndRead)) : [];
  if (read.length === 0) return run;
  return measuringAgain(
    run,
    `The earlier run is measured again: its benchmark names ${nameVariables(read)}, now changed.`,
  );
}

/** As {@link withoutReplay}, for any benchmark program, whose output may have been read in another way then. */
export function withoutOldReading(asked: RunSettings, prefix: string): RunSettings {
  const run = withoutReplay(asked, [prefix]);
  const goesOn = run.action === "resume" || run.action === "retry";
  if (!goesOn || !hasProfileAsCases(recoverJournal(journalPath({ prefix })))) return run;
  return measuringAgain(run, `The earlier run is measured again: ${PROFILE_AS_CASES}.`);
}
