import { join } from "node:path";
import type { Measurement } from "../../../core/measurement.ts";
import { splitLines } from "../../../core/text.ts";
import type { DerivedFiles, Start } from "../../../run/output.ts";
import {
  listFolder,
  makeFolder,
  readBytes,
  readText,
  removeIfPresent,
  statOf,
  writeAtomic,
} from "../../../system/files.ts";
import { note } from "../../../system/terminal.ts";
import type { Meta } from "../../results/dat.ts";
import { metaInJournal } from "../../results/dat_rows.ts";
import { effdatFilesOf, SUMMARY } from "../../results/effdat.ts";

/** Begins the names of the profile logs of running benches. */
export const PROFILE_PREFIX = ".profile-";

/** Whether a file differs from what the journal gives only as a killed run leaves it. */
function onlyLags(name: string, found: string, text = ""): boolean {
  const known = new Set(splitLines(text));
  return name === `${SUMMARY}.effdat` || splitLines(found).every((line) => known.has(line));
}

/** A file that the journal does not explain, such as one of the original's, may be the only copy of its rows. */
function setAsideUnexplained(folder: string, tags: readonly string[], { earlier, resumed, asideFolder }: Start): void {
  const metas = new Map(tags.map((tag) => [tag, metaInJournal(earlier, tag)]));
  for (const [name, text] of effdatFilesOf(earlier.measurements, metas)) {
    const path = join(folder, name);
    if (!statOf(path)) continue;
    const found = readText(path);
    if (found === text || (resumed && onlyLags(name, found, text))) continue;
    const aside = join(asideFolder, name);
    makeFolder(asideFolder);
    writeAtomic(aside, statOf(aside) ? readText(aside) + found : readBytes(path));
    note(`${path} is replaced, and set aside in ${asideFolder}.`);
  }
}

/** Keeps the `.effdat` files of a folder in step with its journal. */
export class EffdatFiles implements DerivedFiles {
  readonly #folder: string;
  readonly #planned: ReadonlyMap<string, Meta>;
  /** Those of earlier runs that stay, then this run's. A later try takes the place of the one before. */
  readonly #measurements = new Map<string, Measurement>();

  constructor(folder: string, planned: Readonly<Record<string, Meta>>) {
    this.#folder = folder;
    this.#planned = new Map(Object.entries(planned));
  }

  #keep(measurements: readonly Measurement[]): void {
    for (const measurement of measurements) {
      const { run, round, case: id } = measurement;
      this.#measurements.set(`${run} ${round} ${id}`, measurement);
    }
  }

  #write(metas: ReadonlyMap<string, Meta>): void {
    for (const [name, text] of effdatFilesOf([...this.#measurements.values()], metas)) {
      if (text === undefined) removeIfPresent(join(this.#folder, name));
      else writeAtomic(join(this.#folder, name), text, { durable: false });
    }
  }

  begin(start: Start): void {
    for (const name of listFolder(this.#folder)) {
      if (name.startsWith(PROFILE_PREFIX)) removeIfPresent(join(this.#folder, name));
    }
    setAsideUnexplained(this.#folder, [...this.#planned.keys()], start);
    this.#keep(start.earlier.measurements.filter((measurement) => !start.replaced.has(measurement.case)));
    this.#write(this.#planned);
  }

  update(added: readonly Measurement[]): void {
    if (added.length === 0) return;
    const tags = new Set(added.map(({ group }) => group));
    this.#keep(added);
    this.#write(new Map([...this.#planned].filter(([tag]) => tags.has(tag))));
  }
}
