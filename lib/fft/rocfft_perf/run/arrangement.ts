// What a run decides for itself, and a resumed run must therefore take from its journal.
import { basename, join } from "node:path";
import { UserError } from "../../../core/errors.ts";
import { RUN_DEFAULTS, type RunSettings } from "../../../experiment/run_settings.ts";
import { parseProcessLines } from "../../../results/journal/journal.ts";
import type { JournalRun } from "../../../results/journal/lines.ts";
import { journalPath } from "../../../run/output.ts";
import { statOf } from "../../../system/files.ts";
import { selectGpus } from "../../../system/gpus.ts";
import { readJournalLines } from "../../../system/lines.ts";
import { runProcess } from "../../../system/process.ts";
import type { Devices } from "./devices.ts";
import type { Bench } from "./sides.ts";
import { usualListLength } from "./work.ts";

const LIST_SETTING = "--per-process";
const TIMING_SETTING = "the way of timing";

export interface ArrangementOptions extends RunSettings, Devices {
  benches: readonly Bench[];
  /** The most problems that one process times. Default: many for fft_bench, and one for any other bench. */
  perProcess?: number;
}

export interface Arrangement {
  perProcess: number;
  /** The run began before fft_bench could hold a stream, so its further times must include the launch too. */
  keepsLaunch: boolean;
}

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

async function countWorkers({ slurm, shards = RUN_DEFAULTS.shards, gpus }: RunSettings): Promise<number> {
  if (slurm) return shards;
  return gpus === undefined ? 1 : Math.max(1, (await selectGpus(gpus)).length);
}

async function choosePerProcess(cases: number, options: ArrangementOptions, resumed?: JournalRun): Promise<number> {
  const { benches, launcher, perProcess } = options;
  if (launcher && perProcess !== undefined && perProcess > 1) {
    throw new UserError("MPI ranks time one problem in each process. Leave out --per-process.");
  }
  if (perProcess !== undefined) return perProcess;
  if (resumed) return Number(resumed.settings[LIST_SETTING]) || 1;
  if (launcher || !benches.every(isFftBench)) return 1;
  return usualListLength(cases, await countWorkers(options));
}

export async function arrangeRun(cases: number, options: ArrangementOptions): Promise<Arrangement> {
  const { benches, resume, cancel } = options;
  const resumed = resume || cancel ? findLastRun(benches) : undefined;
  // Only journals of version 1 lack the builds. Resuming rewrites such a journal, and the setting then takes over.
  const beganWithLaunch = resumed !== undefined && (!resumed.builds || resumed.settings[TIMING_SETTING] === "launch");
  return {
    perProcess: await choosePerProcess(cases, options, resumed),
    keepsLaunch: beganWithLaunch && benches.some(isFftBench),
  };
}

/** What the journal keeps of an arrangement. */
export function settingsOfArrangement(
  { perProcess, keepsLaunch }: Arrangement,
): Record<string, string | number | undefined> {
  return {
    [LIST_SETTING]: perProcess > 1 ? perProcess : undefined,
    [TIMING_SETTING]: keepsLaunch ? "launch" : undefined,
  };
}

/** A journal of version 1 is silent on the way of timing. */
export const ARRANGEMENT_IN_VERSION_1 = { [TIMING_SETTING]: undefined };

/** The bench, told to include the launch. An fft_bench of the first release has no such flag, and needs none. */
export async function includingLaunch(bench: Bench, timeoutMs: number): Promise<Bench> {
  if (!isFftBench(bench)) return bench;
  const help = await runProcess([...bench.argv, "--help"], { timeoutMs, env: bench.env });
  const lacksFlag = help.code === 0 && !help.stdout.includes("--timing");
  return lacksFlag ? bench : { ...bench, argv: [...bench.argv, "--timing", "launch"] };
}
