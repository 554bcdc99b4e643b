// The commands that only print: `suites`, `specs` and `overview`.
import { defineCommand } from "../../cli/command.ts";
import { type Column, formatTable } from "../../core/table.ts";
import { joinLines } from "../../core/text.ts";
import { typable } from "../../system/invocation.ts";
import { describeMachine } from "../../system/specs.ts";
import { print, printText } from "../../system/terminal.ts";
import { BUILT_IN } from "../suites/built_in.ts";
import { expandRule } from "../suites/rule.ts";
import { SPECS_ARGUMENT } from "./flags.ts";

const COLUMNS: readonly Column[] = [
  { title: "suite" },
  { title: "problems", align: "right" },
  { title: "tags", align: "right" },
  { title: "purpose" },
];

/** The table that `rocfft_perf suites` prints. */
function formatBuiltInSuites(): string {
  const rows = [...BUILT_IN].map(([name, { purpose, rules }]) => {
    const tagOfEachProblem = rules().flatMap((rule) => Array.from(expandRule(rule), ({ tag }) => tag));
    const tags = new Set(tagOfEachProblem);
    return [name, String(tagOfEachProblem.length), String(tags.size), purpose];
  });
  return joinLines(formatTable(COLUMNS, rows));
}

export const suites = defineCommand({
  description: "Lists the built-in suites, with their sizes and purposes.",
  examples: ["rocfft_perf suites", "rocfft_perf run -S qa --list"],
  arguments: {},
  run() {
    printText(formatBuiltInSuites());
    return 0;
  },
});

export const specs = defineCommand({
  description: "Describes this machine and its first GPU, as `run` does in specs.txt.",
  examples: ["rocfft_perf specs", "rocfft_perf specs device"],
  arguments: {
    part: { ...SPECS_ARGUMENT, flags: ["PART"], help: "default, host or device" },
  },
  async run({ part }) {
    print(await describeMachine(0, part));
    return 0;
  },
});

const OVERVIEW = `rocfft_perf times FFT problems and says whether a change made them faster or slower.

1. Measure. \`run\` starts a bench once for each problem: rocfft-bench, wavekit's fft_bench, or any program with the
   same arguments and output. Give each side its own -w and -o, and ask for rounds:

     rocfft_perf run --rounds 10 -S qa -w old/rocfft-bench -o old -w new/rocfft-bench -o new

   Every round runs both sides of each problem next to each other. A dyna bench takes the libraries instead:

     rocfft_perf run --rounds 10 -w dyna-rocfft-bench -i old/librocfft.so -o old -i new/librocfft.so -o new

   \`suites\` lists the names for -S, and -S FILE:NAME takes a suite of your own. Without -S, lengths grow by a radix.
   --list shows the problems and runs none. --ngpus and --mp_size spread each problem over GPUs or MPI ranks. Each
   result is saved at once, so after an interruption the same command with --resume goes on where it stopped.

2. Judge. \`test old new\` counts the faster and slower cases, and exits 1 if any is slower. The \`compare\` script
   shows every case with its interval. Times from one process are not independent, so without rounds a test cannot
   tell a change from noise between processes.

3. Report. \`post doc old new\` writes medians beside each .dat file, and speedups into doc. \`html\`, \`pdf\` and
   \`docx\` take the same arguments and write a report there.

\`autoperf\` does all three for two git commits. \`bweff\` ranks kernels by bandwidth efficiency.
Each command has its own --help.`;

export const overview = defineCommand({
  description: "Explains the workflow.",
  examples: ["rocfft_perf overview"],
  arguments: {},
  run() {
    print(OVERVIEW.replace(/^( +)(rocfft_perf)/gm, (_, indent, name) => indent + typable(name)));
    return 0;
  },
});
