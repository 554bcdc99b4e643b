// What must be unchanged for a run to be resumed: as a plan gives it, and as a journal has stored it.
import { UserError } from "../core/errors.ts";
import type { Json, JsonRecord } from "../core/json.ts";
import type { Notifier } from "../core/notifier.ts";
import { listSome, shorten } from "../core/text.ts";
import { concealChecked } from "../results/journal/concealing.ts";
import type { ProcessJournal } from "../results/journal/journal.ts";
import type { JournalRun, RunHeader } from "../results/journal/lines.ts";
import { sealSecret, sha256 } from "../system/fingerprint.ts";
import { concealer } from "../system/secrets.ts";
import { changedSinceRun, nameVariables } from "../system/variables.ts";
import { type Fingerprints, RebuiltError } from "./builds.ts";
import { figureSettings, type FigureSource, figureSourceOf } from "./command/job.ts";
import { type Claimed, journalPath } from "./output.ts";
import { casesOf, type Plan } from "./plan.ts";

/** See {@link Plan.settings} and {@link Plan.inputs}. */
export interface Identity {
  settings: JsonRecord;
  inputs: JsonRecord;
  secrets?: RunHeader["secrets"];
  builds: Fingerprints;
}

/** The limits of `--rounds auto` are left out, since a resumed run may raise them. */
function roundsSettings({ rounds }: Plan<unknown>): JsonRecord {
  if (rounds.kind === "fixed") return { rounds: rounds.count };
  const { name: _name, ...rule } = rounds.stopping;
  return { rounds: "auto", ...rule };
}

/** A resumed run may change these fields of a plan, or they follow from others. Any other field is checked. */
const UNCHECKED = ["warmup", "waitIdle", "goal", "unit", "higherIsBetter", "specs", "commits", "extra"];

export function identityOf(plan: Plan<unknown>, builds: Fingerprints): Identity {
  const { settings, inputs, tool, sides, devices, work, rounds, timeoutMs, caseRules, ...others } = plan;
  const checked = Object.fromEntries(Object.entries(others).filter(([key]) => !UNCHECKED.includes(key)));
  const ids = work.flatMap(casesOf).map(({ id }) => id);
  const cases = `${ids.length} cases, hash ${sha256(ids.join("\n")).slice(0, 12)}`;
  const stoppingRule = rounds.kind === "auto" ? rounds.stopping.name : undefined;
  const given = {
    settings: { ...settings, ...checked, ...roundsSettings(plan), timeout: timeoutMs / 1000 },
    inputs: { ...inputs, script: tool, sides, cases, devices, stoppingRule, caseRules },
  };
  return { ...given, ...concealChecked(given, concealer(), sealSecret), builds };
}

// Commit 091b9df kept the inputs among the settings, under these phrases, and each setting under its flag.
const INPUT_KEYS: Readonly<Record<string, string>> = {
  "the script": "script",
  "the sides": "sides",
  "the list of cases": "cases",
  "the GPUs": "devices",
  "the stopping rule": "stoppingRule",
  "the commands": "commands",
  "the commits": "commits",
  "the binaries": "binaries",
  "MIOpen's variables": "environment",
};

/** `versus` and `bisect` stored the source of the figures as JSON. `kernel_swap` stored its parts. */
function storedFigures(stored: JsonRecord): FigureSource | undefined {
  const { "the way of reading the figures": source, "--metric": parts, "--format": options } = stored;
  if (typeof source === "string") return JSON.parse(source);
  if (typeof options === "string") return { kind: "format", options: JSON.parse(options) };
  if (!Array.isArray(parts)) return undefined;
  const [metric, unit, higherIsBetter] = parts;
  return metric === "" ? { kind: "wall" } : figureSourceOf({ metric, unit, higherIsBetter });
}

function migrate(stored: JsonRecord): Omit<Identity, "builds"> {
  const settings: Record<string, Json | undefined> = {};
  const inputs: Record<string, Json | undefined> = {};
  for (const [key, value] of Object.entries(stored)) {
    const input = INPUT_KEYS[key];
    if (input) inputs[input] = value;
    else if (key === "ROCFFT_DEVICE_BW") inputs.environment = [`${key}=${value}`];
    else if (key.startsWith("the build-")) inputs.libraries = { ...Object(inputs.libraries), [key.slice(4)]: value };
    else if (key.startsWith("--")) {
      settings[key.slice(2).replace(/-./g, (pair) => pair.charAt(1).toUpperCase())] = value;
    }
  }
  const figures = storedFigures(stored);
  if (!figures) return { settings, inputs };
  return { settings: { ...settings, metric: undefined, format: undefined, ...figureSettings(figures) }, inputs };
}

/** Gives `undefined` for a run that began as version 1 of the journal, which does not tell enough of its builds. */
export function storedIdentity({ settings, inputs, secrets, builds }: RunHeader): Identity | undefined {
  // The phrase marks such a run that commit 091b9df went on with.
  if (builds === undefined || "the way of timing" in settings) return undefined;
  return { ...inputs ? { settings, inputs } : migrate(settings), secrets, builds };
}

/** An empty list is the same as none, so that runs from before a flag was added still resume. */
function show(value: unknown): string {
  const text = JSON.stringify(value);
  return text === undefined || text === "[]" ? "not given" : text;
}

