/**
 * Does `work` for each item, at most `width` at once, and gives the results in the items' order. After an error no
 * more is started, and it is thrown once the rest have ended.
 */
export async function sideBySide<Item, Result>(
  items: readonly Item[],
  width: number,
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const errors: unknown[] = [];
  const queue = items.entries();

  async function serve(): Promise<void> {
    for (const [index, item] of queue) {
      if (errors.length > 0) return;
      try {
        results[index] = await work(item);
      } catch (error) {
        errors.push(error);
      }
    }
  }

  await Promise.all(Array.from({ length: Math.min(width, items.length) }, serve));
  if (errors.length > 0) throw errors[0];
  return results;
}
