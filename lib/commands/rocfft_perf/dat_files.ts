import { join } from "node:path";
import { groupBy } from "../../core/collections.ts";
import type { Measurement } from "../../core/measurement.ts";
import { type Dat, type DatRow, formatDat, type Meta, parseDat } from "../../results/dat.ts";
import { catchUp, rowOf, startsWith } from "../../results/fft_run.ts";
import type { DerivedFiles, EarlierCases, Start } from "../../run/output.ts";
import { makeFolder, readText, removeIfPresent, statOf, writeAtomic } from "../../system/files.ts";
import { note } from "../../system/terminal.ts";
import { readDats } from "../../experiment/run_directory.ts";

/** One tag of a run: its `# key: value` lines, and each case's id with the token that it should get. */
export interface PlannedTag {
  meta: Meta;
  tokens: ReadonlyMap<string, string>;
}

/** The rows that these measurements did not give, such as those that the original has appended since. */
function unexplained(rows: readonly DatRow[], measurements: readonly Measurement[]): DatRow[] {
  const made = [...groupBy(measurements, (measurement) => measurement.case).values()].flatMap((all) =>
    rowOf(all) ?? []
  );
  const byToken = groupBy(made, ({ token }) => token);
  return rows.filter(({ token, timesMs }) => !byToken.get(token)?.some((row) => startsWith(row.timesMs, timesMs)));
}

/** Keeps the `.dat` files and `specs.txt` of a run directory in step with its journal. */
export class DatFiles implements DerivedFiles {
  readonly #folder: string;
  readonly #planned: ReadonlyMap<string, PlannedTag>;
  readonly #specs: string;
  #asideFolder = "";
  /** By tag: the rows that are not this run's. */
  #others = new Map<string, Dat>();
  /** By case and round. */
  readonly #measured = new Map<string, Map<number, Measurement>>();

  constructor(folder: string, planned: ReadonlyMap<string, PlannedTag>, specs: string) {
    this.#folder = folder;
    this.#planned = planned;
    this.#specs = specs;
  }

  /** Removes rows from those of other runs, and gives them. */
  #take(tag: string, tokens: ReadonlySet<string>): Dat | undefined {
    const dat = this.#others.get(tag);
    const rows = dat?.rows.filter(({ token }) => tokens.has(token)) ?? [];
    if (!dat || rows.length === 0) return undefined;
    this.#others.set(tag, { meta: dat.meta, rows: dat.rows.filter(({ token }) => !tokens.has(token)) });
    return { meta: dat.meta, rows };
  }

  #setAside(tag: string, { meta, rows }: Dat): void {
    const path = join(this.#asideFolder, `${tag}.dat`);
    const before = statOf(path) ? parseDat(readText(path), path).rows : [];
    makeFolder(this.#asideFolder);
    writeAtomic(path, formatDat({ meta, rows: [...before, ...rows] }));
  }

  /** Sets aside rows that turn out to be replaced only once the run is under way, and says so. */
  #replaceLate(tag: string, dat: Dat): void {
    this.#setAside(tag, dat);
    note(`${this.#folder}: earlier results in ${tag}.dat are replaced, and set aside in ${this.#asideFolder}.`);
  }

  #write(tag: string, own: readonly DatRow[]): void {
    const path = join(this.#folder, `${tag}.dat`);
    const others = this.#others.get(tag);
    const rows = [...others?.rows ?? [], ...own];
    // Rows that no journal holds must reach the disk before the file that had them goes.
    const durable = rows.length > own.length;
    if (rows.length === 0) removeIfPresent(path);
    else {writeAtomic(path, formatDat({ meta: { ...others?.meta, ...this.#planned.get(tag)?.meta }, rows }), {
        durable,
      });}
  }

  begin({ earlier, resumed, replaced, asideFolder }: Start): EarlierCases {
    this.#asideFolder = asideFolder;
    const onDisk = readDats(this.#folder);
    const ownRun = resumed ? earlier.runs.at(-1)?.id : undefined;
    const caughtUp = catchUp({ dats: onDisk, journal: earlier });
    this.#others = new Map(caughtUp);
    const leaving = new Map(
      [...this.#planned].map(([tag, { tokens }]) => [tag, new Set(resumed ? [] : tokens.values())]),
    );
    for (const { run, case: id, group = "", name = id, status } of earlier.measurements) {
      if (status === "ok" && (run === ownRun || replaced.has(id))) leaving.get(group)?.add(name);
    }
    const own = groupBy(earlier.measurements.filter(({ run }) => run === ownRun), ({ group }) => group);
    let replacedRows = 0;
    for (const [tag, tokens] of leaving) {
      const taken = this.#take(tag, tokens);
      if (!taken) continue;
      if (resumed) {
        const rows = unexplained(taken.rows, own.get(tag) ?? []);
        if (rows.length > 0) this.#replaceLate(tag, { meta: taken.meta, rows });
        continue;
      }
      this.#setAside(tag, taken);
      replacedRows += new Set(taken.rows.map(({ token }) => token)).size;
    }
    const specs = join(this.#folder, "specs.txt");
    const hasSpecs = statOf(specs) !== undefined;
    if (replacedRows > 0 && hasSpecs) writeAtomic(join(asideFolder, "specs.txt"), readText(specs));
    if (!resumed) { for (const [tag, dat] of this.#others) if (dat !== onDisk.get(tag)) this.#write(tag, []); }
    if (!resumed || !hasSpecs) writeAtomic(specs, this.#specs);
    const kept = [...this.#others.values()].reduce((count, { rows }) => count + rows.length, 0);
    return { replaced: Math.max(replacedRows, replaced.size), kept };
  }

  update(added: readonly Measurement[]): void {
    for (const measurement of added) {
      const rounds = this.#measured.get(measurement.case) ?? new Map<number, Measurement>();
      // As in the journal, a second try comes last.
      rounds.delete(measurement.round);
      this.#measured.set(measurement.case, rounds.set(measurement.round, measurement));
    }
    for (const [tag, fresh] of groupBy(added, ({ group }) => group!)) {
      const ids = [...this.#planned.get(tag)!.tokens.keys()];
      const own = ids.flatMap((id) => rowOf([...this.#measured.get(id)?.values() ?? []]) ?? []);
      // A bench may name a case otherwise than we foresaw. If it then fails, an old row must not pass for its result.
      const late = this.#take(tag, new Set(fresh.map(({ case: id, name = id }) => name)));
      if (late) this.#replaceLate(tag, late);
      this.#write(tag, own);
    }
  }
}
