import { UserError } from "../core/errors.ts";
import type { JsonRecord } from "../core/json.ts";
import { listSome, shorten } from "../core/text.ts";
import type { JournalRun } from "../results/journal/lines.ts";
import { type Identity, storedIdentity } from "./identity.ts";
import { type Claimed, journalPath } from "./output.ts";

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

/** The run that `--resume` continues, or `undefined` if there is none. Refuses one that was started differently. */
export function findResumable(claimed: readonly Claimed[], now: Identity): JournalRun | undefined {
  const lasts = claimed.flatMap((item) => item.earlier.runs.slice(-1).map((run) => ({ item, run })));
  const newest = lasts.sort((a, b) => a.run.id < b.run.id ? -1 : 1).at(-1);
  if (!newest) return undefined;
  const { id } = newest.run;
  const holder = claimed.find(({ earlier }) => earlier.runs.at(-1)?.id === id) ?? newest.item;
  checkUnchanged(holder, newest.run, now);
  const stranger = claimed.find(({ earlier, output }) => {
    const last = earlier.runs.at(-1);
    return last?.id !== id || String(last.sides) !== String(output.sides);
  });
  if (!stranger) return newest.run;
  // Killed while it was opening its outputs.
  if (!claimed.some(({ earlier }) => earlier.processes.some(({ run }) => run === id))) return undefined;
  throw refusal(stranger, "it does not hold the same run as the other outputs");
}
