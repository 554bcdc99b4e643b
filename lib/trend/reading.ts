// Reads the sets of a history one at a time, and keeps only their figures.
import { describeIdleRules, ruleApplier, withUngatedParts } from "../compare/case_rules.ts";
import { isLoneCommand } from "../compare/pairing.ts";
import { asOneCase, type History, HistoryBuilder, sortedByDate, timeOf } from "../compare/trend/history.ts";
import type { CaseRule } from "../core/case_rule.ts";
import { UserError } from "../core/errors.ts";
import { isRecord, isText } from "../core/json.ts";
import type { ResultSet } from "../core/result_set.ts";
import { listSome, plural, printable, quoted, withoutEndSlash } from "../core/text.ts";
import { identityOfFile, type Source } from "../experiment/result_files.ts";
import { readSource } from "../experiment/result_sources.ts";
import { filterCases, filterSets } from "../experiment/selection.ts";
import type { ReadOptions } from "../results/formats/reader.ts";
import { SUBJECTS } from "../subjects/readers.ts";
import { inputName } from "../system/files.ts";
import { note } from "../system/terminal.ts";

export interface HistoryOptions {
  /** Default: those that each run has stored. */
  caseRules?: readonly CaseRule[];
  /** Keeps only the cases whose name or tag matches. */
  filter?: RegExp;
  /** Which side to follow where a run has several. The last by default. */
  side?: string;
  /** Absent unless the user chose one. */
  order?: "given" | "date";
  /** How to read other programs' results. */
  read: ReadOptions;
}

/** A history, with what is needed of the whole sets. */
export interface HistoryRead {
  history: History;
  newest: ResultSet;
  /** What the readers found odd. */
  warnings: string[];
}

const MOST_WARNINGS = 5;

/** A link such as `latest` beside the nights' folders would let one bad night confirm itself. */
function refuseRepeats(sources: readonly Source[]): void {
  const namedBy = new Map<string, Source>();
  for (const source of sources) {
    for (const path of source.parts) {
      const identity = identityOfFile(path);
      const earlier = namedBy.get(identity);
      if (earlier) {
        const names = [earlier, source].map(({ argument }) => inputName(argument)).join(" and ");
        throw new UserError(`${names} are the same results, which would pass for two sets. Leave one out.`);
      }
      namedBy.set(identity, source);
    }
  }
}

/** In a night's run of several sides, the last is that night's code. The others are only what it was compared with. */
function chooseSide(sides: readonly ResultSet[], name: string, wanted: string | undefined): ResultSet {
  const takesLast = wanted === undefined || sides.length === 1;
  const chosen = takesLast ? sides.at(-1) : sides.find(({ label }) => label === wanted);
  if (chosen) return chosen;
  const labels = listSome(sides.map(({ label }) => quoted(label)), 8);
  throw new UserError(`${name} has no side ${quoted(wanted ?? "")}. Give --side one of ${labels}.`);
}

/** `versus` keeps the flags by which `bisect` would build and time other commits as it did its last side. */
function storedBisectFlags({ extra }: ResultSet): string[] | undefined {
  const flags: unknown = isRecord(extra) ? extra.bisect : undefined;
  return Array.isArray(flags) && flags.every(isText) ? flags : undefined;
}

function checkDate(set: ResultSet): void {
  if (!Number.isNaN(timeOf(set))) return;
  throw new UserError(`${set.label} stores no date. Leave out --order date, and name the sets oldest first.`);
}

function lastWarnings(warnings: ReadonlySet<string>): string[] {
  const shown = [...warnings].slice(-MOST_WARNINGS);
  const others = warnings.size - shown.length;
  if (others === 0) return shown;
  return [...shown, `Earlier sets gave ${plural(others, "more warning")}. \`compare\` shows those of any two sets.`];
}

/** Reads a set from each source. There must be at least one. */
export async function readHistory(sources: readonly Source[], options: HistoryOptions): Promise<HistoryRead> {
  const { filter, side, order, caseRules } = options;
  refuseRepeats(sources);
  const builder = new HistoryBuilder();
  const warnings = new Set<string>();
  let newest: ResultSet | undefined;
  let sawSides = false;
  let allAreLoneCommands = true;
  for (const source of sources) {
    const name = withoutEndSlash(inputName(source.argument));
    const sides = await readSource(source, { ...options.read, subjects: SUBJECTS });
    const chosen = chooseSide(sides, name, side);
    if (sides.length > 1 && side === undefined && !sawSides) {
      note(printable(`${name} has ${sides.length} sides. Following the last, ${chosen.label}; --side names another.`));
    }
    sawSides ||= sides.length > 1;
    const bisectFlags = chosen === sides.at(-1) ? storedBisectFlags(chosen) : undefined;
    const cases = withUngatedParts(chosen.cases.map(ruleApplier(caseRules ?? chosen.caseRules ?? [])));
    const set = { ...chosen, cases, label: name, bisectFlags };
    allAreLoneCommands &&= isLoneCommand(set);
    if (order === "date") checkDate(set);
    if (!newest || order !== "date" || timeOf(set) >= timeOf(newest)) newest = set;
    for (const warning of set.warnings ?? []) warnings.add(warning);
    builder.add(filter ? { ...set, cases: filterCases(set.cases, filter) } : set);
  }
  if (!newest) throw new RangeError("Cannot read a history of no sets");
  if (side !== undefined && !sawSides) throw new UserError("No set has several sides. Leave out --side.");

  // As in `compare`, commands that were each timed alone are one case, even if their paths differ.
  const history = allAreLoneCommands ? asOneCase(builder.history()) : builder.history();
  // This throws, with a name to go by, when the filter has left nothing.
  if (filter && history.series.length === 0) filterSets([newest], filter);
  return {
    history: order === "date" ? sortedByDate(history) : history,
    newest: { ...newest, cases: filter ? filterCases(newest.cases, filter) : newest.cases },
    warnings: [...lastWarnings(warnings), ...describeIdleRules(caseRules ?? [], history.series)],
  };
}