/** Each key whose value differs, with a separator in place of each capital, and its two values. */
function differences(before: JsonRecord, now: JsonRecord, separator: string): string[][] {
  return Object.keys({ ...before, ...now }).filter((key) => show(before[key]) !== show(now[key])).map((key) => [
    key.replace(/[A-Z]/g, (capital) => separator + capital.toLowerCase()),
    shorten(show(before[key]), 300),
    shorten(show(now[key]), 300),
  ]);
}

function describeChanges(before: Identity, now: Identity): string[] {
  return [
    ...differences(before.settings, now.settings, "-").map(([flag, was, is]) =>
      `--${flag} was ${was} and is now ${is}`
    ),
    ...differences(before.inputs, now.inputs, " ").map(([name, was, is]) => `the ${name} changed from ${was} to ${is}`),
    ...Object.entries(before.secrets ?? {}).flatMap(([name, hash]) =>
      (now.secrets?.[name] ?? hash) === hash ? [] : `the value of ${name} changed`
    ),
  ];
}

function refusal({ output }: Claimed, cause: string, remedy = "Repeat the first run's arguments"): Error {
  return new UserError(
    `Cannot resume ${journalPath(output)}: ${cause}. ${remedy}, or leave out --resume to start afresh.`,
  );
}

function checkUnchanged(holder: Claimed, run: JournalRun, now: Identity): void {
  const before = storedIdentity(run);
  if (!before) {
    throw new UserError(
      `Cannot resume ${journalPath(holder.output)}: its run began in version 1 of the journal, which does not record ` +
        "enough to show that nothing has changed. Its results still open. Leave out --resume to start afresh, which " +
        "sets them aside.",
    );
  }
  const changes = describeChanges(before, now);
  if (changes.length > 0) throw refusal(holder, changes.join("; "));
  const rebuilt = Object.keys(before.builds).filter((path) => before.builds[path] !== now.builds[path]);
  if (rebuilt.length === 0) return;
  throw refusal(
    holder,
    `${listSome(rebuilt)} changed, and two builds must not be pooled`,
    "Put the earlier build back",
  );
}

/** Why a run cannot go on whose processes {@link hasProfileAsCases}. */
export const PROFILE_AS_CASES = "it stored a profile as a case for each kernel, and that is now a total with its parts";

/** Whether commit 091b9df read a profile in the last run. A table of API calls, and any with `--value`, reads as then. */
export function hasProfileAsCases({ runs, processes }: ProcessJournal): boolean {
  const last = runs.at(-1);
  if (!last || storedIdentity(last)?.settings.value !== undefined) return false;
  return processes.some((record) =>
    record.run === last.id && /^(the CSV of nsys|rocprof's CSV)$/.test(record.format ?? "") &&
    !record.warnings?.some((warning) => warning.includes("times API calls")) &&
    record.results.some(({ status, parts }) => status === "ok" && !parts)
  );
}

/** The run that `--resume` continues, or `undefined` if there is none. Refuses one that was started differently. */
export function findResumable(claimed: readonly Claimed[], now: Identity): JournalRun | undefined {
  const lasts = claimed.flatMap((item) => item.earlier.runs.slice(-1).map((run) => ({ item, run })));
  const newest = lasts.sort((a, b) => a.run.id < b.run.id ? -1 : 1).at(-1);
  if (!newest) return undefined;
  const { id } = newest.run;
  const holder = claimed.find(({ earlier }) => earlier.runs.at(-1)?.id === id) ?? newest.item;
  checkUnchanged(holder, newest.run, now);
  if (hasProfileAsCases(holder.earlier)) throw refusal(holder, PROFILE_AS_CASES, "Read its results with compare");
  const stranger = claimed.find(({ earlier, output }) => {
    const last = earlier.runs.at(-1);
    return last?.id !== id || String(last.sides) !== String(output.sides);
  });
  if (!stranger) return newest.run;
  // Killed while it was opening its outputs.
  if (!claimed.some(({ earlier }) => earlier.processes.some(({ run }) => run === id))) return undefined;
  throw refusal(stranger, "it does not hold the same run as the other outputs");
}

/** Call it before a resumed run starts a process. To collect results or cancel jobs, any variables will do. */
export function checkVariables(run: RunHeader | undefined, notifier: Notifier): void {
  if (!run?.variables) return;
  const { steering, others } = changedSinceRun(run.variables);
  if (steering.length > 0) {
    throw new RebuiltError(
      `Cannot resume: ${nameVariables(steering)} changed, and the rounds of two environments must not be pooled. ` +
        "Put that back, or leave out --resume to start afresh.",
    );
  }
  // Every new login or job changes some, so these cannot be refused.
  if (others.length === 0) return;
  notifier.note(`Since the run began, ${nameVariables(others)} changed. If a benchmark depends on that, start afresh.`);
}

/** The inputs that say which code runs. */
const CODE_INPUTS = { commits: undefined, binaries: undefined, libraries: undefined };

/** A run that is measured again may have new code. With other arguments, `--resume` is taken for a slip. */
export function checkRepeat([holder]: readonly Claimed[], now: Identity): void {
  const run = holder?.earlier.runs.at(-1);
  const before = run && storedIdentity(run);
  if (!holder || !before) return;
  const withoutCode = (identity: Identity): Identity => ({
    ...identity,
    inputs: { ...identity.inputs, ...CODE_INPUTS },
  });
  const changes = describeChanges(withoutCode(before), withoutCode(now));
  if (changes.length > 0) throw refusal(holder, changes.join("; "));
}
