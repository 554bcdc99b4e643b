// The table of `prof.key_averages().table()`. It mixes operators, annotations and kernels, and shows only its first rows.
import { inputError } from "../../core/errors.ts";
import { msOf } from "../../core/parts.ts";
import type { Part } from "../../core/process_record.ts";
import { splitLines } from "../../core/text.ts";
import { formatPercent } from "../../core/units.ts";
import { byColumn } from "../formats/embedded_csv.ts";
import { splitFigure } from "../formats/printed_figure.ts";
import { type Extracted, type Input, unknownValue } from "../formats/reader.ts";
import { findTextTables } from "../formats/text_tables.ts";
import { transferName } from "./names.ts";
import { PartTally } from "./tally.ts";

const ON_GPU = /^Self (CUDA|XPU|HIP)$/;
const TOTAL = /^\s*Self (?:CUDA|XPU|HIP) time total: (\S+)/;
const ANNOTATION = /^ProfilerStep|^[\w.]+#[\w.]+$|^## |^(nccl|gloo):/;
/** The rounding of the rows can make their sum differ from the total by this share. */
const ROUNDING = 0.002;
const LEFT_OUT = "(rows that the table leaves out)";

function msIn(cell = ""): number {
  const figure = splitFigure(cell);
  return figure ? Number(figure.number) * figure.scale.factor : NaN;
}

/** A range that the user named spans kernels. Where its row on the CPU is not shown, only the total betrays it. */
function withoutRanges(rows: readonly Part[], total: number): readonly Part[] {
  const excess = msOf(rows) - total;
  if (excess <= ROUNDING * total) return rows;
  const plain = rows.filter(({ name }) => !/[<(]|^Mem(cpy|set)/.test(name)).sort((a, b) => b.ms - a.ms);
  const range = plain.find(({ ms }) => Math.abs(ms - excess) <= ROUNDING * total) ?? plain[0];
  return range ? withoutRanges(rows.filter((row) => row !== range), total) : rows;
}

export function readTorchTable(input: Input): Extracted | undefined {
  const { source, text } = input;
  const isHeader = (names: string[]): boolean => names.includes("# of Calls") && names.some((n) => ON_GPU.test(n));
  const tables = findTextTables(input, isHeader);
  if (tables.length === 0) return undefined;
  if (input.options.value !== undefined) throw unknownValue(input, []);
  // Further tables are most often the same profile in another order.
  const { header, lines, line } = tables.at(-1) ?? tables[0]!;
  const total = msIn(splitLines(text).slice(line).map((row) => TOTAL.exec(row)?.[1]).find(Boolean));
  if (!(total > 0)) {
    throw inputError({ file: source, line }, "the table lacks its line Self CUDA time total", "Give the whole table");
  }

  const column = header.find((name) => ON_GPU.test(name)) ?? "";
  const rows = lines.map(({ cells }) => byColumn(header, cells));
  const onCpu = new Set(rows.filter((row) => msIn(row.get("CPU total")) > 0).map((row) => row.get("Name")));
  const shown = rows.flatMap((row): Part | [] => {
    const name = row.get("Name") ?? "";
    const ms = msIn(row.get(column));
    if (!(ms > 0) || onCpu.has(name) || ANNOTATION.test(name)) return [];
    return {
      name: /^Mem(cpy|set) /.test(name) ? transferName(name) : name,
      launches: Number(row.get("# of Calls")),
      ms,
    };
  });
  const kernels = withoutRanges(shown, total);
  const tally = new PartTally(source);
  for (const kernel of kernels) tally.add(kernel, line);

  const rest = total - msOf(kernels);
  const warnings = tables.length > 1
    ? [`${source} has ${tables.length} tables of the profiler. The last is read.`]
    : [];
  if (rest > ROUNDING * total) {
    tally.add({ name: LEFT_OUT, launches: 0, ms: rest });
    warnings.push(
      `${source} leaves out kernels with ${formatPercent(rest / total, 0)} of the GPU time, so one may only seem to ` +
        "come or go. Print it with row_limit=-1, or give the trace.",
    );
  }
  return { cases: tally.cases(), warnings };
}
