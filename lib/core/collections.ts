/** A list with at least one item. */
export type NonEmpty<T> = [T, ...T[]];

/** Groups in order of first appearance. `Map.groupBy` is missing from Node 20, where the modules also run. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, NonEmpty<T>> {
  const groups = new Map<K, NonEmpty<T>>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The distinct values in order of first appearance, without `undefined`. */
export function distinct<T>(items: Iterable<T | undefined>): T[] {
  return [...new Set(items)].filter((item): item is T => item !== undefined);
}

/** Pairs the items of two lists by their places, as far as the shorter goes. */
export function zip<A, B>(first: readonly A[], second: readonly B[]): [A, B][] {
  return first.slice(0, second.length).map((item, i) => [item, second[i] as B]);
}

/** Gives a function that swaps a text for the first equal one that it saw, so that many records hold one copy. */
export function sharedTexts(): <Text extends string | undefined>(text: Text) => Text {
  const known = new Map<string | undefined, string | undefined>();
  return <Text extends string | undefined>(text: Text): Text => {
    if (!known.has(text)) known.set(text, text);
    return known.get(text) as Text;
  };
}
