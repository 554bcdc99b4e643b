function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      next.push(Math.min(row[j]! + Number(a[i] !== b[j]), row[j + 1]! + 1, next[j]! + 1));
    }
    row = next;
  }
  return row[b.length]!;
}

/** The known name that `typed` is most likely a slip for, if any is close. */
export function suggest(typed: string, known: readonly string[]): string | undefined {
  const plain = (name: string): string => name.slice(0, 100).toLowerCase().replace(/[-_ ]/g, "");
  const wanted = plain(typed);
  const scored = known.map((name) => ({ name, distance: editDistance(wanted, plain(name)) }));
  const [nearest] = scored.sort((a, b) => a.distance - b.distance);
  // Two slips, or one in three letters, but never the whole word.
  const mostSlips = Math.min(wanted.length - 1, Math.max(2, wanted.length / 3));
  if (nearest && nearest.distance <= mostSlips) return nearest.name;
  return wanted.length > 2 ? known.find((name) => plain(name).includes(wanted)) : undefined;
}
