// Which cases of two lists are the same problem. Every comparison, schedule and history asks here.
import { type CaseName, formatKeys, type Keys, normalValue } from "./case_keys.ts";
import { groupBy, zip } from "./collections.ts";
import { namesWithoutPrefix } from "./log_prefixes.ts";

type Values = ReadonlyMap<string, string>;

/** A case in the form in which it is compared. */
interface Identity<Case> {
  item: Case;
  stem: string;
  keys: Values;
  settings: Values;
  /** It has only a name, as a case of a journal from commit 091b9df has. Its keys are the `k=v` words of that. */
  isBare: boolean;
}

/** A key that stands in a name, as `m=4096`. */
export const KEY_WORD = /(?<=^|\s)([A-Za-z_][\w.-]*)=(\S*)/g;

export function keysInName(name: string): [key: string, value: string][] {
  return Array.from(name.matchAll(KEY_WORD), ([, key = "", value = ""]) => [key, value]);
}

/** `M` is `m`, unless the case has both. */
function valuesOf(entries: readonly (readonly [string, string])[]): Values {
  const folded = new Map(entries.map(([key, value]) => [key.toLowerCase(), normalValue(value)]));
  return folded.size === entries.length ? folded : new Map(entries.map(([key, value]) => [key, normalValue(value)]));
}

function identityOf<Case extends CaseName>(item: Case, text: string = item.stem ?? item.name): Identity<Case> {
  const { keys, settings } = item;
  return {
    item,
    stem: text.replace(KEY_WORD, "").replace(/\s+/g, " ").trim(),
    keys: valuesOf([...keysInName(text), ...Object.entries(keys ?? {})]),
    settings: valuesOf(Object.entries(settings ?? {})),
    isBare: keys === undefined && settings === undefined,
  };
}

/** A stored name may begin with the prefix of a log. */
function identitiesOf<Case extends CaseName>(cases: readonly Case[]): Identity<Case>[] {
  const texts = namesWithoutPrefix(cases.map(({ name, stem = name }) => stem));
  return zip(cases, texts).map(([item, text]) => identityOf(item, text));
}

function valueOf({ keys, settings }: Identity<unknown>, key: string): string | undefined {
  return keys.get(key) ?? settings.get(key);
}

/** The keys of either case whose value both know. */
function sharedKeys(first: Identity<unknown>, second: Identity<unknown>): string[] {
  const all = new Set([...first.keys.keys(), ...second.keys.keys()]);
  return [...all].filter((key) => valueOf(first, key) !== undefined && valueOf(second, key) !== undefined);
}

/** Whether cases of these two shapes are the same if they agree in the `shared` keys. */
function areComparable(first: Identity<unknown>, second: Identity<unknown>, shared: readonly string[]): boolean {
  const sizes = [first.keys.size, second.keys.size];
  // `./gemm n=4` and `./gemm n=4 fast=1` are two names, and nothing says that their words are keys.
  if (first.isBare && second.isBare) return sizes.every((size) => size === shared.length);
  return shared.length > 0 || (first.stem !== "" && sizes.includes(0));
}

function haveEqualKeys(first: Keys = {}, second: Keys = {}): boolean {
  return first === second || Object.keys(first).every((key) => second[key] === undefined || second[key] === first[key]);
}

/** The keys that both cases have, with different values. */
function conflicts(first: CaseName, second: CaseName): string[] {
  const a = identityOf(first);
  const b = identityOf(second);
  return sharedKeys(a, b).filter((key) => valueOf(a, key) !== valueOf(b, key));
}

/** Whether two cases have one name, and differ in no key that it leaves out. */
export function isNamedAlike(first: CaseName, second: CaseName): boolean {
  return first.name === second.name &&
    (haveEqualKeys(first.keys, second.keys) || conflicts(first, second).length === 0);
}

/** Cases by the names of their keys. A list has few such shapes, so each pair of shapes can be joined by hashing. */
function byShape<Case>(identities: readonly Identity<Case>[]): [Identity<Case>, ...Identity<Case>[]][] {
  const shapeOf = ({ keys, settings, isBare }: Identity<Case>): string =>
    `${isBare} ${[...keys.keys()]} ${[...settings.keys()]}`;
  return [...groupBy(identities, shapeOf).values()];
}

/** The groups of cases from both lists that agree in their stem and in every key that both have. */
function* agreeing<A, B>(first: readonly Identity<A>[], second: readonly Identity<B>[]): Generator<[A[], B[]]> {
  const offered = groupBy(second, ({ stem }) => stem);
  for (const [stem, own] of groupBy(first, ({ stem }) => stem)) {
    const otherShapes = byShape(offered.get(stem) ?? []);
    for (const ours of byShape(own)) {
      for (const theirs of otherShapes) {
        const shared = sharedKeys(ours[0], theirs[0]);
        if (!areComparable(ours[0], theirs[0], shared)) continue;
        const hashOf = (identity: Identity<unknown>): string => shared.map((key) => valueOf(identity, key)).join("\n");
        const partners = groupBy(theirs, hashOf);
        for (const [hash, alike] of groupBy(ours, hashOf)) {
          const found = partners.get(hash);
          if (found) yield [alike.map(({ item }) => item), found.map(({ item }) => item)];
        }
      }
    }
  }
}

