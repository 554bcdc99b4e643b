import { defineCommand, inGroup, type Values } from "../../cli/command.ts";
import { compareOptionsOf, JUDGE_ARGUMENTS } from "../../cli/flags/judging.ts";
import { RUN_ARGUMENTS, runSettingsOf } from "../../cli/flags/running.ts";
import { distinct } from "../../core/collections.ts";
import { UserError } from "../../core/errors.ts";
import { joinLines } from "../../core/text.ts";
import { standingResults } from "../../results/journal/standing.ts";
import { note, printText, stdoutClosed, warn } from "../../system/terminal.ts";
import type { Spread } from "../bricks.ts";
import { formatProblemJson, formatProblemRecord } from "../listing.ts";
import type { Problem } from "../problem.ts";
import { type LogSettings, PER_PROCESS_ARGUMENT, SPECS_ARGUMENT, SPREAD_ARGUMENTS, TRIALS_ARGUMENT } from "./flags.ts";
import { SELECTION_ARGUMENTS, selectProblems } from "./suites/select.ts";
import { listTestedTokens } from "./timing/accutest.ts";
import { arrangeBenches } from "./timing/benches.ts";
import { arrangeDevices } from "./timing/devices.ts";
import { timeProblems, type TimingSettings } from "./timing/timing.ts";
import { statusOfTiming } from "./timing/transcript.ts";

const LINES_AT_ONCE = 64;

/** Prints problems as they come, and stops once nobody reads them. */
function listProblems(problems: Iterable<Problem>, { json }: { json: boolean }): void {
  const format = json ? formatProblemJson : formatProblemRecord;
  const lines: string[] = [];
  for (const problem of problems) {
    lines.push(format(problem));
    if (lines.length < LINES_AT_ONCE) continue;
    printText(joinLines(lines.splice(0)));
    if (stdoutClosed()) return;
  }
  printText(joinLines(lines));
}

const EACH = { type: "text", many: "repeat" } as const;

const ARGUMENTS = inGroup("the bench", {
  benches: {
    ...EACH,
    flags: ["-w", "--bench"],
    metavar: "BENCH",
    help: "a program, a .ts script or a command with arguments; one for each side",
  },
  libraries: { ...EACH, flags: ["-i", "--lib"], metavar: "LIB", help: "a library for the bench to load, as a side" },
  outs: { ...EACH, flags: ["-o", "--out"], metavar: "DIR", help: "the directory of each side [out0, out1, ...]" },
  list: { flags: ["-l", "--list"], type: "switch", help: "print the problems and run none" },
  json: { flags: ["--json"], type: "switch", help: "with --list, print a JSON object a line" },
  trials: { ...TRIALS_ARGUMENT, default: 20, help: "timed launches of a problem in each process" },
  perProcess: PER_PROCESS_ARGUMENT,
  device: { flags: ["-g", "--device"], type: "integer", min: 0, metavar: "N", help: "the GPU to use [0]" },
  sequence: {
    flags: ["--sequence"],
    type: "integer",
    choices: [0, 1, 2],
    help: "several libraries' trials: 0 shuffled, 1 alternating, 2 in turn [0]",
  },
  hipskip: { flags: ["--hipskip"], type: "toggle", help: "skip a problem on a HIP error, rather than fail it [on]" },
  accutest: {
    flags: ["-t", "--accutest"],
    type: "text",
    metavar: "PROGRAM",
    help: "rocfft-test: warn of problems that none of its accuracy tests covers",
  },
  specsType: SPECS_ARGUMENT,
  ...SELECTION_ARGUMENTS,
  ...SPREAD_ARGUMENTS,
  ...RUN_ARGUMENTS,
  significance: { ...JUDGE_ARGUMENTS.significance, help: "with --rounds auto, the chance of a false verdict [0.05]" },
  threshold: { ...JUDGE_ARGUMENTS.threshold, help: "with --rounds auto, the margin of `same`, such as 5% [2%]" },
});

function spreadOf({ ranks, ngpus, ingrid, outgrid }: Values<typeof SPREAD_ARGUMENTS>): Spread {
  const given = (grid: readonly number[]): readonly number[] | undefined => grid.length > 0 ? grid : undefined;
  return { ranks, gpus: ngpus, ingrid: given(ingrid), outgrid: given(outgrid) };
}

function timingOf(flags: Values<typeof ARGUMENTS>, log: LogSettings): TimingSettings {
  const { trials: ntrial, sequence = 0, hipskip = true, perProcess, specsType: specs } = flags;
  const trials = { ntrial, sequence, hipskip };
  return { run: runSettingsOf(flags), trials, perProcess, specs, compare: compareOptionsOf(flags), log };
}

/** What `run` does unless it only lists. Gives the exit status. */
async function runBenches(problems: Problem[], flags: Values<typeof ARGUMENTS>, log: LogSettings): Promise<number> {
  const { benches: commands, libraries, outs, sequence, device, mpExec, accutest } = flags;
  const timing = timingOf(flags, log);
  const benches = arrangeBenches({ commands, libraries, outs, sequence });
  const devices = arrangeDevices(problems, { spread: spreadOf(flags), device, mpExec }, timing.run.where);
  if (sequence !== undefined && libraries.length < 2) {
    note("--sequence is not needed: it orders the trials of two or more --lib.");
  }
  const tested = accutest === undefined ? undefined : await listTestedTokens(accutest, timing.run.timeoutMs);
  const processes = await timeProblems({ problems, benches, devices, tested }, timing);
  for (const warning of distinct(processes.flatMap(({ warnings = [] }) => warnings))) warn(warning);
  return statusOfTiming(standingResults(processes));
}

export const run = defineCommand({
  description: "Times FFT problems into a directory of .dat files for each side.\n" +
    "Exit status: 0 all done; 1 some processes failed; 2 bad usage, or the run could not go on.",
  examples: [
    "rocfft_perf run -w rocfft-bench -o out -X 4096 -C -f single",
    "rocfft_perf run -S qa -S mine.yaml:small --list",
    "rocfft_perf run -S strongScaling --ngpus 8 -w rocfft-bench -o out",
    "rocfft_perf run --rounds 10 -w old/rocfft-bench -o old -w new/rocfft-bench -o new",
    'rocfft_perf run --rounds auto -S qa -w "fft_bench --lib old/libcufft.so" -w "fft_bench --lib new/libcufft.so"',
    "rocfft_perf run --rounds 10 -w dyna-rocfft-bench -i old/librocfft.so -i new/librocfft.so",
  ],
  arguments: ARGUMENTS,
  usual: ["benches", "libraries", "outs", "suites", "list", "rounds", "trials", "resume"],
  async run(flags, log: LogSettings) {
    if (flags.json && !flags.list) throw new UserError("--json says how --list prints. Add --list, or leave it out.");
    if (flags.rounds !== "auto" && (flags.significance ?? flags.threshold) !== undefined) {
      throw new UserError("--significance and --threshold need --rounds auto. Otherwise give them to `test`.");
    }
    const problems = await selectProblems(flags);
    if (!flags.list) return await runBenches([...problems], flags, log);
    listProblems(problems, flags);
    return 0;
  },
});
