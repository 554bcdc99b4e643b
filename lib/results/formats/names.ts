import { type CaseName, formatKeys, keyed } from "../../core/case_keys.ts";
import { groupBy } from "../../core/collections.ts";
import type { CaseResult } from "../../core/result_set.ts";
import { listSome, printable, shorten } from "../../core/text.ts";

/** The arguments that make a case what it is, in the order of their columns. */
export type Settings = ReadonlyMap<string, string>;

/** The names of the settings that are not the same in all. */
export function varyingSettings(all: readonly Settings[]): Set<string> {
  const names = new Set(all.flatMap((settings) => [...settings.keys()]));
  return new Set([...names].filter((name) => all.some((settings) => settings.get(name) !== all[0]?.get(name))));
}

/** A case whose settings that vary in its run are its keys. Two sides may differ in the others on purpose. */
export function nameByVarying(stem: string, all: Settings, varying: ReadonlySet<string>): CaseName {
  const settings = Object.fromEntries([...all].filter(([name]) => !varying.has(name)));
  return { ...keyed(stem, [...all].filter(([name]) => varying.has(name))), settings };
}

/** For each of several long lists of settings, a short one: those that `main` matches, and any that tell it apart. */
export function shortSettings(all: readonly Settings[], main: RegExp): string[] {
  const mainOf = (settings: Settings): string => formatKeys([...settings].filter(([name]) => main.test(name)));
  const varying = new Map([...groupBy(all, mainOf)].map(([key, alike]) => [key, varyingSettings(alike)]));
  return all.map((settings) => {
    const needed = varying.get(mainOf(settings));
    return formatKeys([...settings].filter(([name]) => main.test(name) || needed?.has(name)));
  });
}

/** A warning if cases share a name, though they may be different work. */
export function warnOfLookAlikes(cases: readonly CaseResult[], source: string, advice: string): string[] {
  const repeated = [...groupBy(cases, ({ name }) => name)].filter(([, own]) => own.length > 1);
  if (repeated.length === 0) return [];
  const names = listSome(repeated.map(([name]) => printable(shorten(name, 60))), 2);
  return [`${source} has cases that look alike (${names}), so they are numbered and matched in order. ${advice}.`];
}
