import { join } from "node:path";
import { sum } from "../../../core/numbers.ts";
import { type ProcessRecord, resultsOf } from "../../../core/process_record.ts";
import { openFolder } from "../../../experiment/result_files.ts";
import type { DerivedFiles, EarlierCases, Start } from "../../../run/output.ts";
import { makeFolder, removeIfPresent, statOf, writeAtomic } from "../../../system/files.ts";
import { note } from "../../../system/terminal.ts";
import { readText } from "../../../system/text_files.ts";
import { type DatRow, formatDat, parseDat } from "../../results/dat.ts";
import {
  byTag,
  type Dats,
  rowsOf,
  sortForNewRun,
  sortForResumedRun,
  takeOut,
  timedResults,
  tokensByTag,
} from "../../results/dat_rows.ts";
import { readDats, SPECS_FILE } from "../../results/run_set.ts";
import type { Planned } from "./cases.ts";

function countTokens(dats: Dats): number {
  return sum([...dats.values()].map(({ rows }) => new Set(rows.map(({ token }) => token)).size));
}

/** Writes the `.dat` files and `specs.txt` of a run directory. What they hold is decided in `fft/results/dat_rows.ts`. */
export class DatFiles implements DerivedFiles {
  /** The rows that are not this run's. */
  #kept: Dats = new Map();
  #asideFolder = "";

  constructor(private readonly folder: string, private readonly planned: Planned, private readonly specs: string) {}

  #setAside(dats: Dats): void {
    for (const [tag, { meta, rows }] of dats) {
      const path = join(this.#asideFolder, `${tag}.dat`);
      const before = statOf(path) ? parseDat(readText(path), path).rows : [];
      makeFolder(this.#asideFolder);
      writeAtomic(path, formatDat({ meta, rows: [...before, ...rows] }));
    }
  }

  /** For rows that turn out to be replaced once the run is under way, of which the runner does not tell. */
  #setAsideLate(dats: Dats): void {
    this.#setAside(dats);
    for (const tag of dats.keys()) {
      note(`${this.folder}: earlier results in ${tag}.dat are replaced, and set aside in ${this.#asideFolder}.`);
    }
  }

  #write(tag: string, own: readonly DatRow[]): void {
    const path = join(this.folder, `${tag}.dat`);
    const kept = this.#kept.get(tag);
    const rows = [...kept?.rows ?? [], ...own];
    if (rows.length === 0) return removeIfPresent(path);
    const meta = { ...kept?.meta, ...this.planned.tags.get(tag)?.meta };
    // Rows that no journal holds must reach the disk before the file that had them goes.
    writeAtomic(path, formatDat({ meta, rows }), { durable: rows.length > own.length });
  }

  #resume({ earlier }: Start): void {
    const { kept, aside } = sortForResumedRun(readDats(openFolder(this.folder)), earlier);
    this.#kept = kept;
    this.#setAsideLate(aside);
    const specsPath = join(this.folder, SPECS_FILE);
    if (!statOf(specsPath)) writeAtomic(specsPath, this.specs);
  }

  #startAfresh({ earlier, replaced }: Start): EarlierCases {
    const onDisk = readDats(openFolder(this.folder));
    const { kept, aside } = sortForNewRun(onDisk, earlier, this.planned.cases);
    this.#kept = kept;
    this.#setAside(aside);
    const specsPath = join(this.folder, SPECS_FILE);
    if (aside.size > 0 && statOf(specsPath)) writeAtomic(join(this.#asideFolder, SPECS_FILE), readText(specsPath));
    for (const [tag, dat] of kept) {
      if (dat !== onDisk.get(tag)) this.#write(tag, []);
    }
    writeAtomic(specsPath, this.specs);
    const keptRows = sum([...kept.values()].map(({ rows }) => rows.length));
    return { replaced: Math.max(countTokens(aside), replaced.size), kept: keptRows };
  }

  begin(start: Start): EarlierCases | void {
    this.#asideFolder = start.asideFolder;
    return start.resumed ? this.#resume(start) : this.#startAfresh(start);
  }

  update(processes: readonly ProcessRecord[], added: readonly ProcessRecord[]): void {
    const tokens = tokensByTag(resultsOf(added));
    // A bench may name a case otherwise than we foresaw. If it then fails, an old row must not pass for its result.
    const { kept, aside } = takeOut(this.#kept, tokens);
    this.#setAsideLate(aside);
    this.#kept = kept;
    const timed = byTag(timedResults(processes));
    for (const tag of tokens.keys()) {
      const ids = this.planned.tags.get(tag)?.cases.map(({ id }) => id);
      this.#write(tag, rowsOf(timed.get(tag) ?? [], ids));
    }
  }
}
