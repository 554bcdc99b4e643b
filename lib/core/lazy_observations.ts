// Two million observations take 300 MB as objects, and a judge needs those of one case at a time. So the cases of a
// large run make theirs when asked. They read, copy and serialise as any others do.
import type { Observation } from "./result_set.ts";

interface Observed {
  observations: readonly Observation[];
}

/** Enough for the sides of the case in hand, which is asked many times in a row. */
const MOST_REMEMBERED = 8;

const makers = new WeakMap<object, () => readonly Observation[]>();
let remembered = { count: 0, lists: new WeakMap<object, readonly Observation[]>() };

const PROPERTY = {
  enumerable: true,
  configurable: true,
  get(this: object): readonly Observation[] {
    const known = remembered.lists.get(this);
    if (known) return known;
    const made = makers.get(this)?.() ?? [];
    if (remembered.count === MOST_REMEMBERED) remembered = { count: 0, lists: new WeakMap() };
    remembered.count++;
    remembered.lists.set(this, made);
    return made;
  },
  set(this: object, value: readonly Observation[]): void {
    makers.delete(this);
    Object.defineProperty(this, "observations", { value, writable: true });
  },
};

/** Gives `holder` observations that it does not keep. A copy of it by `...` does keep them. */
export function withLazyObservations<Holder extends object>(
  holder: Holder,
  make: () => readonly Observation[],
): Holder & Observed {
  makers.set(holder, make);
  return Object.defineProperty(holder, "observations", PROPERTY) as Holder & Observed;
}

export function hasLazyObservations(holder: Observed): boolean {
  return makers.has(holder);
}

/** As `{ ...holder, ...fields }`, but lazy observations stay so. */
export function withFields<Holder extends Observed>(
  holder: Holder,
  fields: Partial<Omit<Holder, "observations">>,
): Holder {
  const make = makers.get(holder);
  if (!make) return { ...holder, ...fields };
  const copy: Partial<Holder> = { ...holder, ...fields };
  delete copy.observations;
  return withLazyObservations(copy, make) as Holder;
}
