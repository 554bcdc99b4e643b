// The words and tables that the terminal, Markdown and the page share.
import { marginOf } from "../../compare/stopping.ts";
import type { CaseWin, Margin, TunedCase, Tuning } from "../../compare/tuning.ts";
import { sum } from "../../core/numbers.ts";
import { nameOf } from "../../core/sweep/parameters.ts";
import type { SweepSide } from "../../core/sweep/sides.ts";
import { listSome, plural, quoted } from "../../core/text.ts";
import { formatPercent, formatValue } from "../../core/units.ts";
import type { Block, Column, Table } from "../document/types.ts";
import { formatInterval, formatRatio } from "../wording.ts";

const MOST_FAILURES = 50;
const STAGES: Readonly<Record<string, string>> = { build: "its build failed", test: "its test failed" };

export function describeStage(cause: string): string {
  return STAGES[cause] ?? "its benchmark failed";
}

export function right(title: string): Column {
  return { title, align: "right" };
}

function tableOf(columns: readonly Column[], rows: readonly (readonly string[])[]): Table {
  return { kind: "table", columns, rows: rows.map((cells) => ({ cells })) };
}

function namesOf(sides: readonly SweepSide[]): string {
  return listSome(sides.map(({ name }) => name));
}

function formatMargin(margin: Margin | undefined): string {
  if (!margin) return "-";
  const { speedup, interval } = margin;
  return formatRatio(speedup) + (interval ? ` (${formatInterval(interval)})` : "");
}

/** Twins of the winner are the same program, and so no doubt about it. */
function rivalsTiedIn({ tied, winner }: CaseWin): SweepSide[] {
  return tied.filter(({ sameAs }) => sameAs !== winner.side.name);
}

function banner({ cases, overall }: Tuning): Block {
  const wins = cases.flatMap(({ win }) => win ?? []);
  const [first] = wins;
  if (!first) return { kind: "banner", tone: "failed", title: "NO WINNER", text: "Every combination failed." };
  const { name } = first.winner.side;
  const rivals = rivalsTiedIn(first);
  if (cases.length === 1 && rivals.length > 0) {
    return {
      kind: "banner",
      tone: "same",
      title: "TIE",
      text: `${name} cannot be told apart from ${namesOf(rivals)}.`,
    };
  }
  if (cases.length === 1) {
    const { lead } = first;
    const ahead = lead ? `, ${formatRatio(lead.speedup)} times as fast as the next, ${lead.over.name}` : "";
    return { kind: "banner", tone: "faster", title: "BEST", text: `${name}${ahead}.` };
  }
  if (!overall) {
    const text = "No combination ran in every case, so none is best overall.";
    return { kind: "banner", tone: "inconclusive", title: "WINNERS BY CASE", text };
  }
  const led = wins.filter(({ winner, tied }) => winner.side === overall || tied.includes(overall)).length;
  const text = `${overall.name}, which wins or ties in ${led} of ${plural(cases.length, "case")}.`;
  return { kind: "banner", tone: "faster", title: "BEST OVERALL", text };
}

function winnerRow({ name, unit, win }: TunedCase, { sides: [baseline] }: Tuning): string[] {
  if (!win) return [name, "none", "-", "-", "", "-", ""];
  const { winner, lead, overBaseline, tied } = win;
  const gain = winner.side === baseline ? "is the baseline" : formatMargin(overBaseline);
  const figure = formatValue(winner.figure, unit);
  return [name, winner.side.name, figure, formatMargin(lead), lead?.over.name ?? "", gain, namesOf(tied)];
}

function winnersTable(tuning: Tuning): Table {
  const hasTies = tuning.cases.some(({ win }) => win && win.tied.length > 0);
  const columns = [
    { title: "case", wide: true },
    { title: "winner", wide: true },
    right("figure"),
    right("lead"),
    { title: "over the next", wide: true },
    right("over the baseline"),
    ...hasTies ? [{ title: "tied with", wide: true }] : [],
  ];
  return tableOf(columns, tuning.cases.map((item) => winnerRow(item, tuning).slice(0, columns.length)));
}

