import type { Tuning } from "../../compare/tuning.ts";
import { joinLines } from "../../core/text.ts";
import { blockMarkdown, MOST_COMMENT_BYTES } from "../markdown.ts";
import { summarise } from "./summary.ts";

const CUT = "The rest does not fit a comment. `--csv` and `--html` have it all.";

export function formatTuningMarkdown(tuning: Tuning, warnings: readonly string[]): string {
  const { opening, closing } = summarise(tuning);
  const doubts = warnings.map((text) => ({ kind: "warning" as const, text }));
  const blocks = [...opening.slice(0, 1), ...doubts, ...opening.slice(1), ...closing];
  const lines = blocks.flatMap((block) => [...blockMarkdown(block), ""]);
  const encoder = new TextEncoder();
  let bytes = CUT.length;
  const fitting = lines.filter((line) => (bytes += encoder.encode(line).length + 1) < MOST_COMMENT_BYTES);
  return joinLines(fitting.length < lines.length ? [...fitting, "", CUT] : lines.slice(0, -1));
}
