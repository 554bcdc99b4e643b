import { basename, join } from "node:path";
import { UserError } from "../../core/errors.ts";
import type { ProcessRecord } from "../../core/process_record.ts";
import type { DerivedFiles } from "../../run/output.ts";
import { checkWritable, makeFolder, readChunks, statOf, wouldOverwrite, writeAtomic } from "../../system/files.ts";
import { note } from "../../system/terminal.ts";
import { readLineBlocks } from "../../system/text_files.ts";
import { BATCH_HEADER } from "../results/csv.ts";
import { type CsvLayout, csvPieces, figuresOf } from "./csv_rows.ts";
import type { BatchSide } from "./sides.ts";

/** The CSV of each side. */
export interface CsvFiles extends CsvLayout {
  sides: readonly BatchSide[];
}

/** Refuses, before any job, a CSV that could not be written or would replace the list. */
export async function checkCsvPath(csv: string, list: string): Promise<void> {
  const isDevice = csv.startsWith("/dev/") && !csv.startsWith("/dev/shm/");
  if (csv === "-" || csv === "" || isDevice) {
    throw new UserError(`--out_csv ${csv}: a journal is kept beside the CSV. Name a file.`);
  }
  if (await wouldOverwrite(csv, list)) {
    throw new UserError(`Cannot write ${csv}: it is the list of commands. Choose another --out_csv.`);
  }
  checkWritable(csv);
}

function hasOurHeader(csv: string): boolean {
  const [start = ""] = readLineBlocks(csv);
  return start.startsWith(BATCH_HEADER.join());
}

/** Copies each CSV that is there, since it may hold what no journal does. A resumed run's own needs no copy. */
function setCsvsAside({ sides }: CsvFiles, folder: string, { resumed = false } = {}): void {
  for (const { csv } of sides) {
    if (!statOf(csv)?.size) continue;
    if (resumed && hasOurHeader(csv)) continue;
    makeFolder(folder);
    writeAtomic(join(folder, basename(csv)), readChunks(csv));
    note(`The earlier ${csv} is set aside in ${folder}.`);
  }
}

export function writeCsvs(files: CsvFiles, processes: readonly ProcessRecord[], roundsWanted: number): void {
  for (const { name, csv } of files.sides) {
    // The journal is on the disk already, and the CSV can be made from it again.
    writeAtomic(csv, csvPieces(files, figuresOf(processes, name, roundsWanted)), { durable: false });
  }
}

/** Writes the CSVs afresh from the journal's results, as those come in. */
export function followJournal(files: CsvFiles, roundsWanted: number): DerivedFiles {
  return {
    begin({ resumed, asideFolder }) {
      setCsvsAside(files, asideFolder, { resumed });
      // Earlier runs may stay in the journal, but never in the CSV, so there is nothing more to tell.
      return { replaced: 0, kept: 0 };
    },
    update: (processes) => writeCsvs(files, processes, roundsWanted),
  };
}

/** With no job there is no run to write the CSVs, which still have a row for each refusal. */
export function writeRefusals(files: CsvFiles, prefix: string): void {
  const now = new Date().toISOString().replace(/[-:.Z]/g, "");
  setCsvsAside(files, `${prefix}replaced/${now}`);
  writeCsvs(files, [], 1);
}
