// Which kernel of the new build is which of the old.
import { distinct, groupBy, zip } from "../core/collections.ts";
import { demangle } from "../core/kernel_names/demangle.ts";
import { lastingName } from "../core/kernel_names/lasting.ts";
import { findRenamed, withoutParameters, withoutTiles } from "../core/kernel_names/renamed.ts";
import type { Facts } from "./facts.ts";

/** One side is absent where the kernel is new or gone. */
export interface Match<T extends Facts = Facts> {
  /** Demangled. */
  name: string;
  /** The reference's, where it has other parameters or tiles. */
  formerName?: string;
  reference?: T;
  new?: T;
  /** Several kernels of this name were left on a side, and they were paired in the order of their registers. */
  isByRank?: boolean;
}

/** Kernels of two files' anonymous namespaces may share a name. nvcc's symbol has the file's, between two hashes. */
function ownName({ name }: Facts): string {
  return name.replace(/(?<=_)[\da-f]{8}(?=_\d+_)|(?<=_cu_)\w{8}/g, "");
}

/** What tells kernels of one name apart, the surest first. */
const CLUES: readonly ((facts: Facts) => string | undefined)[] = [
  (facts) => `${ownName(facts)} ${facts.variant} ${facts.code}`,
  ({ variant, code }) => code && `${variant} ${code}`,
  (facts) => `${ownName(facts)} ${facts.variant}`,
  ({ code }) => code,
  ({ variant }) => variant,
  ownName,
];

function pairUp<T extends Facts>(references: readonly T[], news: readonly T[]): Omit<Match<T>, "name">[] {
  const left = [new Set(references), new Set(news)] as const;
  const pairs: Omit<Match<T>, "name">[] = [];
  const pair = (reference: T, now: T, isByRank?: boolean): void => {
    pairs.push({ reference, new: now, isByRank });
    left[0].delete(reference);
    left[1].delete(now);
  };
  for (const clueOf of references.length + news.length > 2 ? CLUES : []) {
    const olds = groupBy(left[0], clueOf);
    for (const [clue, [now, ...others]] of groupBy(left[1], clueOf)) {
      const alike = olds.get(clue);
      if (clue !== undefined && others.length === 0 && alike?.length === 1) pair(alike[0], now);
    }
  }
  const isByRank = left[0].size > 1 || left[1].size > 1 || undefined;
  const ranked = (side: Iterable<T>): T[] =>
    [...side].sort((a, b) => a.registers - b.registers || a.sharedBytes - b.sharedBytes || a.stackBytes - b.stackBytes);
  for (const [reference, now] of zip(ranked(left[0]), ranked(left[1]))) pair(reference, now, isByRank);
  return [...pairs, ...[...left[0]].map((reference) => ({ reference })), ...[...left[1]].map((now) => ({ new: now }))];
}

/** Matches by name and processor. Two builds for one processor each are matched even if these differ. */
export function matchKernels<T extends Facts>(references: readonly T[], news: readonly T[]): Match<T>[] {
  const all = [...references, ...news];
  const names = new Map(distinct(all.map(({ name }) => name)).map((name) => [name, demangle(name)]));
  const isSingle = [references, news].every((side) => distinct(side.map(({ target }) => target)).length === 1);
  const keyOf = ({ name, target }: T): string => `${isSingle ? "" : target} ${lastingName(names.get(name)!)}`;
  const nows = groupBy(news, keyOf);
  const renamed = findRenamed(new Set(references.map(keyOf)), new Set(nows.keys()), [withoutParameters, withoutTiles]);
  const olds = groupBy(references, (kernel) => renamed.get(keyOf(kernel)) ?? keyOf(kernel));
  const formerNameOf = (kernel?: T): string | undefined =>
    kernel && renamed.has(keyOf(kernel)) ? names.get(kernel.name) : undefined;
  return distinct([...nows.keys(), ...olds.keys()])
    .flatMap((key) => pairUp(olds.get(key) ?? [], nows.get(key) ?? []))
    .map((pair) => ({
      name: names.get((pair.new ?? pair.reference)!.name)!,
      formerName: pair.new && formerNameOf(pair.reference),
      ...pair,
    }));
}
