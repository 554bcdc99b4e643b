import { UserError } from "../core/errors.ts";
import { shorten } from "../core/text.ts";
import type { JournalRun, RunHeader } from "../results/journal.ts";
import { sha256 } from "../system/fingerprint.ts";
import { type Claimed, journalPath } from "./output.ts";
import type { Plan } from "./plan.ts";

/** Everything that must be unchanged for a run to be resumed. */
export function settingsOf<Data>(plan: Plan<Data>, sides: readonly string[]): RunHeader["settings"] {
  const digest = sha256(plan.cases.map(({ id }) => id).join("\n")).slice(0, 12);
  return {
    ...plan.settings,
    "the script": plan.tool,
    "the sides": sides,
    "the list of cases": `${plan.cases.length} cases, hash ${digest}`,
    "--rounds": plan.rounds,
    "--seed": plan.seed,
    "--timeout": plan.timeoutMs / 1000,
    "the GPUs": plan.devices,
  };
}

function differences(before: RunHeader["settings"], now: RunHeader["settings"]): string[] {
  const show = (value: unknown): string => JSON.stringify(value) ?? "not given";
  return [...new Set([...Object.keys(before), ...Object.keys(now)])]
    .filter((name) => show(before[name]) !== show(now[name]))
    .map((name) => `${name} was ${shorten(show(before[name]), 300)} and is now ${shorten(show(now[name]), 300)}`);
}

/** The run that `--resume` continues, or `undefined` if there is none. Refuses one that was started differently. */
export function findResumable(claimed: readonly Claimed[], settings: RunHeader["settings"]): JournalRun | undefined {
  const lasts = claimed.map(({ earlier }) => earlier.runs.at(-1));
  const newest = lasts.filter((run) => run !== undefined).sort((a, b) => a.id < b.id ? -1 : 1).at(-1);
  if (!newest) return undefined;
  const refuse = (index: number, cause: string): Error =>
    new UserError(
      `Cannot resume ${journalPath(claimed[index]!.output)}: ${cause}. ` +
        "Repeat the first run's arguments, or leave out --resume to start afresh.",
    );
  const changed = differences(newest.settings, settings);
  if (changed.length > 0) throw refuse(lasts.indexOf(newest), changed.join("; "));
  const stranger = lasts.findIndex((run, i) =>
    run?.id !== newest.id || String(run.sides) !== String(claimed[i]!.output.sides)
  );
  if (stranger < 0) return newest;
  // Killed while it was opening its outputs.
  if (!claimed.some(({ earlier }) => earlier.measurements.some(({ run }) => run === newest.id))) return undefined;
  throw refuse(stranger, "it does not hold the same run as the other outputs");
}
