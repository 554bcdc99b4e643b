// Where a search along a line of commits stands, and which commit it tries next.
import type { Line, Range, Step } from "./types.ts";

/** The steps that count, by commit, in the order in which they were taken. */
export type Known = ReadonlyMap<string, Step>;

/** A commit that gave no verdict casts doubt on its neighbours, over this part of the range. */
const DOUBT_REACH = 1 / 8;
/** A commit this near an end, as a part of the way to the other, is taken to be at its level. */
const NEAR_END = 0.25;

/** The part of a line from its last good commit to its first bad one. */
export function narrowed(line: Line, known: Known): Line {
  const lastGood = line.findLastIndex((commit) => known.get(commit)?.verdict === "good");
  const firstBad = line.findIndex((commit) => known.get(commit)?.verdict === "bad");
  return line.slice(Math.max(0, lastGood), firstBad < 0 ? line.length : firstBad + 1);
}

export function rangeOf(line: Line): Range {
  return { good: line[0] ?? "", bad: line.at(-1) ?? "" };
}

/** The untried commit that best halves the range. What does not build tends to come in stretches, so it keeps away. */
export function nextCommit(line: Line, known: Known): string | undefined {
  const open = narrowed(line, known);
  const last = open.length - 1;
  const doubtful = open.flatMap((commit, i) => i > 0 && i < last && known.has(commit) ? i : []);
  const reach = Math.max(1, last * DOUBT_REACH);
  let best: { commit?: string; worth: number } = { worth: 0 };
  for (const [i, commit] of open.entries()) {
    const distance = Math.min(reach, ...doubtful.map((other) => Math.abs(other - i)));
    const worth = Math.min(i, last - i) * distance;
    if (worth > best.worth) best = { commit, worth };
  }
  return best.commit;
}

/**
 * The ends to time a commit with. One that was found to lie between them takes the place of the nearer, so that in a
 * change of several steps the search keeps to the largest, and does not waver at the level in the middle.
 */
export function currentEnds(line: Line, known: Known): Range {
  const ends = rangeOf(line);
  for (const step of known.values()) {
    if (step.verdict === "good" && step.position > NEAR_END) ends.good = step.commit;
    if (step.verdict === "bad" && step.position < 1 - NEAR_END) ends.bad = step.commit;
  }
  return ends;
}
