import type { Problem } from "../../fft/problem.ts";
import { note } from "../../system/terminal.ts";
import { listTestedTokens } from "./accutest.ts";
import { arrangeDevices } from "./devices.ts";
import type { GlobalOptions } from "../../workloads/fft/options.ts";
import type { RunCommandFlags } from "./run.ts";
import { arrangeBenches } from "./sides.ts";
import { timeProblems } from "./timing.ts";
import { statusOf } from "./transcript.ts";

/** What `run` does unless it only lists. Gives the exit status. */
export async function runBenches(
  problems: readonly Problem[],
  flags: RunCommandFlags & GlobalOptions,
): Promise<number> {
  const { device = 0, hipskip = true, sequence = 0, accutest } = flags;
  const benches = arrangeBenches(flags);
  const devices = arrangeDevices(problems, flags);
  if (flags.sequence !== undefined && flags.libraries.length < 2) {
    note("--sequence is not needed: it orders the trials of two or more --lib.");
  }
  const tested = accutest === undefined ? undefined : await listTestedTokens(accutest, flags.timeout);
  const options = { ...flags, ...devices, benches, device, hipskip, sequence, tested };
  return statusOf((await timeProblems(problems, options)).measurements());
}
