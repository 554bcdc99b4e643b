import type { Trend } from "../../compare/trend/types.ts";
import { formatTable } from "../../core/table.ts";
import { joinLines, printable } from "../../core/text.ts";
import { paintHeading } from "../../report/terminal.ts";
import { OVERALL_TONES, type Part, partsOf } from "./outline.ts";
import { describeTrendMethod, headlineOf } from "./wording.ts";

const MOST_ROWS = 20;

function linesOf({ title, tone, remarks, columns, rows, leftOut, command }: Part, colour: boolean): string[] {
  const body = [...remarks, ...formatTable(columns, rows.map(({ cells }) => cells))];
  if (leftOut > 0) body.push(`and ${leftOut} more, which --html and --json show`);
  if (command !== undefined) body.push(command);
  return [paintHeading(title, tone, colour), ...body.map((line) => `  ${printable(line)}`), ""];
}

/** The verdict, then each group of changes. The warnings are the caller's to show. */
export function formatTrendTerminal(trend: Trend, { colour = false }: { colour?: boolean } = {}): string {
  const { title, text } = headlineOf(trend);
  return joinLines([
    paintHeading(`${title}: ${text}`, OVERALL_TONES[trend.overall], colour),
    "",
    ...partsOf(trend, MOST_ROWS).flatMap((part) => linesOf(part, colour)),
    describeTrendMethod(trend),
  ]);
}
