// `--check`: a test of each side, run once before anything is timed.
import { dirname, join } from "node:path";
import { groupBy } from "../core/collections.ts";
import { keepResults, resultsOf } from "../core/process_record.ts";
import { type Combination, nameOf } from "../core/sweep/parameters.ts";
import { placeholdersIn } from "../core/sweep/placeholders.ts";
import { listSome, printable } from "../core/text.ts";
import { standingRecords } from "../results/journal/standing.ts";
import type { CommandJob } from "../run/command/job.ts";
import { commandProtocol } from "../run/command/protocol.ts";
import { measure, type Measured, type PlanDraft } from "./measure.ts";
import type { RunSettings } from "./run_settings.ts";

/** What to test. Each job's figures are its wall time. */
export interface SideChecks extends Pick<PlanDraft<CommandJob>, "tool" | "work" | "settings"> {
  sides: readonly string[];
  /** That of the checks' journal and logs. */
  prefix: string;
}

export interface CheckFailure {
  cause: "test";
  detail: string;
  log?: string;
}

/** The cases that differ in a name that the words hold, each with only those names. */
export function casesFor(words: readonly string[], cases: readonly Combination[]): Combination[] {
  const held = new Set(words.flatMap(placeholdersIn));
  const narrowed = cases.map((values) => Object.fromEntries(Object.entries(values).filter(([name]) => held.has(name))));
  return [...groupBy(narrowed, nameOf).values()].map(([first]) => first);
}

/** The id of the check for some values of `--case`. */
export function nameOfCheck(values: Combination): string {
  return `check ${nameOf(values)}`.trim();
}

/** Runs the checks where the benchmark would run, and waits for them. Gives the failures by the sides' names. */
export async function checkSides(
  { sides, prefix, ...draft }: SideChecks,
  run: RunSettings,
  say: (line: string) => void,
): Promise<{ failures: Map<string, CheckFailure>; measured: Measured }> {
  say(printable(`Checking ${listSome(sides, 6)}...`));
  const where = run.where.kind === "slurm" ? { ...run.where, detach: false } : run.where;
  const once: RunSettings = { ...run, isRepeat: undefined, where, rounds: { kind: "fixed", count: 1 } };
  const measured = await measure(draft, once, { protocol: commandProtocol, outputs: [{ prefix, sides }] });
  const records = standingRecords(measured.processes);
  const failures = new Map<string, CheckFailure>();
  for (const side of sides) {
    const own = keepResults(records, (result) => result.side === side);
    const [failed] = keepResults(own, ({ status }) => status !== "ok");
    if (!failed && resultsOf(own).length >= draft.work.length) continue;
    const log = failed?.log && join(dirname(prefix), failed.log);
    failures.set(side, { cause: "test", detail: failed?.results[0]?.detail ?? "it gave no result", log });
  }
  return { failures, measured };
}
