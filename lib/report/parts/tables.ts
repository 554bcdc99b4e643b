// The tables that say where a total changed.
import type { CaseComparison, Comparison } from "../../compare/types.ts";
import { distinct } from "../../core/collections.ts";
import { sum } from "../../core/numbers.ts";
import { shortNames } from "../../core/short_names.ts";
import { right } from "../../core/table.ts";
import { printable } from "../../core/text.ts";
import { formatMs } from "../../core/units.ts";
import { type Column, heading, type PlainBlock, type Row } from "../blocks.ts";
import { describeRule, formatSide } from "../wording.ts";
import { describePart, type Step, stepsOfOperators, stepsOfParts } from "./steps.ts";

export const OVERLAP = "GPU time is the sum of all kernels and copies. Those that overlap, on other streams or GPUs, " +
  "each count in full, and idle time does not count.";

/** Gives a function that writes times in one unit and to one place, so that a column of them can be added up. */
export function addedFormatter(steps: readonly Step[]): (ms: number) => string {
  const largest = Math.max(...steps.map(({ addedMs }) => Math.abs(addedMs)), sum(steps.map(({ ms }) => ms[0])) / 1000);
  const [unit, size] = largest >= 1e4 ? ["s", 1e3] : largest >= 0.1 ? ["ms", 1] : ["µs", 1e-3];
  const decimals = largest / size >= 100 ? 1 : largest / size >= 10 ? 2 : 3;
  return (ms) => {
    const digits = Math.abs(ms / size).toFixed(decimals);
    return `${ms < 0 && Number(digits) > 0 ? "-" : "+"}${digits} ${unit}`;
  };
}

function fromTo(texts: readonly string[]): string {
  return distinct(texts).join(" to ");
}

function partCells({ part }: Step): string[] {
  if (!part) return ["", "", ""];
  const sides = [part.reference, part.candidate];
  const launches = fromTo(sides.map((side) => String(side?.result.calls ?? 0)));
  const each = fromTo(sides.flatMap((side) => side ? formatSide(side, "ms") : []));
  return [[describePart(part), part.note, describeRule(part.rule)].filter(Boolean).join("; "), each && launches, each];
}

function tableOfSteps(steps: readonly Step[], columns: Column[], cellsOf: (step: Step) => string[]): PlainBlock {
  const added = addedFormatter(steps);
  const labels = shortNames(steps.map(({ label }) => label), 130);
  const rows = steps.map((step, i): Row => ({
    cells: [added(step.addedMs), printable(labels[i] ?? ""), ...cellsOf(step)],
    whole: step.part?.name,
    keys: [step.addedMs],
    tone: step.tone,
  }));
  const inAll = [added(sum(steps.map(({ addedMs }) => addedMs))), "in all", ...columns.slice(1).map(() => "")];
  return {
    kind: "table",
    columns: [{ ...right("added"), toned: true }, ...columns],
    rows: [...rows, { cells: inAll }],
  };
}

/** A heading and a table for a total's parts, and the same for its operators if it has any. */
export function breakdownTables(total: CaseComparison): [heading: PlainBlock, table: PlainBlock][] {
  const kernels = tableOfSteps(stepsOfParts(total), [
    { title: "kernel or copy", wide: true },
    { title: "change" },
    { ...right("launches"), minor: true },
    { ...right("time for each"), minor: true },
  ], partCells);
  const tables: [PlainBlock, PlainBlock][] = [[heading(`${total.label}, by kernel`, 3), kernels]];
  const operators = stepsOfOperators(total);
  if (operators.length === 0) return tables;
  const columns = [{ title: "operator and shapes", wide: true }, { ...right("time"), minor: true }];
  const table = tableOfSteps(
    operators,
    columns,
    ({ ms }) => [fromTo(ms.map((time) => time > 0 ? formatMs(time) : "0"))],
  );
  return [...tables, [heading(`${total.label}, by operator`, 3), table]];
}

export function totalsOf({ cases }: Comparison): CaseComparison[] {
  return cases.filter(({ breakdown }) => breakdown);
}
