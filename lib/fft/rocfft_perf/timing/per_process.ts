// How many problems go to one process. A run decides that for itself, so a resumed run takes it from its journal.
import { basename, join } from "node:path";
import { UserError } from "../../../core/errors.ts";
import { gpusOf } from "../../../experiment/measure.ts";
import type { RunSettings, Where } from "../../../experiment/run_settings.ts";
import { parseProcessLines } from "../../../results/journal/journal.ts";
import type { JournalRun } from "../../../results/journal/lines.ts";
import { storedIdentity } from "../../../run/identity.ts";
import { journalPath } from "../../../run/output.ts";
import { statOf } from "../../../system/files.ts";
import { readJournalLines } from "../../../system/lines.ts";
import type { Bench } from "./benches.ts";
import type { Devices } from "./devices.ts";
import { usualListLength } from "./work.ts";

/** It goes by the name, since a bench that we do not know must never be started just to see what it can do. */
function isFftBench({ argv }: Bench): boolean {
  return argv.some((word) => ["fft_bench", "fft_bench.ts"].includes(basename(word)));
}

function* runLinesOf(journal: string): Generator<string> {
  for (const line of readJournalLines(journal)) if (line.includes('"type":"run"')) yield line;
}

/** The last run in the benches' outputs. Reading the journals in full, and telling of any damage, is the runner's job. */
function findLastRun(benches: readonly Bench[]): JournalRun | undefined {
  const folder = benches[0]?.outputs[0]?.folder ?? ".";
  const path = journalPath({ prefix: join(folder, "/") });
  if (!statOf(path)) return undefined;
  try {
    return parseProcessLines(runLinesOf(path), path).runs.at(-1);
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

async function countWorkers(where: Where): Promise<number> {
  return where.kind === "slurm" ? where.shards : Math.max(1, (await gpusOf(where)).length);
}

/** `perProcess` is what the user asked for. Without it, fft_bench gets many problems, and any other bench one. */
export async function choosePerProcess(
  { cases, benches, launcher }: { cases: number; benches: readonly Bench[]; launcher: Devices["launcher"] },
  { run, perProcess }: { run: RunSettings; perProcess?: number },
): Promise<number> {
  if (launcher && perProcess !== undefined && perProcess > 1) {
    throw new UserError("MPI ranks time one problem in each process. Leave out --per-process.");
  }
  if (perProcess !== undefined) return perProcess;
  const resumed = run.action === "start" ? undefined : findLastRun(benches);
  if (resumed) return Number(storedIdentity(resumed)?.settings.perProcess) || 1;
  if (launcher || !benches.every(isFftBench)) return 1;
  return usualListLength(cases, await countWorkers(run.where));
}
