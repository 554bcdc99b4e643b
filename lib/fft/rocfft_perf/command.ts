import type { Arguments, CommandGroup } from "../../cli/command.ts";

/** The flags that stand before the command. Each command gets their values as `LogSettings`. */
const GLOBAL_ARGUMENTS = {
  verbose: { flags: ["-v", "--verbose"], type: "switch", help: "show each bench command, and name the changed tokens" },
  logfile: {
    flags: ["--logfile"],
    type: "text",
    default: "rocfft-perf.log",
    metavar: "FILE",
    help: "where each bench command and its output are appended",
  },
} as const satisfies Arguments;

export const rocfftPerf: CommandGroup = {
  description: "Times FFT problems with rocfft-bench or a program like it, and says whether a change made them slower.",
  examples: [
    "rocfft_perf run --rounds 10 -w old/rocfft-bench -o old -w new/rocfft-bench -o new",
    "rocfft_perf test old new",
    "rocfft_perf run --help",
  ],
  arguments: GLOBAL_ARGUMENTS,
  commands: {
    run: { summary: "time problems into run directories", load: async () => (await import("./run.ts")).run },
    suites: { summary: "list the built-in suites", load: async () => (await import("./info.ts")).suites },
    post: {
      summary: "write medians, intervals and speedups",
      load: async () => (await import("./analysis/commands.ts")).post,
    },
    test: {
      summary: "count the faster and slower cases of two runs",
      load: async () => (await import("./analysis/commands.ts")).test,
    },
    html: { summary: "write DOC/figs.html", load: async () => (await import("./analysis/commands.ts")).html },
    pdf: { summary: "write DOC/figs.pdf", load: async () => (await import("./analysis/commands.ts")).pdf },
    docx: { summary: "write DOC/figs.docx", load: async () => (await import("./analysis/commands.ts")).docx },
    autoperf: {
      summary: "build, time and compare two git commits",
      load: async () => (await import("./autoperf/command.ts")).autoperf,
    },
    bweff: {
      summary: "rank kernels by bandwidth efficiency",
      load: async () => (await import("./bweff/command.ts")).bweff,
    },
    specs: { summary: "describe this machine", load: async () => (await import("./info.ts")).specs },
    overview: { summary: "explain the workflow", load: async () => (await import("./info.ts")).overview },
  },
};
