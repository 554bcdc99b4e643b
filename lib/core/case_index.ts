// One case through many lists: the files of a folder, or the sets of a history.
import { type CaseName, DEVICE, normalValue, withKeys } from "./case_keys.ts";
import { matchCases } from "./case_matching.ts";
import { distinct, groupBy } from "./collections.ts";

/** A case under the latest name that it had. It holds no figures, so that a long history stays small. */
interface Entry<Value> extends CaseName {
  value: Value;
}

/** Takes lists of cases one at a time, and keeps a value for each case that it has seen. */
export class CaseIndex<Value> {
  readonly #byGroup = new Map<string | undefined, Entry<Value>[]>();
  /** In order of first appearance. */
  readonly values: Value[] = [];

  /** The value of each case. A new case gets one from `create`. */
  add<Case extends CaseName & { group?: string }>(cases: readonly Case[], create: (item: Case) => Value): Value[] {
    const found = new Map<Case, Entry<Value>>();
    for (const [group, own] of groupBy(cases, ({ group }) => group)) {
      for (const [item, entry] of matchCases(own, this.#byGroup.get(group) ?? [])) found.set(item, entry);
    }
    return cases.map((item) => {
      const { name, stem, keys, settings, formerName } = item;
      const known = found.get(item);
      if (known) return Object.assign(known, { name, stem, keys, settings, formerName }).value;
      const value = create(item);
      const entries = this.#byGroup.get(item.group) ?? [];
      entries.push({ name, stem, keys, settings, formerName, value });
      this.#byGroup.set(item.group, entries);
      this.values.push(value);
      return value;
    });
  }
}

/**
 * Files of one side that differ in a setting, or in a key that their names leave out, hold different cases. This puts
 * what differs into the names and the keys.
 */
export function withVaryingSettings<Case extends CaseName>(files: readonly (readonly Case[])[]): (readonly Case[])[] {
  if (files.length < 2) return [...files];
  const knownOf = ({ keys, settings }: Case): Record<string, string> => ({ ...settings, ...keys });
  function varyingAmong(cases: readonly Case[], names: readonly string[]): string[] {
    const valuesOf = (name: string): string[] =>
      distinct(cases.map((item) => item.keys?.[name] ?? item.settings?.[name]));
    return names.filter((name) => name !== DEVICE && distinct(valuesOf(name).map(normalValue)).length > 1);
  }
  const all = files.flat();
  const settings = distinct(all.flatMap((item) => Object.keys(item.settings ?? {})));
  // Different models have different stems, and need no setting to tell them apart.
  const byStem = groupBy(all, ({ name, stem = name }) => stem);
  const byName = groupBy(all, ({ name }) => name);
  const ofStem = new Map([...byStem].map(([stem, cases]) => [stem, varyingAmong(cases, settings)]));
  const ofName = new Map(
    [...byName].map(([name, cases]) => [name, varyingAmong(cases, Object.keys(cases[0].keys ?? {}))]),
  );
  return files.map((cases) =>
    cases.map((item) => {
      const varying = ofStem.get(item.stem ?? item.name)?.filter((name) => item.settings?.[name] !== undefined);
      const shown = [...varying ?? [], ...ofName.get(item.name) ?? []];
      const keys = Object.entries(knownOf(item)).filter(([name]) => shown.includes(name));
      return keys.length === 0 ? item : withKeys(item, Object.fromEntries(keys));
    })
  );
}
