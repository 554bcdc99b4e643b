import type { Placing, TunedCase, Tuning } from "../../compare/tuning.ts";
import { distinct } from "../../core/collections.ts";
import { type Cell, formatCsv } from "../../core/csv.ts";

const RESULT_COLUMNS = ["status", "rank", "value", "unit", "cost", "processes", "note"];

function statusOf({ rank, side }: Extract<Placing, { kind: "timed" }>, { win }: TunedCase): string {
  if (win?.winner.side === side) return "best";
  return rank === 1 ? "tied" : "behind";
}

function resultCells(placing: Placing, item: TunedCase): Cell[] {
  if (placing.kind === "untimed") return ["untimed", "", "", "", "", 0, ""];
  if (placing.kind === "failed") {
    const { cause, detail } = placing.failure;
    return ["failed", "", "", "", "", "", detail === undefined ? cause : `${cause}: ${detail}`];
  }
  const { side, rank, figure, cost, processes } = placing;
  const note = side.sameAs === undefined ? "" : `the same program as ${side.sameAs}`;
  return [statusOf(placing, item), rank, figure, item.unit, cost, processes, note];
}

/** Where no side got as far as a benchmark, there is no case, and the failures still have their rows. */
function casesToList({ cases, sides }: Tuning): readonly TunedCase[] {
  if (cases.length > 0) return cases;
  const placings = sides.flatMap((side): Placing[] =>
    side.failure ? [{ kind: "failed", side, failure: side.failure }] : []
  );
  return [{ name: "", values: {}, unit: "", higherIsBetter: false, placings }];
}

/** A row for each side in each case, with a column for each parameter. */
export function formatTuningCsv(tuning: Tuning): string {
  const names = distinct([...tuning.cases, ...tuning.sides].flatMap(({ values }) => Object.keys(values)));
  const taken = ["case", "side", ...RESULT_COLUMNS];
  const titles = names.map((name) => taken.includes(name) ? `{${name}}` : name);
  const rows = casesToList(tuning).flatMap((item) =>
    item.placings.map((placing) => {
      const values = new Map(Object.entries({ ...item.values, ...placing.side.values }));
      return [item.name, placing.side.name, ...names.map((name) => values.get(name)), ...resultCells(placing, item)];
    })
  );
  return formatCsv([["case", "side", ...titles, ...RESULT_COLUMNS], ...rows]);
}
