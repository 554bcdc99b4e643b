import { keyed } from "../../core/case_keys.ts";
import { distinct } from "../../core/collections.ts";
import { parseNumber } from "../../core/numbers.ts";
import type { CaseResult, Failure } from "../../core/result_set.ts";
import { printable, shorten } from "../../core/text.ts";
import { caseOf, caseWithout, failed, isNumeric, numberOf, numberRepeats } from "./cases.ts";
import { type Cells, type CsvTable, findTables, wholeRows } from "./embedded_csv.ts";
import { type Settings, shortSettings, warnOfLookAlikes } from "./names.ts";
import { cutShortWarning, type Extracted, formatFacts, type Input, unknownValue } from "./reader.ts";
import { MICROSECONDS, rate, type Scale } from "./scales.ts";

// rocblas-bench and hipblaslt-bench print a header and one row for each case.

type Library = "rocblas" | "hipblaslt";

/** Measured clocks, the report on efficiency, counts of calls, and what a solution chose for itself. */
const NO_SETTING =
  /freq|MCLK|efficiency|_gran$|^mem_\w+_bytes$|^(num_cus?|tiles_per_cu|cold_iters|hot_iters|splitK|wgm|solution_index)$/i;
const MAIN_SETTINGS = /^(function|trans[AB]|[mnk]|a_type)$/i;
const RANK = /^\[(\d+)\]:?/;
/** rocBLAS gives no verdict. No precision that it offers explains a relative error of this size. */
const LARGEST_NORM_ERROR = 0.1;

/** One timed solution of a problem. */
interface Solution {
  settings: Settings;
  cells: Cells;
  name?: string;
}

function textsAfter(table: CsvTable | undefined): string[] {
  return table?.lines.map(({ cells }) => cells.join()) ?? [];
}

function solutionOf(table: CsvTable, library: Library, input: Input): { solution?: Solution; warnings: string[] } {
  // Old versions head the reference's time `us` too.
  const header = table.header.map((name, i) => table.header.indexOf(name) < i ? `CPU-${name}` : name.replace(RANK, ""));
  const { rows: [row], warnings } = wholeRows({ ...table, header }, input, (cells) => {
    return [...cells.values()].filter(isNumeric).length > 1;
  });
  if (!row) return { warnings: warnings.length > 0 ? warnings : [cutShortWarning(input.source)] };
  const firstRate = header.findIndex((name) => name.startsWith(`${library}-`));
  const settings = new Map([...row.cells].slice(0, firstRate).filter(([name]) => !NO_SETTING.test(name)));
  const name = textsAfter(table).map((text) => /^--Solution name:\s*(.+)/.exec(text)?.[1]).find(Boolean);
  return { solution: { settings, cells: row.cells, name }, warnings };
}

/** The tables of each problem. hipBLASLt can time several solutions, and then repeats the best after `Winner:`. */
function splitProblems(tables: readonly CsvTable[]): { tables: CsvTable[]; hasWinner: boolean }[] {
  const rankOf = (table?: CsvTable): number => Number(RANK.exec(table?.header[0] ?? "")?.[1] ?? 0);
  const problems: { tables: CsvTable[]; hasWinner: boolean }[] = [];
  tables.forEach((table, i) => {
    const before = textsAfter(tables[i - 1]);
    const isWinner = before.some((text) => text.startsWith("Winner:"));
    const isNext = rankOf(table) > rankOf(tables[i - 1]) && !before.some((text) => text.startsWith("Is supported"));
    const last = problems.at(-1);
    if (last && !last.hasWinner && (isWinner || isNext)) {
      last.tables.push(table);
      last.hasWinner = isWinner;
    } else problems.push({ tables: [table], hasWinner: false });
  });
  return problems;
}

