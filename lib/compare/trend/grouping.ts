// Noise leaves the moment of a change uncertain by a set or two. Changes that may share a moment form one group.
import { groupBy } from "../../core/collections.ts";
import type { ChangePoint } from "./change_points.ts";
import type { Change, ChangeGroup } from "./types.ts";

type Moment = Pick<ChangePoint, "at" | "earliest" | "latest">;

function canBeAt({ earliest, latest }: Moment, set: number): boolean {
  return earliest <= set && set <= latest;
}

/** The set that the most changes can be at. Of equals, the one that the most are likeliest at. */
function busiestSet(changes: readonly Moment[]): number {
  const candidates = [...groupBy(changes, ({ at }) => at)].map(([set, likeliest]) => ({
    set,
    possible: changes.filter((change) => canBeAt(change, set)).length,
    likeliest: likeliest.length,
  }));
  candidates.sort((a, b) => b.possible - a.possible || b.likeliest - a.likeliest);
  return candidates[0]?.set ?? 0;
}

/** Gives each change a set within its range, so that as many as possible share one. */
export function shareMoments<Step extends Moment>(changes: readonly Step[]): Map<Step, number> {
  const moments = new Map<Step, number>();
  let left = changes;
  while (left.length > 0) {
    const set = busiestSet(left);
    for (const change of left) if (canBeAt(change, set)) moments.set(change, set);
    left = left.filter((change) => !moments.has(change));
  }
  return moments;
}

/** How large a change is, whichever its direction. */
export function sizeOf({ speedup }: Pick<Change, "speedup">): number {
  return Math.abs(Math.log(speedup));
}

export function directionOf({ speedup }: Pick<Change, "speedup">): ChangeGroup["direction"] {
  return speedup < 1 ? "slower" : "faster";
}

/** Groups the changes that share their moment, their direction and what changed in the setup. The newest come first. */
export function groupChanges(changes: readonly Change[], momentOf: (change: Change) => number): ChangeGroup[] {
  const largestFirst = [...changes].sort((a, b) => sizeOf(b) - sizeOf(a));
  const keyOf = (change: Change): string =>
    JSON.stringify([momentOf(change), directionOf(change), change.confirmed, change.setup]);
  const groups = [...groupBy(largestFirst, keyOf).values()].flatMap((members) => {
    const [first] = members;
    if (!first) return [];
    return {
      at: momentOf(first),
      direction: directionOf(first),
      confirmed: first.confirmed,
      setup: first.setup,
      lastOld: members.reduce((set, { earliest }) => Math.max(set, earliest - 1), 0),
      firstNew: members.reduce((set, { latest }) => Math.min(set, latest), Infinity),
      changes: members,
    };
  });
  return groups.sort((a, b) => b.at - a.at);
}
