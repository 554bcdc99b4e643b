import type { Comparison } from "../../compare/types.ts";
import type { Block } from "../blocks.ts";
import { waterfallChart } from "../charts/waterfall.ts";
import { stepsOfParts } from "./steps.ts";
import { addedFormatter, breakdownTables, OVERLAP, totalsOf } from "./tables.ts";

/** For each total of a comparison: its waterfall, and its tables. */
export function breakdownBlocks(comparison: Comparison): Block[] {
  return totalsOf(comparison).flatMap((total): Block[] => {
    const steps = stepsOfParts(total);
    const chart = waterfallChart(steps, addedFormatter(steps));
    const caption = `What each kernel adds to ${total.label}, or saves.`;
    const tables = breakdownTables(total).flat();
    return [{ kind: "chart", name: "waterfall", caption, chart }, ...tables, { kind: "text", text: OVERLAP }];
  });
}
