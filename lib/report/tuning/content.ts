import {
  casesToList,
  listFailures,
  type Placing,
  type TimedPlacing,
  type TunedCase,
  type Tuning,
} from "../../compare/tuning.ts";
import { distinct } from "../../core/collections.ts";
import type { Cell } from "../../core/csv.ts";
import type { ResultSet } from "../../core/result_set.ts";
import type { Parameter } from "../../core/sweep/parameters.ts";
import { listSome, shorten } from "../../core/text.ts";
import { formatValue } from "../../core/units.ts";
import { type Block, heading, type Medium, specsBlock } from "../blocks.ts";
import type { Content, Holdup, Test, TestSuite } from "../findings.ts";
import { formatHoldups, noAnswerTest } from "../no_answer.ts";
import { bannerOf, blocksOfSweep, describeFailedSide } from "./blocks.ts";
import { heatMapBlocks } from "./heat_map.ts";
import { jsonOfSweep } from "./json.ts";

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
  const { side, rank, figure, ratio, processes } = placing;
  const note = side.sameAs === undefined ? "" : `the same program as ${side.sameAs}`;
  return [statusOf(placing, item), rank, figure, item.unit, ratio, processes, note];
}

/** A row for each side in each case, with a column for each parameter. */
function rowsOfSweep(tuning: Tuning): Cell[][] {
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

export interface SweepContext {
  parameters: readonly Parameter[];
  warnings: readonly string[];
  holdups: readonly Holdup[];
  /** Those that were timed. */
  sets: readonly ResultSet[];
}

function testOfCase({ name, unit, win }: TunedCase): Test {
  if (!win) return { name, group: "cases", outcome: "failure", type: "failed", message: "Every side failed." };
  const { winner, tied } = win;
  const ties = tied.length > 0 ? `, tied with ${listSome(tied.map(({ name }) => name))}` : "";
  const message = `${winner.side.name} wins at ${formatValue(winner.figure, unit)}${ties}.`;
  return { name, group: "cases", outcome: "passed", message };
}

/** A test for each case, which needs a winner, and for each side, which must not fail. */
function testsOfSweep(tuning: Tuning, { warnings, holdups }: SweepContext): TestSuite[] {
  const failures = new Map(listFailures(tuning).map((failed) => [failed.side, failed]));
  const ofSides = tuning.sides.map((side): Test => {
    const failed = failures.get(side);
    if (!failed) return { name: side.name, group: "sides", outcome: "passed", message: "It ran in every case." };
    const message = describeFailedSide(failed, tuning);
    return { name: side.name, group: "sides", outcome: "failure", type: failed.failure.cause, message };
  });
  // Where a process never ran, a case without a winner has not failed.
  const ofCases = tuning.cases.filter(({ win }) => win || holdups.length === 0).map(testOfCase);
  const { title, text } = bannerOf(tuning, holdups);
  const ofRun = holdups.map((holdup) => noAnswerTest({ name: "sweep", group: "run" }, formatHoldups([holdup]).trim()));
  return [{
    name: "sweep",
    tests: [...ofCases, ...ofSides, ...ofRun],
    output: [`${title}: ${text}`, ...warnings],
  }];
}

export function contentOfSweep(tuning: Tuning, context: SweepContext): Content {
  const { parameters, warnings, holdups, sets } = context;
  const benchmarks = distinct(sets.flatMap(({ benchmarks = [] }) => benchmarks));
  function blocks(medium: Medium): Block[] {
    const maps = medium === "page" ? heatMapBlocks(tuning, parameters) : [];
    const specs = medium === "comment" ? undefined : sets[0]?.specs;
    return [
      ...blocksOfSweep(tuning, { holdups, doubts: warnings, details: maps, isPage: medium === "page" }),
      ...specs ? [heading("Machine"), specsBlock(specs)] : [],
    ];
  }
  return {
    title: benchmarks.length > 0 ? `Sweep of ${shorten(listSome(benchmarks, 2), 200)}` : "Sweep",
    blocks,
    json: () => jsonOfSweep(tuning, context),
    rows: () => rowsOfSweep(tuning),
    tests: () => testsOfSweep(tuning, context),
  };
}
