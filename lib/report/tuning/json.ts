import { listFailures, type Margin, type TunedCase, type Tuning } from "../../compare/tuning.ts";
import type { Json } from "../../core/json.ts";
import type { Holdup } from "../findings.ts";
import { NO_ANSWER_VERDICT } from "../no_answer.ts";

const FORMAT = "wavekit-winners";
const VERSION = 1;

function marginJson(margin: Margin | undefined): Json {
  if (!margin) return null;
  const { over, speedup, interval } = margin;
  return { over: over.values, speedup, low: interval?.low ?? null, high: interval?.high ?? null };
}

function caseJson({ name, values, unit, higherIsBetter, win, unclear }: TunedCase): Json {
  return {
    name,
    values,
    best: win?.winner.side.values ?? null,
    tied: win?.tied.map(({ values }) => values) ?? [],
    value: win?.winner.figure ?? null,
    unit,
    higherIsBetter,
    lead: marginJson(win?.lead),
    overBaseline: marginJson(win?.overBaseline),
    settled: win !== undefined && !win.isOpen && unclear === undefined,
  };
}

function overallJson({ cases, overall }: Tuning): Json {
  if (!overall) return null;
  const costs = cases.map(({ name, placings }) => {
    const placing = placings.find(({ side }) => side === overall);
    return { name, cost: placing?.kind === "timed" ? placing.ratio ?? null : null };
  });
  return { best: overall.values, costs };
}

/** The file of `--winners`, for the generator of a dispatcher. */
export function jsonOfSweep(
  tuning: Tuning,
  { warnings, holdups }: { warnings: readonly string[]; holdups: readonly Holdup[] },
): object {
  const failed = listFailures(tuning).map(({ side, where, failure: { cause, detail } }) => {
    return { values: side.values, cases: where, cause, detail };
  });
  return {
    format: FORMAT,
    version: VERSION,
    verdict: holdups.length > 0 ? NO_ANSWER_VERDICT : undefined,
    cases: tuning.cases.map(caseJson),
    overall: overallJson(tuning),
    baseline: tuning.sides[0]?.values ?? null,
    failed,
    warnings,
  };
}
