// A shell puts night-10 before night-2. This undoes that, and leaves any other order as the user gave it.
import { dirname } from "node:path";
import { withPaddedNumbers } from "../core/text.ts";

/** A commit's hash has digits, but is no number. */
const HASH = /(?<![a-z\d])g?(?=\d*[a-f])[\da-f]{7,}(?![a-z\d])/g;
const NUMBER = /\d+/g;

/** What shells sort by: the bytes, or in most locales the letters and digits, with or without the punctuation. */
const SORT_KEYS: readonly ((name: string) => string)[] = [
  (name) => name,
  (name) => name.toLowerCase().replace(/[^\p{L}\d]/gu, " "),
  (name) => name.toLowerCase().replace(/[^\p{L}\d]/gu, ""),
];

/** What the names from one pattern may share: nothing, all but their numbers, or their folder. */
const PATTERN_KEYS: readonly ((name: string) => string)[] = [
  () => "",
  (name) => name.replace(HASH, "#").replace(NUMBER, "0"),
  (name) => dirname(name),
];

function padded(name: string): string {
  return withPaddedNumbers(name.replace(HASH, "#"));
}

function sortedBy(names: readonly string[], keyOf: (name: string) => string): string[] {
  const keyed = names.map((name) => ({ name, key: keyOf(name) }));
  return keyed.sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key)).map(({ name }) => name);
}

function resorted(names: readonly string[]): readonly string[] {
  const sortKey = SORT_KEYS.find((keyOf) => sortedBy(names, keyOf).every((name, index) => name === names[index]));
  return sortKey ? sortedBy(names, (name) => sortKey(padded(name))) : names;
}

/** Cuts the names into stretches of neighbours with one key. */
function stretchesOf(names: readonly string[], keyOf: (name: string) => string): string[][] {
  const keys = names.map(keyOf);
  const starts = [...keys.keys()].filter((index) => keys[index] !== keys[index - 1]);
  return starts.map((start, index) => names.slice(start, starts[index + 1]));
}

/** The names, with those that were sorted as text put in the order of their numbers. */
export function inNumberOrder(names: readonly string[]): readonly string[] {
  return PATTERN_KEYS.reduce((ordered, keyOf) => stretchesOf(ordered, keyOf).flatMap(resorted), names);
}
