import { join } from "node:path";
import { shown } from "../../build/paths.ts";
import type { Command } from "../../core/command_text.ts";
import { keepResults, resultsOf } from "../../core/process_record.ts";
import { type Combination, nameOf } from "../../core/sweep/parameters.ts";
import { listSome, printable } from "../../core/text.ts";
import { measure } from "../../experiment/measure.ts";
import type { RunSettings } from "../../experiment/run_settings.ts";
import { standingRecords } from "../../results/journal/standing.ts";
import { commandProtocol } from "../../run/command/protocol.ts";
import { type BuiltSide, isReady, type SideFailure } from "../sides.ts";
import { casesFor, jobOf, TOOL } from "./plan.ts";

export interface CheckSettings {
  command: Command;
  /** The values of `--case`. */
  cases: readonly Combination[];
  /** Those of the benchmark, since the check runs where that would. */
  run: RunSettings;
}

/** Runs the check once for each side. Gives the failures by the sides' names. */
export async function runChecks(
  root: string,
  all: readonly BuiltSide[],
  { command, cases, run }: CheckSettings,
  say: (line: string) => void,
): Promise<Map<string, SideFailure>> {
  const failures = new Map<string, SideFailure>();
  const ready = all.filter(isReady);
  const [first] = ready;
  if (!first) return failures;
  const sides = ready.map(({ name }) => name);
  say(printable(`Checking ${listSome(sides, 6)}...`));

  const work = casesFor(command, cases).map((values) => {
    const jobs = ready.map((side) => jobOf(root, side, { command, values, figures: { kind: "wall" } }));
    return { id: `check ${nameOf(values)}`.trim(), jobs };
  });
  const folder = shown(first.run.folder);
  const where = run.where.kind === "slurm" ? { ...run.where, detach: false } : run.where;
  const once: RunSettings = { ...run, action: "start", where, rounds: { kind: "fixed", count: 1 } };
  const measured = await measure({ tool: TOOL, work, settings: {} }, once, {
    protocol: commandProtocol,
    outputs: [{ prefix: join(folder, "check."), sides }],
  });

  const records = standingRecords(measured.processes);
  for (const side of sides) {
    const own = keepResults(records, (result) => result.side === side);
    const [failed] = keepResults(own, ({ status }) => status !== "ok");
    if (!failed && resultsOf(own).length >= work.length) continue;
    const log = failed?.log && join(folder, failed.log);
    failures.set(side, { cause: "test", detail: failed?.results[0]?.detail ?? "it gave no result", log });
  }
  return failures;
}
