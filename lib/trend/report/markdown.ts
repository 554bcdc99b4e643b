import type { Trend } from "../../compare/trend/types.ts";
import { joinLines, plural } from "../../core/text.ts";
import type { Block } from "../../report/document/types.ts";
import { blockMarkdown, MOST_COMMENT_BYTES } from "../../report/markdown.ts";
import { legible } from "../../report/markup.ts";
import { blocksOf, openingOf, type Part, partsOf } from "./outline.ts";
import { describeTrendMethod } from "./wording.ts";

const MOST_ROWS = 10;
const MOST_WARNINGS = 10;
const LAST_LINES_BYTES = 400;

function markdownOf(blocks: readonly Block[]): string {
  return joinLines(blocks.flatMap((block) => [...blockMarkdown(block), ""]));
}

function partMarkdown(part: Part): string {
  // The command is one line that starts with a word, so nothing in it can close the fence.
  const command = part.command === undefined ? [] : ["```sh", legible(part.command), "```", ""];
  return markdownOf(blocksOf(part)) + joinLines(command);
}

/** The verdict, then as many groups of changes as fit a pull-request comment. */
export function formatTrendMarkdown(trend: Trend): string {
  const encoder = new TextEncoder();
  const opening = markdownOf(openingOf(trend).slice(0, 1 + MOST_WARNINGS));
  const parts = partsOf(trend, MOST_ROWS).map(partMarkdown);
  let room = MOST_COMMENT_BYTES - LAST_LINES_BYTES - encoder.encode(opening).length;
  const fitting: string[] = [];
  for (const part of parts) {
    room -= encoder.encode(part).length;
    if (room < 0) break;
    fitting.push(part);
  }
  const leftOut = parts.length - fitting.length;
  const apology = leftOut > 0 ? `${plural(leftOut, "more list")} did not fit a comment.\n\n` : "";
  return `${opening}${fitting.join("")}${apology}${describeTrendMethod(trend)}\n`;
}
