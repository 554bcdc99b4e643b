import type { Tuning } from "../../compare/tuning.ts";
import { formatTable } from "../../core/table.ts";
import { joinLines, printable } from "../../core/text.ts";
import type { Block } from "../document/types.ts";
import { summarise } from "./summary.ts";

function terminalLines(block: Block): string[] {
  if (block.kind === "banner") return [printable(`${block.title}: ${block.text}`), ""];
  if (block.kind === "heading") return ["", printable(`${block.text}:`)];
  if (block.kind === "table") return formatTable(block.columns, block.rows.map(({ cells }) => cells));
  return block.kind === "text" ? [printable(block.text)] : [];
}

export function formatTuningTerminal(tuning: Tuning): string {
  const { opening, closing } = summarise(tuning);
  return joinLines([...opening, ...closing].flatMap(terminalLines));
}