/** Matches by keys. A case that has two candidates gets neither. */
function matchByKeys<A extends CaseName, B extends CaseName>(first: readonly A[], second: readonly B[]): [A, B][] {
  if (first.length === 0 || second.length === 0) return [];
  const candidates = new Map<A | B, number>();
  const count = (item: A | B, more: number): unknown => candidates.set(item, (candidates.get(item) ?? 0) + more);
  const pairs: [A, B][] = [];
  for (const [ours, theirs] of agreeing(identitiesOf(first), identitiesOf(second))) {
    for (const item of ours) count(item, theirs.length);
    for (const item of theirs) count(item, ours.length);
    pairs.push(...zip(ours.slice(0, 1), theirs));
  }
  return pairs.filter((pair) => pair.every((item) => candidates.get(item) === 1));
}

/** Pairs each of `today` with the stored case that has its former name. */
function matchByFormerName<A extends CaseName, B extends CaseName>(
  today: readonly A[],
  stored: readonly B[],
): [A, B][] {
  const renamed = groupBy(today.filter(({ formerName }) => formerName !== undefined), ({ formerName }) => formerName);
  if (renamed.size === 0) return [];
  const offered = groupBy<B, string | undefined>(stored, ({ name }) => name);
  return [...renamed].flatMap(([name, [item, twin]]): [A, B][] => {
    const [partner, rival] = offered.get(name) ?? [];
    return partner && !twin && !rival ? [[item, partner]] : [];
  });
}

/** The partner of each case of `first` that has one: the one case of its name, or else the one that its keys fit. */
export function matchCases<A extends CaseName, B extends CaseName>(
  first: readonly A[],
  second: readonly B[],
): Map<A, B> {
  const partners = new Map<A, B>();
  const offered = groupBy(second, ({ name }) => name);
  for (const [name, [item, twin]] of groupBy(first, ({ name }) => name)) {
    const [partner, rival] = offered.get(name) ?? [];
    if (partner && !twin && !rival && isNamedAlike(item, partner)) partners.set(item, partner);
  }
  if (partners.size === first.length || partners.size === second.length) return partners;
  const taken = new Set(partners.values());
  const left = (): A[] => first.filter((item) => !partners.has(item));
  const free = (): B[] => second.filter((other) => !taken.has(other));
  function join(item: A, partner: B): void {
    partners.set(item, partner);
    taken.add(partner);
  }
  for (const [item, partner] of matchByFormerName(left(), free())) join(item, partner);
  for (const [partner, item] of matchByFormerName(free(), left())) join(item, partner);
  for (const [item, partner] of matchByKeys(left(), free())) join(item, partner);
  return partners;
}

/** How the keys and settings of two cases differ, in their own spelling. */
export interface Difference {
  /** What each has for the keys in which they disagree, as `m=1 n=2`. Empty if there are none. */
  values: readonly [string, string];
  /** The keys that only the first has, and only the second. */
  only: readonly [string, string];
  /** In how many keys they disagree. */
  count: number;
}

function entriesOf({ name, stem = name, keys, settings }: CaseName): [string, string][] {
  return [...keysInName(stem), ...Object.entries({ ...settings, ...keys })];
}

export function differenceOf(first: CaseName, second: CaseName): Difference {
  function against(own: CaseName, other: CaseName): { values: string; only: string; count: number } {
    const known = new Map(entriesOf(other).map(([key, value]) => [key.toLowerCase(), normalValue(value)]));
    const spelt = new Map(entriesOf(other).map(([key, value]) => [key, normalValue(value)]));
    const theirs = (key: string): string | undefined => spelt.get(key) ?? known.get(key.toLowerCase());
    const entries = entriesOf(own);
    const unequal = entries.filter(([key, value]) => (theirs(key) ?? normalValue(value)) !== normalValue(value));
    // New versions add settings by the dozen, and a stored name has none.
    const alone = entries.filter(([key]) => theirs(key) === undefined && own.settings?.[key] === undefined);
    const values = unequal.map(([key, value]) => `${key}=${value}`).join(" ");
    return { values, only: formatKeys(alone), count: unequal.length };
  }
  const a = against(first, second);
  const b = against(second, first);
  return { values: [a.values, b.values], only: [a.only, b.only], count: a.count };
}

/** No more cases than this are searched for the nearest, so that two unrelated sets stay quick. */
const MOST_SEARCHED = 30;

/** Gives a function that finds, among `cases`, those of a case's stem that differ from it in the fewest keys. */
export function nearestAmong<Case extends CaseName>(cases: readonly Case[]): (item: CaseName) => Case[] {
  const byStem = groupBy(cases, (item) => identityOf(item).stem);
  return (item) => {
    const own = identityOf(item);
    const alike = byStem.get(own.stem)?.slice(0, MOST_SEARCHED) ?? [];
    const byCount = groupBy(alike, (other) => conflicts(item, other).length);
    return byCount.get(Math.min(...byCount.keys())) ?? [];
  };
}
