import { type Column, formatTable } from "../../../core/table.ts";
import { joinLines } from "../../../core/text.ts";
import { BUILT_IN } from "../../suites/built_in.ts";
import { expandRule } from "../../suites/rule.ts";

const COLUMNS: readonly Column[] = [
  { title: "suite" },
  { title: "problems", align: "right" },
  { title: "tags", align: "right" },
  { title: "purpose" },
];

/** The table that `rocfft_perf suites` prints. */
export function formatBuiltInSuites(): string {
  const rows = [...BUILT_IN].map(([name, { purpose, rules }]) => {
    const tagOfEachProblem = rules().flatMap((rule) => Array.from(expandRule(rule), ({ tag }) => tag));
    const tags = new Set(tagOfEachProblem);
    return [name, String(tagOfEachProblem.length), String(tags.size), purpose];
  });
  return joinLines(formatTable(COLUMNS, rows));
}
