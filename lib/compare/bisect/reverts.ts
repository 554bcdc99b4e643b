// Halving finds a place where the change came, and is blind to what followed. This checks that it stayed.
import { neighbours } from "../../stats/levels.ts";
import { currentEnds, type Known, rangeOf } from "./choice.ts";
import { oppositeOf, sizeOfCase } from "./reading.ts";
import type { Timings } from "./timings.ts";
import type { Culprit, Direction, Line, Range, SearchSpace, Step } from "./types.ts";

/** How many of the commits whose edits look like a revert are timed. */
const MOST_SUSPECTS = 2;
/** How many more are timed in the longest untried stretches, for a revert that its edits do not give away. */
const BLIND_PROBES = 2;
/** A commit is reverted when this part of its change is taken back. */
const MOST_OF_IT = 0.5;

/** A culprit that was reverted, and the part of the line that holds the change which stands. */
export interface Revert {
  goneAt: string;
  /** Empty if no part plainly does. */
  rest: Line;
}

export interface RevertSearch {
  space: SearchSpace;
  timings: Timings;
  direction: Direction;
  /** Its ends differ, and it holds the culprit. */
  line: Line;
  known: Map<string, Step>;
}

/** The middle of the longest stretch that no step has tried. Of two, the later. */
function leastTried(tail: Line, known: Known): string | undefined {
  const tried = tail.flatMap((commit, i) => i === 0 || i === tail.length - 1 || known.has(commit) ? i : []);
  const [start = 0, end = 0] = neighbours(tried).sort(([a, b], [c, d]) => (d - c) - (b - a))[0] ?? [];
  return end - start > 1 ? tail[Math.ceil((start + end) / 2)] : undefined;
}

/** A revert need not bring back the old speed, if another commit has made the same change meanwhile. */
async function checkSuspect(
  { lead }: Culprit,
  { tail, suspect }: { tail: Line; suspect: string },
  { timings, direction }: RevertSearch,
): Promise<Revert | undefined> {
  const at = tail.indexOf(suspect);
  const parts = [tail.slice(0, at), tail.slice(at)];
  const before = tail[at - 1] ?? "";
  const check = await timings.check(parts.flatMap((part) => Object.values(rangeOf(part))));
  if (check.kind === "broken") return undefined;
  const changeAcross = ({ good, bad }: Range, way: Direction): number => {
    const [item] = check.between(good, bad);
    return item?.verdict === way ? sizeOfCase(item, way) : 0;
  };
  const takenBack = changeAcross({ good: before, bad: suspect }, oppositeOf(direction));
  if (takenBack < MOST_OF_IT * sizeOfCase(lead, direction)) return undefined;
  const changed = parts.map((part) => ({ part, size: changeAcross(rangeOf(part), direction) }));
  const [largest] = changed.filter(({ size }) => size > 0).sort((a, b) => b.size - a.size);
  return { goneAt: suspect, rest: largest?.part ?? [] };
}

/** Looks among the commits after a confirmed culprit for one at which its change is gone. */
export async function findRevert(culprit: Culprit, search: RevertSearch): Promise<Revert | undefined> {
  const { space, timings, line, known } = search;
  const tail = line.slice(line.indexOf(culprit.commit));
  const change = { good: culprit.parent, bad: culprit.commit };
  const suspects = (await space.undoing?.(change, tail.slice(1)) ?? []).slice(0, MOST_SUSPECTS);
  const ends = currentEnds(line, known);
  for (let probe = 0; probe < suspects.length + BLIND_PROBES; probe++) {
    const commit = suspects[probe] ?? leastTried(tail, known);
    if (commit === undefined || commit === tail.at(-1) || known.has(commit)) continue;
    const step = await timings.step(commit, ends);
    known.set(commit, step);
    if (step.verdict === "good") return { goneAt: commit, rest: tail.slice(tail.indexOf(commit)) };
  }
  const [suspect] = suspects;
  if (suspect === undefined || timings.isHidden(change)) return undefined;
  return await checkSuspect(culprit, { tail, suspect }, search);
}