function wrongResult({ cells }: Solution): Failure | undefined {
  if (cells.get("atol") === "failed" || cells.get("rtol") === "failed") {
    return failed("wrong_result", "its result fits no tolerance");
  }
  const limit = cells.has("atol") ? Number.MAX_VALUE : LARGEST_NORM_ERROR;
  const bad = [...cells].find(([name, cell]) => name.startsWith("norm_error") && !(Math.abs(numberOf(cell)) <= limit));
  return bad && failed("wrong_result", `its ${bad[0]} is ${printable(bad[1]) || "empty"}`);
}

function scaleOfColumn(column: string): Scale | undefined {
  if (/(^|-)us$/.test(column)) return MICROSECONDS;
  if (column.endsWith("-Gflops")) return rate("GFLOP/s");
  return column.endsWith("-GB/s") ? rate("GB/s") : undefined;
}

function casesOf(solutions: readonly Solution[], input: Input): CaseResult[] {
  const column = input.options.value ?? "us";
  const having = solutions.filter(({ cells }) => cells.has(column));
  const scale = scaleOfColumn(column);
  if (!scale || (having.length === 0 && solutions.length > 0)) {
    throw unknownValue(input, distinct(solutions.flatMap(({ cells }) => [...cells.keys()])).filter(scaleOfColumn));
  }
  const labels = shortSettings(having.map(({ settings }) => settings), MAIN_SETTINGS);
  return having.map((solution, i) => {
    const name = keyed("", solution.settings);
    const failure = wrongResult(solution);
    // It prints six digits and drops the zeros at the end, so 220 is as fine as 220.000.
    const cell = solution.cells.get(column) ?? "";
    const result = failure ? caseWithout(name, failure, scale) : caseOf(name, [parseNumber(cell) ?? cell], scale);
    const observations = result.observations.map((observation) => ({ ...observation, solver: solution.name }));
    return { ...result, label: labels[i] || name.name, observations };
  });
}

/** What the program says about work that it changed or gave up. */
function remarksOf({ text, source }: Input): string[] {
  const remarks = distinct(text.match(/rocblas-bench INFO:.*|error: NO solution found.*/g) ?? []);
  return remarks.slice(0, 3).map((remark) => `${source} says: ${printable(shorten(remark, 120))}`);
}

function readBench(library: Library, input: Input): Extracted | undefined {
  const isHeader = (names: string[]): boolean =>
    names.includes("us") && names.some((name) => name.startsWith(`${library}-G`));
  const tables = findTables(input, /-G(flops|B\/s)/, isHeader);
  if (tables.length === 0) {
    return /NO solution found|^Is supported/m.test(input.text) ? { cases: [], warnings: remarksOf(input) } : undefined;
  }
  const warnings = remarksOf(input);
  const chosen = splitProblems(tables).flatMap((problem) => {
    const read = problem.tables.map((table) => solutionOf(table, library, input));
    warnings.push(...read.flatMap((item) => item.warnings));
    const solutions = read.flatMap(({ solution }) => solution ?? []);
    const timeOf = ({ cells }: Solution): number => numberOf(cells.get("us")) || Infinity;
    const winner = problem.hasWinner ? read.at(-1)?.solution : undefined;
    const best = winner ?? solutions.toSorted((a, b) => timeOf(a) - timeOf(b))[0];
    if (best && !wrongResult(best) && solutions.some(wrongResult)) {
      warnings.push(`In ${input.source}, a solution that was not the fastest gave a wrong result.`);
    }
    return best ?? [];
  });
  const cases = casesOf(chosen, input);
  const advice = library === "rocblas" ? "Run it with --log_function_name --log_datatype" : "Run each problem once";
  const devices = [...input.text.matchAll(/^Device ID \d+ : (.*\S)/gm)].map(([, name]) => name);
  return {
    cases: numberRepeats(cases),
    specs: formatFacts({ device: distinct(devices).join(", ") }),
    warnings: [...warnings, ...warnOfLookAlikes(cases, input.source, advice)],
  };
}

export function readRocblasBench(input: Input): Extracted | undefined {
  return readBench("rocblas", input);
}

export function readHipblasltBench(input: Input): Extracted | undefined {
  return readBench("hipblaslt", input);
}
