import { UserError } from "../core/errors.ts";
import { listSome, shorten } from "../core/text.ts";
import type { JournalRun, RunHeader } from "../results/journal/lines.ts";
import { sha256 } from "../system/fingerprint.ts";
import type { Fingerprints } from "./builds.ts";
import { type Claimed, journalPath } from "./output.ts";
import { casesOf, type Plan } from "./plan.ts";

export type Settings = RunHeader["settings"];

/** What must be unchanged for a run to be resumed. */
export interface Identity {
  settings: Settings;
  builds: Fingerprints;
  /** Gives what a journal of version 1 has in its settings besides, or in their place. */
  settingsOfVersion1?(): Settings;
}

/** The limits of `--rounds auto` are not among the settings, since a resumed run may raise them. */
export function settingsOf(plan: Plan<unknown>): Settings {
  const { rounds } = plan;
  const ids = plan.work.flatMap(casesOf).map(({ id }) => id);
  const stopping = rounds.kind === "fixed" ? undefined : rounds.stopping;
  return {
    ...plan.settings,
    "the script": plan.tool,
    "the sides": plan.sides,
    "the list of cases": `${ids.length} cases, hash ${sha256(ids.join("\n")).slice(0, 12)}`,
    "--rounds": rounds.kind === "fixed" ? rounds.count : rounds.kind,
    "the stopping rule": stopping?.name,
    "--significance": stopping?.significance,
    "--threshold": stopping?.threshold,
    "--measure": stopping?.measure,
    "--seed": plan.seed,
    "--timeout": plan.timeoutMs / 1000,
    "the GPUs": plan.devices,
  };
}

function changedSettings(before: Settings, now: Settings): string[] {
  const show = (value: unknown): string => JSON.stringify(value) ?? "not given";
  return [...new Set([...Object.keys(before), ...Object.keys(now)])]
    .filter((name) => show(before[name]) !== show(now[name]))
    .map((name) => `${name} was ${shorten(show(before[name]), 300)} and is now ${shorten(show(now[name]), 300)}`);
}

function settingsToCompare({ builds }: JournalRun, now: Identity): Settings {
  const isVersion1 = builds === undefined;
  return isVersion1 ? { ...now.settings, ...now.settingsOfVersion1?.() } : now.settings;
}

function rebuiltFiles({ builds = {} }: JournalRun, now: Identity): string[] {
  return Object.keys(builds).filter((path) => builds[path] !== now.builds[path]);
}

function refusal({ output }: Claimed, cause: string, remedy = "Repeat the first run's arguments"): Error {
  return new UserError(
    `Cannot resume ${journalPath(output)}: ${cause}. ${remedy}, or leave out --resume to start afresh.`,
  );
}

/** The run that `--resume` continues, or `undefined` if there is none. Refuses one that was started differently. */
export function findResumable(claimed: readonly Claimed[], now: Identity): JournalRun | undefined {
  const lasts = claimed.flatMap((item) => item.earlier.runs.slice(-1).map((run) => ({ item, run })));
  const newest = lasts.sort((a, b) => a.run.id < b.run.id ? -1 : 1).at(-1);
  if (!newest) return undefined;
  const { id } = newest.run;
  const holder = claimed.find(({ earlier }) => earlier.runs.at(-1)?.id === id) ?? newest.item;
  const changed = changedSettings(newest.run.settings, settingsToCompare(newest.run, now));
  if (changed.length > 0) throw refusal(holder, changed.join("; "));
  const rebuilt = rebuiltFiles(newest.run, now);
  if (rebuilt.length > 0) {
    const cause = `${listSome(rebuilt)} changed, and two builds must not be pooled`;
    throw refusal(holder, cause, "Put the earlier build back");
  }
  const stranger = claimed.find(({ earlier, output }) => {
    const last = earlier.runs.at(-1);
    return last?.id !== id || String(last.sides) !== String(output.sides);
  });
  if (!stranger) return newest.run;
  // Killed while it was opening its outputs.
  if (!claimed.some(({ earlier }) => earlier.processes.some(({ run }) => run === id))) return undefined;
  throw refusal(stranger, "it does not hold the same run as the other outputs");
}
