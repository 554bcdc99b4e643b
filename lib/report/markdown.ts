import { joinLines, plural, shorten } from "../core/text.ts";
import { buildReport } from "./document/build.ts";
import { countCases } from "./document/entries.ts";
import type { Block, Row, Table } from "./document/types.ts";
import type { Results } from "./results.ts";
import { legible } from "./markup.ts";

// GitHub refuses a comment of more than 65,536 characters. The rest is left for the user's own words.
export const MOST_COMMENT_BYTES = 60_000;
const LAST_LINES_BYTES = 300;
const LETTERS_IN_CELL = 400;
const LETTERS_IN_PARAGRAPH = 2000;

/** An empty comment after `@` and `#` keeps a name from calling a user or linking an issue. */
function escape(text: string, most = LETTERS_IN_CELL): string {
  return shorten(legible(text), most).replace(/[\\`*_[\]|~$]|^[-+#]|:(?=\w+:|\/\/)/g, "\\$&").replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;").replaceAll(">", "&gt;").replace(/[@#](?=\w)/g, "$&<!---->");
}

function line(cells: readonly string[]): string {
  return `| ${cells.join(" | ")} |`;
}

function rowLine({ cells, note, tone }: Row, { columns }: Table): string {
  const noted = columns.findIndex(({ wide }) => wide);
  const isBad = tone === "slower" || tone === "failed";
  return line(cells.map((cell, i) => {
    const text = columns[i]?.wide ? escape(cell) : escape(cell).replaceAll(" ", "\u00a0");
    if (i === noted && note) return `${text}<br><sub>${escape(note)}</sub>`;
    return columns[i]?.toned && isBad && text ? `**${text}**` : text;
  }));
}

function tableLines(table: Table): string[] {
  return [
    line(table.columns.map(({ title }) => escape(title))),
    line(table.columns.map(({ align }) => align ? "--:" : ":--")),
    ...table.rows.map((row) => rowLine(row, table)),
  ];
}

/** A fence that is longer than any run of backticks inside, so that the text stays as it is and can be pasted. */
function codeLines(text: string): string[] {
  const longest = Math.max(2, ...text.match(/`+/g)?.map(({ length }) => length) ?? []);
  const fence = "`".repeat(longest + 1);
  // One piece, so that a comment that runs out of room never leaves the fence open.
  return [`${fence}sh\n${legible(text)}\n${fence}`];
}

/** The lines of one block. A chart has none. */
export function blockMarkdown(block: Block): string[] {
  switch (block.kind) {
    case "heading":
      return [`${"#".repeat(block.level + 1)} ${escape(block.text)}`];
    case "banner":
      return [`## ${escape(block.title)}`, "", escape(block.text)];
    case "tiles": {
      const tiles = block.tiles.filter(({ value }) => value !== "0");
      return [
        tiles.map(({ value, label, detail, tone }) =>
          tone ? `${label}: **${value}**` : `${label}: **${value}** (${detail})`
        ).join(" · "),
      ];
    }
    case "warning":
      return [`> **Warning:** ${escape(block.text, LETTERS_IN_PARAGRAPH)}`];
    case "text":
      return [escape(block.text, LETTERS_IN_PARAGRAPH)];
    case "command":
      return codeLines(block.text);
    case "table":
      return tableLines(block);
    case "chart":
      return [];
  }
}

/** The blocks that text can show: no charts, and no heading over a chart alone. */
function withoutCharts(blocks: readonly Block[]): Block[] {
  return blocks.filter(({ kind }) => kind !== "chart").filter((block, i, rest) => {
    const next = rest[i + 1];
    return block.kind !== "heading" || (next !== undefined && next.kind !== "heading");
  });
}

/** The verdict, then as many cases as fit a pull-request comment, worst first and folded away. */
export function formatMarkdown(results: Results): string {
  const { opening, cases, closing, entries } = buildReport(results);
  const encoder = new TextEncoder();
  const method = results.comparisons.length > 0 ? [...closing.slice(-1).flatMap(blockMarkdown), ""] : [];
  let room = MOST_COMMENT_BYTES - LAST_LINES_BYTES - encoder.encode(method.join("\n")).length;
  const fitting = (lines: readonly string[]): string[] =>
    lines.filter((text) => (room -= encoder.encode(text).length + 1) >= 0);

  const summary = fitting(withoutCharts(opening).flatMap((block) => [...blockMarkdown(block), ""]));
  const table = fitting(tableLines(cases));
  const left = cases.rows.length - Math.max(0, table.length - 2);
  return joinLines([
    ...summary,
    ...["", `<details><summary>${plural(countCases(entries), "case")}</summary>`, ""].slice(
      summary.at(-1) === "" ? 1 : 0,
    ),
    ...(table.length > 2 ? [...table, ""] : []),
    ...(left > 0 ? [`${left} more did not fit a comment. The other formats have them all.`, ""] : []),
    ...method,
    "</details>",
  ]);
}
