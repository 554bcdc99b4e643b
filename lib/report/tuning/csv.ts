import { casesToList, type Placing, type TimedPlacing, type TunedCase, type Tuning } from "../../compare/tuning.ts";
import { distinct } from "../../core/collections.ts";
import type { Cell } from "../../core/csv.ts";

const RESULT_COLUMNS = ["status", "rank", "value", "unit", "cost", "processes", "note"];

function statusOf({ rank, side }: TimedPlacing, { win }: TunedCase): string {
  if (win?.winner.side === side) return "best";
  return rank === 1 ? "tied" : "behind";
}

function resultCells(placing: Placing, item: TunedCase): Cell[] {
  if (placing.kind === "failed") {
    const { cause, detail } = placing.failure;
    return ["failed", "", "", "", "", "", detail === undefined ? cause : `${cause}: ${detail}`];
  }
  const { side, rank, figure, cost, processes } = placing;
  const note = side.sameAs === undefined ? "" : `the same program as ${side.sameAs}`;
  return [statusOf(placing, item), rank, figure, item.unit, cost, processes, note];
}

/** A row for each side in each case, with a column for each parameter. */
export function rowsOfSweep(tuning: Tuning): Cell[][] {
  const names = distinct([...tuning.cases, ...tuning.sides].flatMap(({ values }) => Object.keys(values)));
  const taken = ["case", "side", ...RESULT_COLUMNS];
  const titles = names.map((name) => taken.includes(name) ? `{${name}}` : name);
  const rows = casesToList(tuning).flatMap((item) =>
    item.placings.map((placing) => {
      const values = new Map(Object.entries({ ...item.values, ...placing.side.values }));
      return [item.name, placing.side.name, ...names.map((name) => values.get(name)), ...resultCells(placing, item)];
    })
  );
  return [["case", "side", ...titles, ...RESULT_COLUMNS], ...rows];
}
