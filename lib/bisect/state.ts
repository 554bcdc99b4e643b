// What a bisection stores beside the journals of its timings. To resume, it searches again, and finds those done.
import { join } from "node:path";
import { newId, readRecord, writeRecord } from "../build/records.ts";
import type { Range, Timing } from "../compare/bisect/types.ts";
import { UserError } from "../core/errors.ts";
import { array, COUNT, object, optional, storedFormat, TEXT, textLike } from "../core/stored.ts";
import { shortHash } from "../core/text.ts";
import type { RunSettings } from "../experiment/run_settings.ts";
import { namesIn } from "../system/peek.ts";
import { note } from "../system/terminal.ts";

export interface BisectState extends Range {
  /** The folder of this search's timings, within the output. Those of earlier searches stay beside it. */
  id: string;
  /** The commits that did not build, so that a resumed search does not try them again. */
  unbuilt: readonly { commit: string; detail: string }[];
  /** The latest timing to have begun, which is the one that may have Slurm jobs. */
  latest?: Timing & { name: string };
  /** The search has come to its end. */
  isDone?: boolean;
}

const NAME = textLike(/^\w[\w-]*$/);

const STATE = storedFormat<BisectState>({
  name: "wavekit-bisect-state",
  version: 1,
  fields: {
    id: NAME,
    good: NAME,
    bad: NAME,
    unbuilt: array(object({ commit: NAME, detail: TEXT })),
    latest: optional(object({
      name: NAME,
      purpose: NAME,
      commits: array(NAME),
      cases: optional(array(TEXT)),
      rounds: optional(COUNT),
    })),
  },
  advice: "Delete it to start afresh",
});

export function statePath(out: string): string {
  return join(out, "bisect.json");
}

export function readState(out: string): BisectState | undefined {
  return readRecord(statePath(out), STATE);
}

export function writeState(out: string, state: BisectState): void {
  writeRecord(statePath(out), STATE, state);
}

/** The state to go on from. Each timing's own journal checks the other arguments. */
export function stateToUse(
  range: Range,
  earlier: BisectState | undefined,
  { out, action }: { out: string; action: RunSettings["action"] },
): BisectState {
  const resume = action !== "start";
  if (resume && !earlier) note("There is no earlier search to resume, so this one starts from the beginning.");
  if (!resume || !earlier) return { id: newId("search"), ...range, unbuilt: [] };
  if (earlier.good === range.good && earlier.bad === range.bad) {
    return action === "retry" ? { ...earlier, unbuilt: [] } : earlier;
  }
  throw new UserError(
    `Cannot resume ${statePath(out)}: its range is ${shortHash(earlier.good)} ${shortHash(earlier.bad)}. ` +
      "Give those two commits, or leave out --resume to start afresh.",
  );
}

/** The output of each timing that a search has begun. */
export function timingPrefixes(out: string, { id }: BisectState): string[] {
  return namesIn(join(out, id)).map((name) => join(out, id, name, "/"));
}
