import { join } from "node:path";
import { keepResults, type ProcessRecord, resultsOf } from "../../../core/process_record.ts";
import { splitLines } from "../../../core/text.ts";
import { standingResults } from "../../../results/journal/standing.ts";
import type { DerivedFiles, Start } from "../../../run/output.ts";
import { listFolder, makeFolder, readBytes, removeIfPresent, statOf, writeAtomic } from "../../../system/files.ts";
import { note } from "../../../system/terminal.ts";
import { readText } from "../../../system/text_files.ts";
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
  for (const [name, text] of effdatFilesOf(standingResults(earlier.processes), metas)) {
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
  readonly #planned: ReadonlyMap<string, Meta>;
  /** The processes of earlier runs whose results stay. */
  #kept: readonly ProcessRecord[] = [];

  constructor(private readonly folder: string, planned: Readonly<Record<string, Meta>>) {
    this.#planned = new Map(Object.entries(planned));
  }

  #write(metas: ReadonlyMap<string, Meta>, own: readonly ProcessRecord[]): void {
    for (const [name, text] of effdatFilesOf(standingResults([...this.#kept, ...own]), metas)) {
      if (text === undefined) removeIfPresent(join(this.folder, name));
      else writeAtomic(join(this.folder, name), text, { durable: false });
    }
  }

  begin(start: Start): void {
    for (const name of listFolder(this.folder)) {
      if (name.startsWith(PROFILE_PREFIX)) removeIfPresent(join(this.folder, name));
    }
    setAsideUnexplained(this.folder, [...this.#planned.keys()], start);
    const { earlier: { runs, processes }, resumed, replaced } = start;
    const ownRun = resumed ? runs.at(-1)?.id : undefined;
    this.#kept = keepResults(processes, (result, { run }) => run !== ownRun && !replaced.has(result.case));
    this.#write(this.#planned, processes.filter(({ run }) => run === ownRun));
  }

  update(processes: readonly ProcessRecord[], added: readonly ProcessRecord[]): void {
    if (added.length === 0) return;
    const tags = new Set(resultsOf(added).map(({ group }) => group));
    this.#write(new Map([...this.#planned].filter(([tag]) => tags.has(tag))), processes);
  }
}
