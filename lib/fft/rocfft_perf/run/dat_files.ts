import { join } from "node:path";
import { groupBy } from "../../../core/collections.ts";
import type { Measurement } from "../../../core/measurement.ts";
import { sum } from "../../../core/numbers.ts";
import type { DerivedFiles, EarlierCases, Start } from "../../../run/output.ts";
import { makeFolder, readText, removeIfPresent, statOf, writeAtomic } from "../../../system/files.ts";
import { note } from "../../../system/terminal.ts";
import { type DatRow, formatDat, parseDat } from "../../results/dat.ts";
import { type Dats, rowsOf, sortForNewRun, sortForResumedRun, takeOut, tokensByTag } from "../../results/dat_rows.ts";
import { readDats } from "../../results/run_directory.ts";
import type { Planned } from "./cases.ts";

const SPECS = "specs.txt";

function countTokens(dats: Dats): number {
  return sum([...dats.values()].map(({ rows }) => new Set(rows.map(({ token }) => token)).size));
}

/** Writes the `.dat` files and `specs.txt` of a run directory. What they hold is decided in `results/dat_rows.ts`. */
export class DatFiles implements DerivedFiles {
  readonly #folder: string;
  readonly #planned: Planned;
  readonly #specs: string;
  /** This run's, by tag. */
  readonly #measurements = new Map<string, readonly Measurement[]>();
  /** The rows that are not this run's. */
  #kept: Dats = new Map();
  #asideFolder = "";

  constructor(folder: string, planned: Planned, specs: string) {
    this.#folder = folder;
    this.#planned = planned;
    this.#specs = specs;
  }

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
      note(`${this.#folder}: earlier results in ${tag}.dat are replaced, and set aside in ${this.#asideFolder}.`);
    }
  }

  #write(tag: string, own: readonly DatRow[]): void {
    const path = join(this.#folder, `${tag}.dat`);
    const kept = this.#kept.get(tag);
    const rows = [...kept?.rows ?? [], ...own];
    if (rows.length === 0) return removeIfPresent(path);
    const meta = { ...kept?.meta, ...this.#planned.tags.get(tag)?.meta };
    // Rows that no journal holds must reach the disk before the file that had them goes.
    writeAtomic(path, formatDat({ meta, rows }), { durable: rows.length > own.length });
  }

  #resume({ earlier }: Start): void {
    const { kept, aside } = sortForResumedRun(readDats(this.#folder), earlier);
    this.#kept = kept;
    this.#setAsideLate(aside);
    const specsPath = join(this.#folder, SPECS);
    if (!statOf(specsPath)) writeAtomic(specsPath, this.#specs);
  }

  #startAfresh({ earlier, replaced }: Start): EarlierCases {
    const onDisk = readDats(this.#folder);
    const { kept, aside } = sortForNewRun(onDisk, earlier, this.#planned.cases);
    this.#kept = kept;
    this.#setAside(aside);
    const specsPath = join(this.#folder, SPECS);
    if (aside.size > 0 && statOf(specsPath)) writeAtomic(join(this.#asideFolder, SPECS), readText(specsPath));
    for (const [tag, dat] of kept) {
      if (dat !== onDisk.get(tag)) this.#write(tag, []);
    }
    writeAtomic(specsPath, this.#specs);
    const keptRows = sum([...kept.values()].map(({ rows }) => rows.length));
    return { replaced: Math.max(countTokens(aside), replaced.size), kept: keptRows };
  }

  begin(start: Start): EarlierCases | void {
    this.#asideFolder = start.asideFolder;
    return start.resumed ? this.#resume(start) : this.#startAfresh(start);
  }

  update(added: readonly Measurement[]): void {
    // A bench may name a case otherwise than we foresaw. If it then fails, an old row must not pass for its result.
    const { kept, aside } = takeOut(this.#kept, tokensByTag(added));
    this.#setAsideLate(aside);
    this.#kept = kept;
    for (const [tag, fresh] of groupBy(added, ({ group = "" }) => group)) {
      const measurements = [...this.#measurements.get(tag) ?? [], ...fresh];
      const ids = this.#planned.tags.get(tag)?.cases.map(({ id }) => id);
      this.#write(tag, rowsOf(measurements, ids));
      this.#measurements.set(tag, measurements);
    }
  }
}
