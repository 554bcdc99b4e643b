import { formatTable } from "../core/table.ts";
import { joinLines, printable } from "../core/text.ts";
import type { Block, Group } from "./blocks.ts";

const COLOURS: Readonly<Record<string, string>> = {
  slower: "31",
  failed: "31",
  faster: "32",
  inconclusive: "33",
  "no-answer": "33",
};

function paint(text: string, code: string | undefined, colour: boolean): string {
  return colour && code ? `\x1b[${code}m${text}\x1b[0m` : text;
}

export function bold(text: string, colour: boolean): string {
  return paint(text, "1", colour);
}

export function paintVerdict(verdict: string, colour: boolean): string {
  return paint(verdict, COLOURS[verdict], colour);
}

/** A line in bold, and in the colour of its verdict. */
export function paintHeading(text: string, verdict: string | undefined, colour: boolean): string {
  return paint(printable(text), `1;${COLOURS[verdict ?? ""] ?? "39"}`, colour);
}

function groupLines({ title, tone, blocks }: Group, colour: boolean): string[] {
  const lines = blocks.flatMap((block) => linesOf(block, colour));
  return title === undefined ? lines : [paintHeading(title, tone, colour), ...lines.map((line) => `  ${line}`)];
}

function linesOf(block: Block, colour: boolean): string[] {
  switch (block.kind) {
    case "banner":
      return [paintHeading(`${block.title}: ${block.text}`, block.tone, colour)];
    case "heading":
      return [printable(`${block.text}:`)];
    case "text":
    case "command":
    case "footnote":
      return [printable(block.text)];
    case "table":
      return formatTable(block.columns, block.rows.map(({ cells }) => cells));
    case "group":
      return groupLines(block, colour);
    default:
      // The warnings go to stderr, and the rest is for the eye of a page's reader.
      return [];
  }
}

/** The blocks, with a blank line between them. Those of one group have none. */
export function formatTerminal(blocks: readonly Block[], colour: boolean): string {
  return blocks.map((block) => joinLines(linesOf(block, colour))).filter(Boolean).join("\n");
}
