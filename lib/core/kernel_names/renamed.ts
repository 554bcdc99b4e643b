// An edit changes a C++ kernel's name when it adds a parameter, or sets another tile. It is still the same kernel.
import { groupBy } from "../collections.ts";

/** What is left of a demangled name without the last pair of round brackets. */
export function withoutParameters(name: string): string {
  if (!name.endsWith(")")) return name;
  let depth = 0;
  for (let at = name.length - 1; at > 0; at--) {
    if (name[at] === ")") depth++;
    if (name[at] === "(" && --depth === 0) return name.slice(0, at);
  }
  return name;
}

/** Also without the numbers among its template's arguments. */
export function withoutTiles(name: string): string {
  return withoutParameters(name).replace(/<.*/, (args) => args.replace(/\b\d+/g, ""));
}

/** The new name for each old one that has gone, where a stem is that of just one name that goes and one that comes. */
export function findRenamed(
  before: ReadonlySet<string>,
  after: ReadonlySet<string>,
  stems: readonly ((name: string) => string)[],
): Map<string, string> {
  const gone = new Set([...before].filter((name) => !after.has(name)));
  const added = new Set([...after].filter((name) => !before.has(name)));
  const renamed = new Map<string, string>();
  for (const stemOf of stems) {
    const comers = groupBy(added, stemOf);
    for (const [stem, [old, ...others]] of groupBy(gone, stemOf)) {
      const alike = comers.get(stem);
      if (others.length > 0 || alike?.length !== 1) continue;
      renamed.set(old, alike[0]);
      gone.delete(old);
      added.delete(alike[0]);
    }
  }
  return renamed;
}
