// Later versions take ten times as long to load, which every script would pay at its start.
import stringWidth from "npm:string-width@7.0.0";

// Latin text, with µ and ±, takes a column a letter. Nearly every cell is such, and measuring one is slow.
const NARROW = /^[ -~\xa0-\u02ff]*$/;

/** How many columns of a terminal a text takes: two for a CJK letter or an emoji, none for an accent. */
export function widthOf(text: string): number {
  return NARROW.test(text) ? text.length : stringWidth(text);
}

/** As much of a text's start as fits into `columns`. */
export function cutToWidth(text: string, columns: number): string {
  if (widthOf(text) <= columns) return text;
  let used = 0;
  for (const { segment, index } of new Intl.Segmenter().segment(text)) {
    used += widthOf(segment);
    if (used > columns) return text.slice(0, index);
  }
  return text;
}
