// Shortens names for tables, charts and legends, and keeps what tells each from the others.
import { labelLongKernels } from "./kernel_names/case_labels.ts";
import { shorten } from "./text.ts";

/** Each word with the separators that follow it. */
function wordsOf(label: string): string[] {
  return label.match(/[/ _-]*[^/ _-]+[/ _-]*/g) ?? [label];
}

/** How many words all the lists start with. At least one word of `words` is left. */
function sharedStart(words: readonly string[], others: readonly (readonly string[])[]): number {
  const sharing = others.filter((other) => other[0] === words[0]);
  if (sharing.length === 0) return 0;
  const first = words.findIndex((word, i) => sharing.some((other) => other[i] !== word));
  return first < 0 ? words.length - 1 : first;
}

function withoutMiddle(text: string, most: number): string {
  if (text.length <= most) return text;
  const tail = text.slice(-Math.floor(most / 2)).replace(/^[\udc00-\udfff]/, "");
  return shorten(text, most - tail.length) + tail;
}

/** The words from `from` up to `to`, with an ellipsis where some are left out. */
function excerpt(words: readonly string[], from: number, to: number): string {
  const text = words.slice(from, to).join("");
  const start = from > 0 ? "…" : "";
  return to < words.length ? `${start}${text.replace(/[/ _-]+$/, "")}…` : start + text;
}

/** Keeps the words in which `label` differs from those like it, and as many of their neighbours as fit. */
function cutLabel(label: string, others: readonly string[], most: number): string {
  const words = wordsOf(label);
  const otherWords = others.map(wordsOf);
  let from = sharedStart(words, otherWords);
  const sharedEnd = sharedStart(words.toReversed(), otherWords.map((other) => other.toReversed()));
  let to = Math.max(from + 1, words.length - sharedEnd);
  // A path that is like no other is known by its last folders.
  if (from === 0 && sharedEnd === 0 && /^\S+\/\S+$/.test(label)) {
    from = words.slice(0, -1).findLastIndex((word) => word.endsWith("/")) + 1;
  }
  const fits = (start: number, end: number): boolean => excerpt(words, start, end).length <= most;
  for (let grew = true; grew;) {
    const before = to - from;
    if (from > 0 && fits(from - 1, to)) from--;
    if (to < words.length && fits(from, to + 1)) to++;
    grew = to - from > before;
  }
  return withoutMiddle(excerpt(words, from, to), most);
}

/**
 * Cuts the texts to `most` letters: a kernel's name by its templates, and any other by its words. If two would come out
 * the same, all are numbered. It is for as many texts as one chart or legend shows.
 */
export function shortNames(texts: readonly string[], most: number): string[] {
  const labels = labelLongKernels(texts, most);
  const names = labels.map((label) =>
    label.length <= most ? label : cutLabel(label, labels.filter((other) => other !== label), most)
  );
  return new Set(names).size === names.length ? names : names.map((name, i) => `${i + 1}: ${name}`);
}
