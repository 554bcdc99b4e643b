import { distinct, groupBy } from "../../core/collections.ts";
import type { CaseResult, Failure } from "../../core/result_set.ts";
import { splitLines } from "../../core/text.ts";
import { failed, isNumeric, numberOf, numberRepeats, poolRepeats } from "./cases.ts";
import { warnOfLookAlikes } from "./names.ts";
import { caseOfHalf, failureOfWrongCount, type Half, ofCollective } from "./nccl.ts";
import { cutShortWarning, endsOpen, type Extracted, formatFacts, type Input } from "./reader.ts";

const HEADER = /^[#\s]*size\s+count\s.*algbw\s+busbw/;
const RANK = /^[#\s]*Rank\s.*?\son\s+(\S+)\s+device\s+\d+\s+\[.*?\]\s*(.*\S)/;
/** NCCL's own log lines start with `HOST:PID:THREAD [GPU]`. */
const LOG_LINE = /:\d+:\d+ \[\d+\] (\S+ )?NCCL (INFO|WARN)/;

/** One run of a test program. */
interface Table {
  collective?: string;
  columns: string[];
  rows: string[][];
  /** Its last lines say that some results were wrong. */
  hasFailed: boolean;
}

/** A row is printed in pieces, so a log line can land in the middle of it. This joins the pieces again. */
function withoutLogLines(lines: readonly string[], hosts: readonly string[]): string[] {
  const kept: string[] = [];
  let begun = "";
  for (const line of lines) {
    const at = line.search(LOG_LINE);
    if (at >= 0) {
      const before = line.slice(0, at);
      const host = hosts.find((name) => before.endsWith(name));
      const piece = host ? before.slice(0, -host.length) : before.replace(/(?<![\w.-])(-?[\d.]*)[\w.-]*$/, "$1");
      if (/^\s/.test(piece)) begun += piece;
      continue;
    }
    const isRest = begun !== "" && /^\s+\S+\s+\d+\.\d|^\s*$/.test(line);
    if (isRest || begun === "") kept.push(begun + line);
    else kept.push(begun, line);
    begun = "";
  }
  return [...kept, begun];
}

function tablesOf(lines: readonly string[]): Table[] {
  const tables: Table[] = [];
  let collective: string | undefined;
  for (const line of lines) {
    const table = tables.at(-1);
    const words = line.trim().split(/\s+/);
    collective = /^[#\s]*Collective test starting: (\S+?)(_perf)?\s*$/.exec(line)?.[1] ?? collective;
    if (HEADER.test(line)) {
      tables.push({ collective, columns: words.slice(words.indexOf("size")), rows: [], hasFailed: false });
      collective = undefined;
    } else if (table && /^[#\s]*Out of bounds values.*FAILED/.test(line)) table.hasFailed = true;
    else if (table && /^\s*\d+\s+\d+\s+[a-z]\w*(\s|$)/.test(line)) table.rows.push(words);
  }
  return tables;
}

/** Old versions print the largest deviation, which may be above 0 in a good run. Only the last lines give a verdict. */
function failureOfDeviation(cell: string, hasFailed: boolean): Failure | undefined {
  const deviation = numberOf(cell);
  const isWrong = cell !== "N/A" && (Number.isNaN(deviation) || (hasFailed && deviation > 0));
  return isWrong ? failed("wrong_result", `its largest error is ${cell}`) : undefined;
}

/** Each half of a row, or undefined for one that is not whole. */
function halvesOf(words: readonly string[], { columns, hasFailed }: Table): (Half | undefined)[] {
  const [size = "", , type = "", ...rest] = words;
  const redop = isNumeric(rest[0] ?? "0") ? undefined : rest.shift();
  const root = columns.includes("root") ? rest.shift() : undefined;
  const starts = columns.flatMap((name, i) => /^(cpu)?time$/.test(name) ? [i] : []);
  const [first = 0, second] = starts;
  const last = columns.findLastIndex((name) => /^(#wrong|error|busbw|i_.*)$/.test(name));
  const names = columns.slice(first, second ?? last + 1);
  return starts.map((start, i) => {
    const cells = new Map(names.map((name, column) => [name, rest[start - first + column]]));
    if ([...cells.values()].includes(undefined) || !isNumeric(cells.get("algbw") ?? "")) return undefined;
    const deviation = cells.get("error");
    return {
      size,
      type,
      redop,
      root,
      place: i === starts.length - 1 ? "in-place" : "out-of-place",
      figures: new Map([...cells].map(([name, cell]) => [name, [cell]])),
      failure: deviation ? failureOfDeviation(deviation, hasFailed) : failureOfWrongCount(cells.get("#wrong")),
    };
  });
}

function casesOfTable(table: Table, input: Input): { cases: CaseResult[]; isWhole: boolean } {
  const found = table.rows.flatMap((words) => halvesOf(words, table));
  const halves = found.filter((half) => half !== undefined);
  const isUnexplained = table.hasFailed && halves.every(({ failure }) => !failure);
  const failure = failed("wrong_result", "the test found wrong values, and does not say where");
  const cases = halves.map((half) => caseOfHalf(isUnexplained ? { ...half, failure } : half, input));
  return { cases, isWhole: halves.length === found.length };
}

/** Reads what nccl-tests and rccl-tests print. A repeated row is a further sample. */
export function readNcclTable(input: Input): Extracted | undefined {
  const lines = splitLines(input.text);
  const ranks = lines.map((line) => RANK.exec(line)).filter((match) => match !== null);
  const hosts = distinct(ranks.map(([, host]) => host));
  const tables = tablesOf(withoutLogLines(lines, hosts));
  if (tables.length === 0) return undefined;

  const collectives = distinct(tables.map(({ collective }) => collective));
  const read = tables.map((table) => ({ table, ...casesOfTable(table, input) }));
  const cases = [...groupBy(read, ({ table }) => table.collective ?? table).values()].flatMap((runs) => {
    const { collective } = runs[0].table;
    return poolRepeats(runs.flatMap((run) => run.cases)).map((item) => ofCollective(item, collective, collectives));
  });
  const isOpen = endsOpen(input.text) && /^\s*\d+(\s+\d*)?$|^\s+$/.test(lines.at(-1) ?? "");
  const isWhole = read.every((run) => run.isWhole) && !isOpen;
  return {
    cases: numberRepeats(cases),
    specs: formatFacts({
      hostname: hosts.join(", "),
      device: distinct(ranks.map(([, , device]) => device)).join(", "),
      gpus: Math.round(ranks.length / tables.length) || undefined,
      collective: collectives.join(", "),
    }),
    warnings: [
      ...isWhole ? [] : [cutShortWarning(input.source)],
      ...warnOfLookAlikes(cases, input.source, "Keep each test's output in a file of its own"),
    ],
  };
}
