// What the columns of the plain table are: its name, its figure, its status, its keys, or none of these.
import { parseNumber } from "../../core/numbers.ts";
import type { Failure } from "../../core/result_set.ts";
import { printable, shorten } from "../../core/text.ts";
import { unitInHeading, unitOf } from "../../core/unit_table.ts";
import { failed, skipped } from "./cases.ts";
import type { Cells } from "./embedded_csv.ts";

/** In order of preference. */
const NAME_COLUMNS = ["case", "name", "benchmark", "kernel", "test"];
const TIME_WORD = /^(time|duration|elapsed|latency|runtime)$/;

/** Which run a row is of, where and when, and remarks. */
const BOOKKEEPING = new RegExp(
  "^(unit|status|error|message|notes?|comment|extra|range|(run|rep|repeat|repetition|trial|round|sample|iter|iteration)" +
    "s?([_ ]?(id|no|index))?|i|index|id|seed|rank|node|machine|gpu|user|branch|version|build|rev|revision|sha|hash|ts|when)$|" +
    "(^|[_ ])(pid|tid|commit|git|date|datetime|timestamp|host|hostname|job|uuid|process)([_ ]|$)|_at$",
);
const MEASUREMENT = new RegExp(
  "(^|[_ -])(time|duration|elapsed|latency|runtime|mean|median|avg|std|stdev|stddev|sd|cv|variance|err|error|noise|p\\d\\d|" +
    "speedup|throughput|bandwidth|bw|efficiency|util|utilization|temp|temperature|power|clock|freq|peak|rss|mem|memory|" +
    "checksum|loss|cycles)([_ (-]|$)|^(min|max|low|high)$|%",
);

/** The column that names the cases. Headings come in lower case. */
export function nameColumnOf(header: readonly string[]): string | undefined {
  return NAME_COLUMNS.find((name) => header.includes(name));
}

function isTimeOrRate(heading: string): boolean {
  const kind = unitOf(unitInHeading(heading) ?? "")?.kind;
  return kind === "time" || kind === "rate";
}

/** The columns that could be the figure. `value` has no rival. */
export function figureColumnsOf(header: readonly string[]): string[] {
  if (header.includes("value")) return header.includes("case") || header.includes("unit") ? ["value"] : [];
  const figures = header.filter((name) => isTimeOrRate(name) || (TIME_WORD.test(name) && header.includes("unit")));
  return figures.length > 0 || header.length > 2 ? figures : header.filter((name) => unitInHeading(name));
}

/** Nobody chooses a setting such as 12.3456. */
function looksMeasured(cell: string): boolean {
  const value = parseNumber(cell);
  if (value === undefined) return /^\d{4}-\d\d-\d\d[T ]\d\d:/.test(cell);
  const isPowerOfTwo = Number.isInteger(Math.log2(value));
  return !Number.isInteger(value) && !isPowerOfTwo && Number(value.toPrecision(3)) !== value;
}

/** Whether a further column tells problems apart. A measurement, a process id or a commit does not. */
export function isKeyColumn(heading: string, cells: readonly string[]): boolean {
  if (heading === "" || BOOKKEEPING.test(heading) || isTimeOrRate(heading)) return false;
  const hasNumbers = cells.some((cell) => parseNumber(cell) !== undefined);
  return !(hasNumbers && MEASUREMENT.test(heading)) && !cells.some(looksMeasured);
}

const GOOD_STATUS = /^(|ok|okay|pass|passed|success|successful|succeeded|done|good|valid|completed?|true|0)$/i;
const NO_ERROR = /^(|none|null|false|no|ok|n\/a|-)$/i;

/** What a row's `status` and `error` say against it. A number in `error` is a deviation, and no verdict. */
export function failureOfRow(cells: Cells): Failure | undefined {
  const status = cells.get("status") ?? "";
  const error = cells.get("error") ?? "";
  const hasError = !NO_ERROR.test(error) && parseNumber(error) === undefined;
  if (GOOD_STATUS.test(status) && !hasError) return undefined;
  const detail = printable(shorten(hasError ? error : cells.get("message") || `its status is ${status}`, 500));
  return /^skip/i.test(status) ? skipped(detail) : failed("error", detail);
}
