import { distinct } from "../../../core/collections.ts";
import { standingResults } from "../../../results/journal/standing.ts";
import { note, warn } from "../../../system/terminal.ts";
import type { Problem } from "../../problem.ts";
import { listTestedTokens } from "../timing/accutest.ts";
import { arrangeBenches, type BenchSettings } from "../timing/benches.ts";
import { arrangeDevices, type DeviceSettings } from "../timing/devices.ts";
import { timeProblems, type TimingSettings } from "../timing/timing.ts";
import { statusOfTiming } from "../timing/transcript.ts";

export interface RunCommandSettings {
  benches: BenchSettings;
  devices: DeviceSettings;
  timing: TimingSettings;
  /** A program that lists its accuracy tests. */
  accutest?: string;
}

/** What `run` does unless it only lists. Gives the exit status. */
export async function runBenches(problems: readonly Problem[], settings: RunCommandSettings): Promise<number> {
  const { timing, accutest } = settings;
  const benches = arrangeBenches(settings.benches);
  const devices = arrangeDevices(problems, settings.devices, timing.run.where);
  if (settings.benches.sequence !== undefined && settings.benches.libraries.length < 2) {
    note("--sequence is not needed: it orders the trials of two or more --lib.");
  }
  const tested = accutest === undefined ? undefined : await listTestedTokens(accutest, timing.run.timeoutMs);
  const processes = await timeProblems({ problems, benches, devices, tested }, timing);
  for (const warning of distinct(processes.flatMap(({ warnings = [] }) => warnings))) warn(warning);
  return statusOfTiming(standingResults(processes));
}
