// A benchmark may print the value that its side was swept with, as `tile=32` under T=32. That names the side, and no case.
import { type CaseName, normalValue } from "../case_keys.ts";
import { KEY_WORD, keysInName, matchCases } from "../case_matching.ts";
import { groupBy } from "../collections.ts";
import type { Combination } from "./parameters.ts";

/** Some cases of one side, and the values of its parameters. */
export interface SweptCases<Case> {
  cases: readonly Case[];
  values: Combination;
}

function stemOf({ name, stem = name }: CaseName): string {
  return stem.replace(KEY_WORD, "").trim();
}

function keysOf({ name, stem = name, keys }: CaseName): Map<string, string> {
  return new Map([...keysInName(stem), ...Object.entries(keys ?? {})]);
}

/** The parameters whose value the key has in every case. A key that varies within a side is a true one. */
function repeatedBy(key: string, { cases, values }: SweptCases<CaseName>): string[] {
  const [printed, other] = new Set(cases.map((item) => normalValue(keysOf(item).get(key) ?? "")));
  if (!printed || other !== undefined) return [];
  return Object.entries(values).filter(([, value]) => normalValue(value) === printed).map(([name]) => name);
}

/** The keys that repeat one and the same parameter on both sides. On one side alone, that may be chance. */
function echoesOf(ours: SweptCases<CaseName>, theirs: SweptCases<CaseName>): string[] {
  const keys = ours.cases.slice(0, 1).flatMap((item) => [...keysOf(item).keys()]);
  return keys.filter((key) => repeatedBy(key, ours).some((name) => repeatedBy(key, theirs).includes(name)));
}

/** The case's name with one value for each of the echoes, whichever side it is of. */
function masked<Case extends CaseName>(item: Case, echoes: readonly string[]): CaseName & { item: Case } {
  const mask = (text: string): string =>
    text.replace(KEY_WORD, (word, key: string) => echoes.includes(key) ? `${key}=*` : word);
  const { name, stem, keys, settings } = item;
  const entries = Object.entries(keys ?? {}).map(([key, value]) => [key, echoes.includes(key) ? "*" : value]);
  return { item, name: mask(name), stem: stem && mask(stem), keys: keys && Object.fromEntries(entries), settings };
}

/** The partner of each of our cases that differs from it only in keys that repeat the sides' own values. */
export function matchEchoes<Case extends CaseName>(ours: SweptCases<Case>, theirs: SweptCases<Case>): Map<Case, Case> {
  const partners = new Map<Case, Case>();
  const offered = groupBy(theirs.cases, stemOf);
  for (const [stem, cases] of groupBy(ours.cases, stemOf)) {
    const others = offered.get(stem) ?? [];
    const echoes = echoesOf({ ...ours, cases }, { ...theirs, cases: others });
    if (echoes.length === 0) continue;
    const found = matchCases(cases.map((item) => masked(item, echoes)), others.map((item) => masked(item, echoes)));
    for (const [own, partner] of found) partners.set(own.item, partner.item);
  }
  return partners;
}

/** A case's name without the words in which its sides differ, such as `tile=32`. */
export function withoutEchoes(name: string, ofSides: readonly CaseName[]): string {
  const printed = ofSides.map(keysOf);
  const differs = (key: string, value: string): boolean =>
    printed.some((keys) => normalValue(keys.get(key) ?? value) !== normalValue(value));
  const kept = name.replace(KEY_WORD, (word, key: string, value: string) => differs(key, value) ? "" : word);
  return kept === name ? name : kept.replace(/ +/g, " ").trim() || name;
}
