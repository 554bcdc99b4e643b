import { groupBy, type NonEmpty } from "../../core/collections.ts";
import { sum } from "../../core/numbers.ts";
import type { CaseResult, Failure, Observation, ResultSet } from "../../core/result_set.ts";
import { listSome, plural } from "../../core/text.ts";
import { findCommand } from "../command_line.ts";
import { caseLabel, caseName, type Operation, operationOf, type Part } from "../operation.ts";
import { ConvError, DIRECTIONS, orRefusal } from "../problem.ts";
import { type DirectionCells, findBatchHeader, parseBatchRows, PENDING, type ReadRow } from "./csv.ts";

/** Whether the text has the header of batch_exec's CSV, ours or the original's. */
export function looksLikeBatchCsv(text: string): boolean {
  return findBatchHeader(text) !== undefined;
}

/** What one row says about one case. */
interface RowCase extends DirectionCells {
  operation: Operation;
  part: Part;
  row: ReadRow;
  /** Tells apart the jobs of one name. */
  job: string;
}

/** An operation that is no convolution is one case, though its time may stand in two columns. */
function wholeOf({ cells }: ReadRow): DirectionCells {
  const all = Object.values(cells);
  const times = all.flatMap(({ timeMs }) => timeMs ?? []);
  return {
    timeMs: times.length > 0 ? sum(times) : undefined,
    cause: all.find(({ cause }) => cause)?.cause,
    calls: all.find(({ calls }) => calls !== undefined)?.calls,
  };
}

function entriesOf(row: ReadRow, operation: Operation, program = ""): RowCase[] {
  const parts: readonly Part[] = operation.conv ? DIRECTIONS : operation.parts;
  return parts.flatMap((part) => {
    const cells = part === "other" ? wholeOf(row) : row.cells[part];
    const entry = { operation, part, row, ...cells };
    if (!row.hasStatus) {
      const cause = cells.timeMs === undefined ? "no_time" : undefined;
      const calls = Number(operation.asked.includes(part));
      return { ...entry, cause, calls, job: `${program} ${operation.verify}` };
    }
    // `calls` is filled in for each direction that was asked for, so calls without a time mean a failure.
    const cause = cells.cause ?? (cells.timeMs === undefined && cells.calls !== undefined ? "no_time" : undefined);
    if (cells.timeMs === undefined && (cause ?? PENDING) === PENDING) return [];
    // Our rows of one job repeat its figure, whichever program each line named.
    return { ...entry, cause, job: `${cells.timeMs} ${cause}` };
  });
}

function caseOf(entries: NonEmpty<RowCase>, copy: number): CaseResult {
  const [{ operation, part, row }] = entries;
  const observations: Observation[] = [];
  const failures: Failure[] = [];
  // The original started a process for every row.
  for (const { timeMs, solver, cause = PENDING } of row.hasStatus ? entries.slice(0, 1) : entries) {
    if (cause !== PENDING) failures.push({ status: "failed", cause, detail: row.detail });
    else if (timeMs !== undefined) observations.push({ samples: [timeMs], solver });
  }
  const calls = entries.some((entry) => entry.calls !== undefined) ? sum(entries.map((e) => e.calls ?? 0)) : undefined;
  const name = caseName(operation, part, copy);
  const label = caseLabel(operation, part, copy);
  return { name, label, group: part, observations, failures, calls };
}

/** Reads batch_exec's CSV, ours or the original's. Its cases have the names that they have in a journal. */
export function parseBatchCsv(text: string, file: string): ResultSet {
  const rows = parseBatchRows(text, file);
  const entries: RowCase[] = [];
  const unread: number[] = [];
  const rewritten: number[] = [];
  for (const [written, same] of groupBy(rows, ({ command }) => command)) {
    const command = findCommand(written);
    const operation = command && orRefusal(() => operationOf(command));
    for (const row of same) {
      if (!operation || operation instanceof ConvError) unread.push(row.line);
      else if (!row.hasStatus && !operation.conv) rewritten.push(row.line);
      else entries.push(...entriesOf(row, operation, command.program));
    }
  }
  const cases = [...groupBy(entries, ({ operation, part }) => caseName(operation, part)).values()]
    .flatMap((named) => [...groupBy(named, ({ job }) => job).values()].map((job, i) => caseOf(job, i + 1)));
  const leftOut = (lines: readonly number[], why: string): string[] =>
    lines.length === 0
      ? []
      : [`${file}: ${plural(lines.length, "row")} left out (line ${listSome(lines.map(String))}): ${why}.`];
  const unfinished = rows.filter(({ cells }) => DIRECTIONS.some((way) => cells[way].cause === PENDING)).length;
  const warnings = [
    ...leftOut(unread, "no command can be read there"),
    ...leftOut(rewritten, "the original script changed the -F of operations that are no convolution"),
    ...(unfinished > 0 ? [`${file} has ${plural(unfinished, "unfinished row")}. Finish the run with --resume.`] : []),
  ];
  return { label: file, source: file, kind: "conv", unit: "ms", cases, warnings };
}
