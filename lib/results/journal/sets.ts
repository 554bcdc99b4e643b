import { inputError } from "../../core/errors.ts";
import { isRecord, isText, type Json } from "../../core/json.ts";
import type { ProcessRecord } from "../../core/process_record.ts";
import type { ResultSet } from "../../core/result_set.ts";
import { describeToken } from "../../fft/token.ts";
import { CaseGatherer, type JournalCase } from "./cases.ts";
import type { ProcessJournal } from "./journal.ts";
import type { JournalRun } from "./lines.ts";
import { JournalReader } from "./reader.ts";
import { incompleteness, Remarks, resumeCommandOf } from "./remarks.ts";

const KINDS: Readonly<Record<string, ResultSet["kind"]>> = { rocfft_perf: "fft", batch_exec: "conv" };

/** What the header of a run of convolutions says of each case, in the list's order. */
export interface CaseFacts {
  id: string;
  label: string;
  calls: number;
}

export function formatCaseFacts(cases: readonly CaseFacts[]): Json {
  return { cases: cases.map(({ id, label, calls }) => [id, label, calls]) };
}

/** The journal's reader has checked their form. */
function readCaseFacts(extra: unknown): CaseFacts[] {
  const entries = (isRecord(extra) ? extra.cases ?? [] : []) as [string, string, number][];
  return entries.map(([id, label, calls]) => ({ id, label, calls }));
}

function readBisectFlags(extra: unknown): string[] | undefined {
  const flags = isRecord(extra) ? extra.bisect : undefined;
  return Array.isArray(flags) && flags.every(isText) ? flags : undefined;
}

/** Puts the cases in the list's order, with their labels and calls. */
function withFacts(cases: readonly JournalCase[], facts: readonly CaseFacts[]): JournalCase[] {
  const byId = new Map(cases.map((item) => [item.id, item]));
  const listed = facts.flatMap(({ id, label, calls }) => {
    const item = byId.get(id);
    byId.delete(id);
    return item ? { ...item, label, calls } : [];
  });
  return [...listed, ...byId.values()];
}

interface Gathered {
  cases: CaseGatherer;
  remarks: Remarks;
}

export interface SetOptions {
  /** `false` saves describing each FFT token, for output that shows the tokens. */
  labels?: boolean;
}

/** Makes the sets of a journal from its processes, which it does not keep. All sets of our own runs are made here. */
export class SetMaker {
  readonly #file: string;
  readonly #byRun = new Map<string, Gathered>();

  constructor(file: string) {
    this.#file = file;
  }

  #of(run: string): Gathered {
    let gathered = this.#byRun.get(run);
    if (!gathered) {
      const folder = this.#file.includes("/") ? this.#file.slice(0, this.#file.lastIndexOf("/")) : ".";
      gathered = { cases: new CaseGatherer(folder), remarks: new Remarks() };
      this.#byRun.set(run, gathered);
    }
    return gathered;
  }

  add(record: ProcessRecord): void {
    const { cases, remarks } = this.#of(record.run);
    cases.add(record);
    remarks.add(record);
  }

  /** The cases of one side. Where several runs have one, the latest counts: runs are never pooled. */
  #casesOf(runs: readonly JournalRun[], side: string | undefined): JournalCase[] {
    const byId = new Map<string, JournalCase>();
    for (const run of runs) {
      const { cases } = this.#of(run.id);
      const shared = run.rounds?.kind === "auto" ? run.rounds.comparisons : undefined;
      for (const item of (side === undefined ? cases.sides : [side]).flatMap((name) => cases.cases(name))) {
        item.comparisons ??= shared;
        byId.set(item.id, item);
      }
    }
    return [...byId.values()];
  }

  /** One set for each side of the last run. In an FFT run directory, earlier runs add their other cases. */
  sets(runs: readonly JournalRun[], { labels = true }: SetOptions = {}): ResultSet[] {
    const source = this.#file;
    const last = runs.at(-1);
    if (!last) throw inputError({ file: source }, "the journal holds no run", "Run the benchmark again");
    const { sides, unit, higherIsBetter, startedAt, rounds, specs } = last;
    const kind = Object.hasOwn(KINDS, last.tool) ? KINDS[last.tool] ?? "other" : "other";
    // Other tools rebuild their sides between runs, so that their earlier results are of other code.
    const shown = kind === "fft" ? runs : [last];
    const { cases: gatherer, remarks } = this.#of(last.id);
    const warnings = [...incompleteness(last, gatherer.count(), source), ...remarks.warnings()];
    const rule = rounds?.kind === "auto" ? rounds.stopping : undefined;
    const resumeCommand = resumeCommandOf(last, remarks.clockMs);
    const common = { source, kind, unit, higherIsBetter, specs, startedAt, rule, resumeCommand, warnings };

    return sides.map((side) => {
      // A directory's only side may have had another name in an earlier run.
      let cases = this.#casesOf(shown, sides.length === 1 ? undefined : side);
      if (kind === "conv") cases = withFacts(cases, readCaseFacts(last.extra));
      if (kind === "fft" && labels) {
        for (const item of cases) item.label = describeToken(item.name);
      }
      const label = sides.length > 1 ? side : source;
      const bisectFlags = side === sides.at(-1) ? readBisectFlags(last.extra) : undefined;
      const unfinished = gatherer.count([side]).unfinished || undefined;
      const commit = last.commits?.[side];
      return { ...common, label, cases, unfinished, notes: remarks.notes(), commit, bisectFlags };
    });
  }
}

export function setsOfJournal({ runs, processes }: ProcessJournal, file: string, options?: SetOptions): ResultSet[] {
  const maker = new SetMaker(file);
  for (const record of processes) maker.add(record);
  return maker.sets(runs, options);
}

/** As {@link setsOfJournal}, for a stored journal of any size. */
export function setsOfJournalLines(lines: Iterable<string>, file: string): ResultSet[] {
  const reader = new JournalReader(file);
  const maker = new SetMaker(file);
  for (const line of lines) {
    const record = reader.read(line);
    if (record) maker.add(record);
  }
  const sets = maker.sets(reader.runs);
  const rounds = reader.runs.at(-1)?.rounds;
  if (rounds?.kind !== "auto" || rounds.goal !== "winner") return sets;
  const warning = `${file} is from a sweep, which stops a side before it has a verdict against the first. ` +
    "To see its winners, repeat the sweep's command with --resume.";
  return sets.map((set) => ({ ...set, warnings: [...set.warnings ?? [], warning] }));
}
