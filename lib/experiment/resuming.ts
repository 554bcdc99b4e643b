import { isConcluded } from "../run/concluded.ts";
import { note } from "../system/terminal.ts";
import type { RunSettings } from "./run_settings.ts";

/** Whether `--resume` would add nothing to the last run in some outputs. */
export function hasNothingToAdd({ action, rounds }: RunSettings, prefixes: readonly string[]): boolean {
  if (action !== "resume" && action !== "retry") return false;
  return isConcluded(prefixes, { ...rounds.kind === "auto" ? rounds : {}, retriesFailed: action === "retry" });
}

export function measuringAgain(run: RunSettings): RunSettings {
  note("The earlier run has given its verdict and has no round to add, so it is measured again.");
  return { ...run, action: "start", isRepeat: true };
}

/** For a script that gives verdicts: the settings with which no old verdict is given again. Call it before any build. */
export function withoutReplay(run: RunSettings, prefixes: readonly string[]): RunSettings {
  return hasNothingToAdd(run, prefixes) ? measuringAgain(run) : run;
}