function overallBlocks({ cases, overall }: Tuning): Block[] {
  if (!overall || cases.length < 2) return [];
  const rows = cases.map(({ name, unit, placings, win }) => {
    const placing = placings.find(({ side }) => side === overall);
    if (placing?.kind !== "timed") return [name, "-", "-"];
    const loss = placing.rank === 1 ? "tied" : `${formatPercent(Math.max(0, placing.cost - 1))} longer`;
    return [name, formatValue(placing.figure, unit), win?.winner === placing ? "wins" : loss];
  });
  return [
    { kind: "heading", level: 2, text: `What ${overall.name} costs in each case` },
    tableOf([{ title: "case" }, right("figure"), right("against the winner")], rows),
  ];
}

/** A side that failed, with its first cause. */
export interface FailedSide {
  side: SweepSide;
  /** The names of the cases that it failed in. Empty if it was never timed. */
  where: readonly string[];
  failure: { cause: string; detail?: string; log?: string };
}

export function listFailures({ sides, cases }: Tuning): FailedSide[] {
  return sides.flatMap((side, i): FailedSide[] => {
    if (side.failure) return [{ side, where: [], failure: side.failure }];
    const failed = cases.flatMap(({ name, placings }) => {
      const placing = placings[i];
      return placing?.kind === "failed" ? { name, failure: placing.failure } : [];
    });
    return failed.slice(0, 1).map(({ failure }) => ({ side, where: failed.map(({ name }) => name), failure }));
  });
}

function failureBlocks(tuning: Tuning): Block[] {
  const failures = listFailures(tuning);
  if (failures.length === 0) return [];
  const lines = failures.slice(0, MOST_FAILURES).map(({ side, where, failure: { cause, detail = cause, log } }) => {
    const cases = where.length > 0 && tuning.cases.length > 1 ? ` in ${listSome(where)}` : "";
    return `${side.name}: ${describeStage(cause)}${cases}: ${detail}${log ? `; log: ${log}` : ""}`;
  });
  if (failures.length > MOST_FAILURES) lines.push(`${failures.length - MOST_FAILURES} more failed. --csv lists all.`);
  return [
    { kind: "heading", level: 2, text: `${failures.length} of ${tuning.sides.length} failed` },
    ...lines.map((text): Block => ({ kind: "text", text })),
  ];
}

function describeBaseline({ name, values, isOutsider }: SweepSide): string {
  if (!isOutsider) return `The baseline is ${name}.`;
  const { suffix: _suffix, ...own } = values;
  return `The baseline is the variant ${quoted(name)}, built once, with ${nameOf(own)}.`;
}

function methodBlocks({ sides, cases, rule }: Tuning): Block[] {
  const [baseline] = sides;
  const placings = cases.flatMap(({ placings }) => placings);
  if (!baseline || !cases.some(({ win }) => win)) return [];
  const figures = sum(placings.map((placing) => placing.kind === "timed" ? placing.processes : 0));
  const sentences = [
    describeBaseline(baseline),
    `${plural(sides.length, "side")} gave ${plural(figures, "measurement")} in all.`,
    "Leads are speedups in rounds run after the winner was picked, with their 95% intervals.",
    `A tie is within ${formatPercent(marginOf(rule))}, or too close to call.`,
  ];
  return [{ kind: "heading", level: 2, text: "Method" }, ...sentences.map((text): Block => ({ kind: "text", text }))];
}

/** The findings, and what stands after any details: the failures and the method. */
export function summarise(tuning: Tuning): { opening: Block[]; closing: Block[] } {
  const winners = tuning.cases.length > 0 ? [winnersTable(tuning)] : [];
  return {
    opening: [banner(tuning), ...winners, ...overallBlocks(tuning)],
    closing: [...failureBlocks(tuning), ...methodBlocks(tuning)],
  };
}
