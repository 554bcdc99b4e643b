// What nvbench's table and CSV share: a row for each state, and a column for each summary.
import type { CaseName } from "../../core/case_keys.ts";
import { distinct } from "../../core/collections.ts";
import type { CaseResult, Failure } from "../../core/result_set.ts";
import { caseWithout, failed, numberRepeats, skipped } from "./cases.ts";
import type { Cells } from "./embedded_csv.ts";
import { nameOfState } from "./nvbench.ts";
import { type Input, unknownValue } from "./reader.ts";
import { SECONDS } from "./scales.ts";

export interface StateRow {
  benchmark: string;
  /** As `Device=0 T=I32 Elements=2^20`. */
  name: string;
  /** The cells by their headings. */
  cells: Cells;
  line: number;
  failure?: Failure;
}

/** `--value` takes the tags of the JSON too. */
const HEADING_OF_TAG = new Map([
  ["nv/cold/time/gpu/mean", "GPU Time"],
  ["nv/cold/time/cpu/mean", "CPU Time"],
  ["nv/cpu_only/time/cpu/mean", "CPU Time"],
  ["nv/batch/time/gpu/mean", "Batch GPU"],
  ["nv/cold/bw/item_rate", "Elem/s"],
  ["nv/cold/bw/global/bytes_per_second", "GlobalMem BW"],
]);

/** The CSV puts a unit after a heading. */
export const UNIT_IN_HEADING = / \((sec|bytes|elem\/sec|bytes\/sec)\)$/i;

function filledColumn({ cells }: StateRow, wanted: string): string | undefined {
  return [...cells].find(([heading, cell]) => cell && [heading, heading.replace(UNIT_IN_HEADING, "")].includes(wanted))
    ?.[0];
}

/** `caseOfCell` reads the figure under a heading. */
export function casesOfRows(
  rows: readonly StateRow[],
  input: Input,
  caseOfCell: (name: CaseName, row: StateRow, heading: string) => CaseResult,
): CaseResult[] {
  const { value } = input.options;
  const wanted = value && (HEADING_OF_TAG.get(value) ?? value);
  const measured = rows.filter(({ failure }) => !failure);
  if (wanted && measured.length > 0 && !measured.some((row) => filledColumn(row, wanted))) {
    const known = distinct(HEADING_OF_TAG.values());
    throw unknownValue(input, known.filter((heading) => measured.some((row) => filledColumn(row, heading))));
  }
  const hasOneDevice = distinct(rows.map(({ name }) => /^Device=\d+/.exec(name)?.[0])).length <= 1;
  return numberRepeats(rows.map((row) => {
    const name = nameOfState(row, hasOneDevice);
    if (row.failure) return caseWithout(name, row.failure, SECONDS);
    // Only a state that runs on the CPU alone has that time without the GPU's.
    const usual = filledColumn(row, "GPU Time") ?? filledColumn(row, "CPU Time");
    const heading = wanted ? filledColumn(row, wanted) : usual;
    if (heading) return caseOfCell(name, row, heading);
    return caseWithout(
      name,
      usual ? skipped(`it has no ${wanted}`) : failed("no_time", "nvbench gives it no time"),
      SECONDS,
    );
  }));
}
