import { basename, join } from "node:path";
import { formatCsv } from "../../core/csv.ts";
import type { Measurement } from "../../core/measurement.ts";
import { sum } from "../../core/numbers.ts";
import { BATCH_HEADER, batchCells, type BatchRow } from "../../results/conv_csv.ts";
import type { DerivedFiles, EarlierCases, Start } from "../../run/output.ts";
import { makeFolder, readChunks, statOf, writeAtomic } from "../../system/files.ts";
import { readLineBlocks } from "../../system/lines.ts";
import { note } from "../../system/terminal.ts";
import type { Figures } from "./figures.ts";
import type { Row } from "./workload.ts";

const ROWS_A_PIECE = 2000;

/** Lines of a log that read alike share one `Row`, which is worked out once. */
function* formatRows(rows: readonly Row[], figures: Figures): Generator<string> {
  const filled = new Map<Row, BatchRow>([...new Set(rows)].map((row) => [row, figures.row(row)]));
  const total = sum(rows.map((row) => filled.get(row)!.totalMs ?? 0));
  const lines = new Map<Row, string>();
  for (const [row, values] of filled) {
    const share = total > 0 && values.totalMs !== undefined ? values.totalMs / total : undefined;
    lines.set(row, formatCsv([batchCells({ ...values, share })]));
  }
  yield formatCsv([BATCH_HEADER]);
  for (let at = 0; at < rows.length; at += ROWS_A_PIECE) {
    yield rows.slice(at, at + ROWS_A_PIECE).map((row) => lines.get(row)).join("");
  }
}

/** Keeps each side's CSV in step with the journal. */
export class CsvFiles implements DerivedFiles {
  readonly #rows: readonly Row[];
  readonly #sides: readonly Figures[];

  constructor(rows: readonly Row[], sides: readonly Figures[]) {
    this.#rows = rows;
    this.#sides = sides;
  }

  /** Copies each CSV that is there, since it may hold what no journal does. A resumed run's own needs no copy. */
  setAside(folder: string, resumed = false): void {
    for (const { side: { csv } } of this.#sides) {
      if (!statOf(csv)?.size) continue;
      const [start] = readLineBlocks(csv);
      if (resumed && start?.startsWith(BATCH_HEADER.join())) continue;
      makeFolder(folder);
      writeAtomic(join(folder, basename(csv)), readChunks(csv));
      note(`The earlier ${csv} is set aside in ${folder}.`);
    }
  }

  begin({ resumed, asideFolder }: Start): EarlierCases {
    this.setAside(asideFolder, resumed);
    // Earlier runs may stay in the journal, but never in the CSV, so there is nothing more to tell.
    return { replaced: 0, kept: 0 };
  }

  update(added: readonly Measurement[]): void {
    for (const figures of this.#sides) {
      for (const measurement of added) figures.add(measurement);
      writeAtomic(figures.side.csv, formatRows(this.#rows, figures), { durable: false });
    }
  }
}
