import { join } from "node:path";
import { groupBy } from "../../core/collections.ts";
import { isRecord } from "../../core/json.ts";
import type { Measurement } from "../../core/measurement.ts";
import { splitLines } from "../../core/text.ts";
import type { Meta } from "../../results/dat.ts";
import { formatEffdat, formatMedianValues } from "../../results/effdat.ts";
import type { DerivedFiles, Start } from "../../run/output.ts";
import {
  listFolder,
  makeFolder,
  readBytes,
  readText,
  removeIfPresent,
  statOf,
  writeAtomic,
} from "../../system/files.ts";
import { note } from "../../system/terminal.ts";

/** The stem of the summary's file, which no tag may take. */
export const SUMMARY = "median_values";
/** Begins the names of the profile logs of running benches. */
export const PROFILE_PREFIX = ".profile-";

/** Whether a file differs from what the journal gives only as a killed run leaves it. */
function onlyLags(name: string, found: string, text = ""): boolean {
  const known = new Set(splitLines(text));
  return name === `${SUMMARY}.effdat` || splitLines(found).every((line) => known.has(line));
}

/** Keeps the `.effdat` files of a folder in step with its journal. */
export class EffdatFiles implements DerivedFiles {
  readonly #folder: string;
  readonly #planned: Readonly<Record<string, Meta>>;
  /** Those of earlier runs that stay, then this run's. */
  #measurements = new Map<string, Measurement>();

  constructor(folder: string, planned: Readonly<Record<string, Meta>>) {
    this.#folder = folder;
    this.#planned = planned;
  }

  /** What the files of `tags` and the summary should hold, by name. */
  #render(tags: readonly string[], metas: Readonly<Record<string, Meta>>): [name: string, text: string | undefined][] {
    const all = [...this.#measurements.values()];
    const byTag = groupBy(all, ({ group }) => group);
    return [
      ...tags.map((
        tag,
      ): [string, string | undefined] => [`${tag}.effdat`, formatEffdat(metas[tag]!, byTag.get(tag) ?? [])]),
      [`${SUMMARY}.effdat`, formatMedianValues(all)],
    ];
  }

  #write(tags: readonly string[]): void {
    for (const [name, text] of this.#render(tags, this.#planned)) {
      if (text === undefined) removeIfPresent(join(this.#folder, name));
      else writeAtomic(join(this.#folder, name), text, { durable: false });
    }
  }

  #keep(measurements: readonly Measurement[]): void {
    for (const measurement of measurements) {
      const { run, round, side, case: id } = measurement;
      this.#measurements.set(`${run} ${round}\n${side}\n${id}`, measurement);
    }
  }

  begin({ earlier, resumed, replaced, asideFolder }: Start): void {
    for (const name of listFolder(this.#folder)) {
      if (name.startsWith(PROFILE_PREFIX)) removeIfPresent(join(this.#folder, name));
    }
    const tags = Object.keys(this.#planned);
    const metas = Object.assign({}, this.#planned, ...earlier.runs.map(({ extra }) => isRecord(extra) ? extra : {}));
    this.#keep(earlier.measurements);
    // A file that the journal does not explain, such as one of the original's, may be the only copy of its rows.
    for (const [name, text] of this.#render(tags, metas)) {
      const path = join(this.#folder, name);
      const aside = join(asideFolder, name);
      if (!statOf(path) || readText(path) === text || (resumed && onlyLags(name, readText(path), text))) continue;
      makeFolder(asideFolder);
      writeAtomic(aside, statOf(aside) ? readText(aside) + readText(path) : readBytes(path));
      note(`${path} is replaced, and set aside in ${asideFolder}.`);
    }
    this.#measurements = new Map([...this.#measurements].filter(([, measurement]) => !replaced.has(measurement.case)));
    this.#write(tags);
  }

  update(added: readonly Measurement[]): void {
    this.#keep(added);
    if (added.length > 0) this.#write([...new Set(added.map(({ group }) => group!))]);
  }
}
