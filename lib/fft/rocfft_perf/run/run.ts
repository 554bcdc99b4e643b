import { distinct } from "../../../core/collections.ts";
import { standingResults } from "../../../results/journal/standing.ts";
import { note, warn } from "../../../system/terminal.ts";
import type { Problem } from "../../problem.ts";
import { listTestedTokens } from "./accutest.ts";
import { arrangeDevices, type DeviceOptions, type Devices } from "./devices.ts";
import { arrangeBenches, type BenchChoices } from "./sides.ts";
import { timeProblems, type TimingOptions } from "./timing.ts";
import { statusOfTiming } from "./transcript.ts";

type Derived = keyof Devices | "benches" | "device" | "trials" | "tested";

export interface RunBenchesOptions extends Omit<TimingOptions, Derived>, BenchChoices, DeviceOptions {
  trials: number;
  sequence?: number;
  hipskip?: boolean;
  /** A program that lists its accuracy tests. */
  accutest?: string;
}

/** What `run` does unless it only lists. Gives the exit status. */
export async function runBenches(problems: readonly Problem[], options: RunBenchesOptions): Promise<number> {
  const { device = 0, hipskip = true, sequence = 0, accutest } = options;
  const benches = arrangeBenches(options);
  const devices = arrangeDevices(problems, options);
  if (options.sequence !== undefined && options.libraries.length < 2) {
    note("--sequence is not needed: it orders the trials of two or more --lib.");
  }
  const tested = accutest === undefined ? undefined : await listTestedTokens(accutest, options.run.timeoutMs);
  const trials = { ntrial: options.trials, sequence, hipskip };
  const measured = await timeProblems(problems, { ...options, ...devices, benches, device, trials, tested });
  for (const warning of distinct(measured.processes.flatMap(({ warnings = [] }) => warnings))) warn(warning);
  return statusOfTiming(standingResults(measured.processes));
}
