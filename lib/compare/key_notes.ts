// Says how the keys of two sides differ: in a case that was matched all the same, and in one that was not.
import { differenceOf, nearestAmong } from "../core/case_matching.ts";
import type { CaseResult } from "../core/result_set.ts";
import { printable, shorten } from "../core/text.ts";
import type { Pair } from "./pairing.ts";
import type { Sets } from "./types.ts";

const WIDEST = 120;

function shown(text: string): string {
  return printable(shorten(text, WIDEST));
}

/** What a reader should know of the names of two matched cases. */
export function describeMatch(reference: CaseResult, candidate: CaseResult, sets: Sets): string[] {
  if (candidate.observations.length === 0) return [];
  const against = candidate.name === reference.name ? [] : [`against ${candidate.name}`];
  if (!(reference.keys ?? reference.settings ?? candidate.keys ?? candidate.settings)) return against;
  const { values: [before, after], only } = differenceOf(reference, candidate);
  const notes = only.flatMap((keys, side) => keys === "" ? [] : `only ${sets[side]?.label} has ${shown(keys)}`);
  if (before !== "") notes.unshift(`${shown(before)} against ${shown(after)}`);
  return notes.length > 0 ? notes : against;
}

/** Gives a function that says how a case on one side differs from the nearest that is left over on the other. */
export function unmatchedDescriber(pairs: readonly Pair[], sets: Sets): (pair: Pair) => string | undefined {
  const nearest = [
    nearestAmong(pairs.flatMap(({ reference, candidate }) => candidate ? [] : reference ?? [])),
    nearestAmong(pairs.flatMap(({ reference, candidate }) => reference ? [] : candidate)),
  ] as const;
  return ({ reference, candidate }) => {
    const own = reference ?? candidate;
    if (!own || (reference && candidate)) return undefined;
    const side = reference ? 1 : 0;
    const [first, second] = nearest[side](own);
    if (!first) return undefined;
    const { label } = sets[side];
    const { values: [ours, theirs], only: [, further] } = differenceOf(own, first);
    if (ours !== "") return `it has ${shown(ours)}, and the nearest in ${label} has ${shown(theirs)}`;
    if (!second) {
      return further === ""
        ? `${label} has a case that fits this and another`
        : `${label} has it with ${shown(further)}`;
    }
    const { values } = differenceOf(first, second);
    return `several cases in ${label} fit it, with ${values.map(shown).join(" and with ")}`;
  };
}
