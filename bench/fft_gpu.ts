// The figures of "On a real GPU" in docs/method.md. It needs an NVIDIA GPU, cuFFT and nvcc, and about four minutes.
// It times a checkout, or an unpacked portable archive for a machine that is offline.
import { join } from "node:path";
import type { CaseResult } from "../lib/core/result_set.ts";
import { readRunDirectory } from "../lib/fft/rocfft_perf/run_directory.ts";
import { TIMINGS } from "../lib/fft/timing.ts";
import { mean, median, variance } from "../lib/stats/summary.ts";
import { runCommand, scriptIn, THIS_CHECKOUT, timed } from "./fft_runs.ts";
import { conclude, type Figure, requirePaths, scratchFolder } from "./support.ts";

const [current] = requirePaths("WAVEKIT");

const CUFFT = ["--backend", "cufft"];
const SUITES = join(THIS_CHECKOUT, "examples/gpu_suites.yaml");
const NOISE = ["--suite", `${SUITES}:noise`];
const SHORT_MS = 0.02;

interface Verdicts {
  /** How long the run took. */
  seconds: number;
  counts: Readonly<Record<string, number>>;
  cases: readonly { rounds?: number; speedup?: number }[];
}

/** Times fft_bench against itself, or against itself with `changes` to its flags, and gives the verdicts. */
function judge(flags: readonly string[], changes: readonly string[] = []): Verdicts {
  const folder = scratchFolder();
  const { seconds } = timed(runCommand(current, { first: CUFFT, second: [...CUFFT, ...changes] }, flags), folder);
  const { stdout } = timed([...scriptIn(current, "compare"), "first", "second", "--json", "-"], folder, 1);
  return { ...JSON.parse(stdout), seconds };
}

function againstItself(rounds: string, ...flags: string[]): Verdicts {
  return judge([...NOISE, "--rounds", rounds, ...flags]);
}

function describe({ counts }: Verdicts): string {
  return Object.entries(counts).filter(([, count]) => count > 0).map(([name, count]) => `${count} ${name}`).join(", ");
}

function ratio(name: string, top: number, bottom: number, target: Partial<Figure> = {}): Figure {
  return { name, value: top / bottom, unit: "x", detail: `${top.toFixed(1)} s / ${bottom.toFixed(1)} s`, ...target };
}

/** The time of the 20 processes that two sides and 10 rounds need, were each the CUDA program beside this file. */
function limitSeconds(): number {
  const folder = scratchFolder();
  const source = join(THIS_CHECKOUT, "bench/fft_gpu.cu");
  timed(["nvcc", "-O2", "-arch=native", source, "-lcufft", "-lcuda", "-o", "limit"], folder);
  // fft_bench starts CUDA with one queue too.
  const command = ["env", "CUDA_DEVICE_MAX_CONNECTIONS=1", "./limit"];
  return 20 * median(Array.from({ length: 9 }, () => timed(command, folder).seconds));
}

function speedFigures(): Figure[] {
  const single = 5 * againstItself("2", "--per-process", "1").seconds;
  const fixed = againstItself("10");
  const figures = [
    ratio("10 rounds: one problem a process (5 x 2 rounds) / many", single, fixed.seconds, { atLeast: 15 }),
    ratio("10 rounds: ours / a bare CUDA program", fixed.seconds, limitSeconds()),
    { name: "10 rounds: same", value: fixed.counts.same ?? 0, unit: "cases", detail: describe(fixed) },
  ];
  for (const run of [1, 2, 3]) {
    const auto = againstItself("auto");
    const rounds = auto.cases.map((item) => item.rounds ?? NaN);
    const detail = `${describe(auto)}; ${median(rounds)} rounds for the median case, ${Math.max(...rounds)} at most`;
    figures.push(
      { name: `auto, run ${run}: same`, value: auto.counts.same ?? 0, unit: "cases", atLeast: 23, detail },
      ratio(`auto, run ${run}: its time / that of one problem a process`, auto.seconds, single, { atMost: 0.2 }),
    );
  }
  return figures;
}

/** A case's time, and the standard deviation of its processes' medians as a percentage of that. */
function summarise({ observations }: CaseResult): { timeMs: number; spread: number } {
  const medians = observations.map(({ samples }) => median(samples));
  return { timeMs: median(medians), spread: 100 * Math.sqrt(variance(medians)) / mean(medians) };
}

function spreadFigure(name: string, cases: readonly { spread: number }[]): Figure {
  const spreads = cases.map(({ spread }) => spread);
  const range = `${Math.min(...spreads).toFixed(1)} to ${Math.max(...spreads).toFixed(1)}%`;
  return { name, value: median(spreads), unit: "%", detail: `${range} in ${cases.length} cases` };
}

function timingFigures(): Figure[] {
  const folder = scratchFolder();
  const sides = Object.fromEntries(TIMINGS.map((way) => [way, [...CUFFT, "--timing", way]]));
  timed(runCommand(current, sides, [...NOISE, "--rounds", "12"]), folder);
  return TIMINGS.flatMap((way) => {
    const { cases } = readRunDirectory(join(folder, way));
    if (cases.some(({ timing }) => timing !== way)) throw new Error(`a case was not timed as ${way}`);
    const summaries = cases.map(summarise);
    const smallest = summaries[cases.findIndex(({ name }) => name.includes("_len_256_single_"))];
    return [
      { name: `${way}: a 256-point transform`, value: 1000 * (smallest?.timeMs ?? NaN), unit: "µs" },
      spreadFigure(`${way}: spread under 20 µs`, summaries.filter(({ timeMs }) => timeMs < SHORT_MS)),
      spreadFigure(`${way}: spread above`, summaries.filter(({ timeMs }) => timeMs >= SHORT_MS)),
    ];
  });
}

/** Five times the launches that a held stream takes. A deadlock would keep this from ending. */
function loopFigure(way: string): Figure {
  const flags = [...CUFFT, "--plan", "looped", "--length", "256", "-b", "5000", "-N", "5", "--timing", way];
  const { stdout } = timed([...scriptIn(current, "fft_bench"), ...flags], scratchFolder());
  const times = new RegExp(`Timing: ${way}\nExecution gpu time: (.*) ms`).exec(stdout)?.[1];
  if (times === undefined) throw new Error(`no times of that way in:\n${stdout}`);
  return { name: `${way}: a loop of 5,000 launches`, value: median(times.split(" ").map(Number)), unit: "ms" };
}

/** A real difference: one launch for each transform of a batch, against one for them all. */
function planningFigure(): Figure {
  const verdicts = judge(["--suite", `${SUITES}:planning`, "--rounds", "auto"], ["--plan", "looped"]);
  const speedups = verdicts.cases.map(({ speedup = NaN }) => speedup);
  const range = `${Math.min(...speedups).toFixed(3)} to ${Math.max(...speedups).toFixed(3)}`;
  const detail = `${describe(verdicts)}; speedups from ${range}`;
  return { name: "auto: a looped plan against a batched one", value: verdicts.seconds, unit: "s", detail };
}

// The driver compiles some of cuFFT's kernels at their first use on a machine, and keeps them.
againstItself("1");
judge(["--suite", `${SUITES}:planning`], ["--plan", "looped"]);
const figures: Figure[] = [];
try {
  figures.push(...speedFigures());
  figures.push(planningFigure());
  figures.push(...timingFigures());
  figures.push(...TIMINGS.map(loopFigure));
} catch (error) {
  // The figures so far have cost GPU time, so they are still shown.
  console.error(error);
  figures.push({ name: "parts that failed", value: 1, unit: "", atMost: 0 });
}
conclude(figures);
