import { inputError } from "../../core/errors.ts";
import { isText } from "../../core/json.ts";
import type { ProcessRecord } from "../../core/process_record.ts";
import type { ResultSet } from "../../core/result_set.ts";
import type { Subject } from "../subject.ts";
import { CaseGatherer, type JournalCase } from "./cases.ts";
import type { ProcessJournal } from "./journal.ts";
import type { JournalRun } from "./lines.ts";
import { JournalReader } from "./reader.ts";
import { incompleteness, resumeCommandOf, RunRemarks } from "./remarks.ts";

interface GatheredRun {
  cases: CaseGatherer;
  remarks: RunRemarks;
}

/** Makes the sets of a journal from its processes, which it does not keep. All sets of our own runs are made here. */
class SetMaker {
  readonly #file: string;
  readonly #byRun = new Map<string, GatheredRun>();

  constructor(file: string) {
    this.#file = file;
  }

  #of(run: string): GatheredRun {
    let gathered = this.#byRun.get(run);
    if (!gathered) {
      const folder = this.#file.includes("/") ? this.#file.slice(0, this.#file.lastIndexOf("/")) : ".";
      gathered = { cases: new CaseGatherer(folder), remarks: new RunRemarks() };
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

  /** One set for each side of the last run. */
  sets(runs: readonly JournalRun[], subjects: readonly Subject[]): ResultSet[] {
    const source = this.#file;
    const last = runs.at(-1);
    if (!last) throw inputError({ file: source }, "the journal holds no run", "Run the benchmark again");
    const { sides, unit, higherIsBetter, startedAt, rounds, specs, extra } = last;
    const subject = subjects.find(({ tool }) => tool === last.tool);
    const kind = subject?.name ?? "other";
    const shown = subject?.keepsEarlierRuns ? runs : [last];
    const { cases: gatherer, remarks } = this.#of(last.id);
    const ofWorkLeft = incompleteness(last, gatherer.count(), source);
    const isCutShort = ofWorkLeft.length > 0;
    const warnings = [...ofWorkLeft, ...remarks.warnings()];
    const rule = rounds?.kind === "auto" ? rounds.stopping : undefined;
    const resumeCommand = resumeCommandOf(last, { clockMs: remarks.clockMs, isCutShort });
    const doubts = { isCutShort: isCutShort || undefined, isDisturbed: remarks.isDisturbed() || undefined };
    const common = { source, kind, unit, higherIsBetter, specs, startedAt, rule, resumeCommand, warnings, extra };

    const { commands, caseRules } = last.inputs ?? {};
    const benchmarks = Array.isArray(commands) ? commands.filter(isText) : undefined;
    const origin = { command: last.command, benchmarks, caseRules };
    return sides.map((side) => {
      // A directory's only side may have had another name in an earlier run.
      const cases = this.#casesOf(shown, sides.length === 1 ? undefined : side);
      const label = sides.length > 1 ? side : source;
      const unfinished = gatherer.count([side]).unfinished || undefined;
      const commit = last.commits?.[side];
      const set = { ...common, ...origin, ...doubts, label, side, cases, unfinished, notes: remarks.notes(), commit };
      return subject?.complete?.(set) ?? set;
    });
  }
}

export function setsOfJournal(
  { runs, processes }: ProcessJournal,
  file: string,
  subjects: readonly Subject[] = [],
): ResultSet[] {
  const maker = new SetMaker(file);
  for (const record of processes) maker.add(record);
  return maker.sets(runs, subjects);
}

/** As {@link setsOfJournal}, for a stored journal of any size. */
export function setsOfJournalLines(
  lines: Iterable<string>,
  file: string,
  subjects: readonly Subject[] = [],
): ResultSet[] {
  const reader = new JournalReader(file, subjects);
  const maker = new SetMaker(file);
  for (const line of lines) {
    const record = reader.read(line);
    if (record) maker.add(record);
  }
  const sets = maker.sets(reader.runs, subjects);
  const rounds = reader.runs.at(-1)?.rounds;
  if (rounds?.kind !== "auto" || rounds.goal !== "winner") return sets;
  const warning = `${file} is from a sweep, which stops a side before it has a verdict against the first. ` +
    "Its winners are in the sweep's own reports, such as that of --winners.";
  return sets.map((set) => ({ ...set, warnings: [...set.warnings ?? [], warning] }));
}
