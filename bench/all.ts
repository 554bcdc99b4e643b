// Runs the benchmarks, one after another. One that lacks a path that it needs is left out, and says so.
import { fileURLToPath } from "node:url";
import { type Arguments, defineCommand } from "../lib/cli/command.ts";
import { main } from "../lib/cli/main.ts";
import { UserError } from "../lib/core/errors.ts";
import { requireProgram } from "../lib/system/programs.ts";
import { print } from "../lib/system/terminal.ts";

function beside(name: string): string {
  return fileURLToPath(new URL(`${name}.ts`, import.meta.url));
}

const PATH = { type: "text", metavar: "PATH" } as const;
const INPUTS = {
  python: { ...PATH, flags: ["--python"], default: "python3", help: "with scipy, pandas, sympy and plotly" },
  rocfftPerf: { ...PATH, flags: ["--rocfft-perf"], help: "the original, in rocFFT's scripts/perf" },
  makeRuns: {
    ...PATH,
    flags: ["--make-runs"],
    default: beside("synthetic_runs"),
    help: "another generator of run directories, in TypeScript or Python",
  },
  patcher: { ...PATH, flags: ["--patch-dispatcher"], help: "the original patch_dispatcher.py" },
  onGpu: { ...PATH, flags: ["--on-gpu"], help: "this checkout or its portable scripts, to time on an NVIDIA GPU" },
  kernelBench: { ...PATH, flags: ["--kernelbench"], help: "a checkout of KernelBench" },
  program: {
    ...PATH,
    flags: ["--program"],
    help: "a PyTorch script that the argument `edited` makes 4% slower on the GPU",
  },
  lists: { ...PATH, flags: ["--conv-lists"], help: "a folder of MIOpenDriver command lists" },
} as const satisfies Arguments;

const BENCHMARKS: Readonly<Record<string, readonly (keyof typeof INPUTS)[]>> = {
  error_rates: [],
  stopping: [],
  gate: [],
  racing: [],
  sweep_builds: [],
  bisect: [],
  trend_errors: [],
  trend_speed: [],
  startup: [],
  fft_bench: [],
  conv_log: [],
  slurm: [],
  wall_time: [],
  journal: [],
  many_cases: [],
  why: [],
  large_trace: [],
  fft_lists: [],
  fft_gpu: ["onGpu"],
  duel_gpu: ["onGpu"],
  duel_kernelbench: ["onGpu", "kernelBench"],
  profile_gpu: ["onGpu", "program"],
  duel_forks: ["python"],
  conv_processes: ["lists"],
  patch_dispatcher: ["patcher"],
  runner: ["python", "rocfftPerf"],
  suites: ["python", "rocfftPerf"],
  rocfft_perf_parity: ["python", "rocfftPerf"],
  reports: ["python", "rocfftPerf", "makeRuns"],
  rocfft_perf: ["python", "rocfftPerf", "makeRuns"],
};

await main(
  "bench",
  defineCommand({
    description: "Reruns the benchmarks of docs/benchmarks.md. Exits 1 if a target is missed.",
    examples: ["deno task bench startup fft_bench", "deno task bench --rocfft-perf rocFFT/scripts/perf/rocfft-perf"],
    arguments: {
      names: { flags: ["NAME"], type: "text", many: "list", help: Object.keys(BENCHMARKS).join(", ") },
      ...INPUTS,
    },
    async run({ names, ...given }) {
      const unknown = names.find((name) => !(name in BENCHMARKS));
      if (unknown) throw new UserError(`There is no benchmark ${unknown}. See --help.`);
      const paths = { ...given, python: requireProgram(given.python, "Python") };
      let status = 0;
      for (const name of names.length > 0 ? names : Object.keys(BENCHMARKS)) {
        const needs = BENCHMARKS[name]!;
        const absent = needs.filter((input) => paths[input] === undefined);
        const flags = absent.map((input) => INPUTS[input].flags[0]).join(" and ");
        print(absent.length > 0 ? `\n== ${name}: left out, needs ${flags}` : `\n== ${name}`);
        if (absent.length > 0) continue;
        const args = [
          "run",
          "-A",
          beside(name),
          ...needs.map((input) => paths[input]!),
        ];
        if (!(await new Deno.Command(Deno.execPath(), { args }).spawn().status).success) status = 1;
      }
      return status;
    },
  }),
);
