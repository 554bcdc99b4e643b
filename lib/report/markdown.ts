import { sum } from "../core/numbers.ts";
import { shorten } from "../core/text.ts";
import { type Block, flatten, type PlainBlock, type Row, type Table, type Tile } from "./blocks.ts";
import { legible } from "./markup.ts";

// GitHub refuses a comment of more than 65,536 characters. The rest is left for the user's own words.
const MOST_COMMENT_BYTES = 60_000;
const LEFT_OUT_BYTES = 100;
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

/** A fence that is longer than any run of backticks inside, so that the text stays as it is and can be pasted. */
function fenced(text: string): string {
  const longest = Math.max(2, ...text.match(/`+/g)?.map(({ length }) => length) ?? []);
  const fence = "`".repeat(longest + 1);
  return `${fence}sh\n${legible(text)}\n${fence}`;
}

function tileText({ value, label, detail, tone }: Tile): string {
  return tone ? `${label}: **${value}**` : `${label}: **${value}** (${detail})`;
}

function blockText(block: Exclude<PlainBlock, { kind: "table" | "chart" }>): string {
  switch (block.kind) {
    case "heading":
      return `${"#".repeat(block.level + 1)} ${escape(block.text)}`;
    case "banner":
      return `## ${escape(block.title)}\n\n${escape(block.text)}`;
    case "tiles":
      return block.tiles.filter(({ value }) => value !== "0").map(tileText).join(" · ");
    case "warning":
      return `> **Warning:** ${escape(block.text, LETTERS_IN_PARAGRAPH)}`;
    case "text":
    case "footnote":
      // Four blanks in front would make it code.
      return escape(block.text.trim(), LETTERS_IN_PARAGRAPH);
    case "command":
      return fenced(block.text);
  }
}

/** What a comment has whole or not at all, with the line ends before it. */
interface Piece {
  text: string;
  isRow?: boolean;
  /** Room is kept for it, wherever it stands. */
  isKept?: boolean;
}

/** The titles go with the first row, so that no table is left without rows. */
function tablePieces(table: Table): Piece[] {
  const titles = line(table.columns.map(({ title }) => escape(title)));
  const rule = line(table.columns.map(({ align }) => align ? "--:" : ":--"));
  return table.rows.map((row, i) => {
    const start = i === 0 ? `\n\n${titles}\n${rule}` : "";
    return { text: `${start}\n${rowLine(row, table)}`, isRow: true };
  });
}

/** Text can show no chart, and wants no heading over a chart alone. */
function plainPieces(blocks: readonly PlainBlock[]): Piece[] {
  return blocks.filter((block) => block.kind !== "chart").flatMap((block, i, shown) => {
    if (block.kind === "table") return tablePieces(block);
    const isOverNothing = block.kind === "heading" && (shown[i + 1]?.kind ?? "heading") === "heading";
    return isOverNothing ? [] : { text: `\n\n${blockText(block)}`, isKept: block.kind === "footnote" };
  });
}

/** The folds come last. */
function piecesOf(blocks: readonly Block[]): Piece[] {
  const open = plainPieces(flatten(blocks.filter(({ kind }) => kind !== "fold")));
  const folded = blocks.filter((block) => block.kind === "fold").flatMap(({ title, blocks }) => [
    { text: `\n\n<details><summary>${escape(title)}</summary>`, isKept: true },
    ...piecesOf(blocks),
    { text: "\n\n</details>", isKept: true },
  ]);
  return [...open, ...folded];
}

function describeLeftOut(pieces: readonly Piece[]): string {
  const rows = pieces.filter(({ isRow }) => isRow).length;
  return `\n\n${rows > 0 ? `${rows} more` : "The rest"} did not fit a comment. The other formats have them all.`;
}

/** As much of the blocks as fits a pull-request comment, from the top. */
export function formatMarkdown(blocks: readonly Block[]): string {
  const encoder = new TextEncoder();
  const bytesOf = ({ text }: Piece): number => encoder.encode(text).length;
  const pieces = piecesOf(blocks);
  let room = MOST_COMMENT_BYTES - LEFT_OUT_BYTES - sum(pieces.filter(({ isKept }) => isKept).map(bytesOf));
  const texts: string[] = [];
  const leftOut: Piece[] = [];
  let gap = 0;
  for (const piece of pieces) {
    if (!piece.isKept) room -= bytesOf(piece);
    if (piece.isKept || room >= 0) {
      texts.push(piece.text);
    } else {
      leftOut.push(piece);
      gap = texts.length;
    }
  }
  if (leftOut.length > 0) texts.splice(gap, 0, describeLeftOut(leftOut));
  return texts.join("").trimStart() + "\n";
}
