// The figures of `duel` on a real GPU. It needs PyTorch, Triton, JAX and CuPy, and about five minutes.
// It times a checkout, or an unpacked portable archive for a machine that is offline.
import { join } from "node:path";
import { joinWords } from "../lib/core/words.ts";
import { median } from "../lib/stats/summary.ts";
import { readText } from "../lib/system/text_files.ts";
import { THIS_CHECKOUT, timed } from "./fft_runs.ts";
import { count, judge, type Judged } from "./gpu_runs.ts";
import { conclude, type Figure, requirePaths, scratchFolder } from "./support.ts";

const [wavekit] = requirePaths("WAVEKIT");
const FILES = join(THIS_CHECKOUT, "bench/duel");

function duel(file: string, names: readonly string[], flags: readonly string[] = []): Judged {
  return judge(wavekit, ["duel", ...names.map((name) => `${file}:${name}`), ...flags], FILES);
}

function againstThemselves(): Figure[] {
  const names = [...readText(join(FILES, "operations.py")).matchAll(/^ {4}"(\w+)":/gm)].map(([, name]) => name);
  const run = duel("operations.py", ["run", "run"], ["--case", `op=${names.join(",")}`, "--max-time", "24"]);
  const bare = median(timed(["python3", "bare_rounds.py"], FILES).stdout.trim().split("\n").map(Number));
  const detail = `${run.roundSeconds.toFixed(2)} s against ${bare.toFixed(2)} s`;
  return [
    { name: "12 operations against themselves", value: run.seconds, unit: "s", atMost: 30 },
    { name: "  same", value: count(run, "same"), unit: "cases", atLeast: 11 },
    { name: "  called", value: count(run, "faster", "slower", "failed"), unit: "cases", atMost: 0 },
    { name: "  a round, over one without checks", value: run.roundSeconds / bare, unit: "times", atMost: 1.5, detail },
  ];
}

function tritonKernel(): Figure[] {
  const kernels = ["one_pass", "three_passes"];
  // Neither script may find the kernels compiled.
  Deno.env.set("TRITON_CACHE_DIR", scratchFolder());
  const run = duel(join(THIS_CHECKOUT, "examples/duel/softmax.py"), kernels, ["--case", "N=1024,4096,16384"]);
  Deno.env.set("TRITON_CACHE_DIR", scratchFolder());
  const benchmark = join(THIS_CHECKOUT, "examples/triton/softmax.py");
  const commands = kernels.map((name) => joinWords(["python3", benchmark, name]));
  const versus = judge(wavekit, ["versus", ...commands, "--max-time", "90"], FILES);
  const detail = `${versus.seconds.toFixed(0)} s, with ${count(versus, "inconclusive")} still open`;
  return [
    { name: "a Triton kernel at three sizes", value: run.seconds, unit: "s", atMost: 15 },
    { name: "  settled", value: count(run, "faster", "slower", "same"), unit: "cases", atLeast: 3 },
    { name: "  sooner than versus", value: versus.seconds / run.seconds, unit: "times", atLeast: 5, detail },
  ];
}

function onePercent(): Figure[] {
  const run = duel("one_percent.py", ["before", "after"], ["--threshold", "0.5%", "--max-time", "55"]);
  const detail = `speedup ${run.cases[0]?.speedup?.toFixed(4)}`;
  return [
    { name: "1% more work, with --threshold 0.5%", value: run.seconds, unit: "s", atMost: 60 },
    { name: "  slower", value: count(run, "slower"), unit: "cases", atLeast: 1, detail },
  ];
}

function fusions(): Figure[] {
  return Object.entries({ JAX: "with_jax.py", CuPy: "with_cupy.py" }).map(([library, file]) => {
    const run = duel(file, ["reference", "fused"]);
    const detail = `in ${run.seconds.toFixed(0)} s`;
    return { name: `a fusion in ${library} is faster`, value: count(run, "faster"), unit: "cases", atLeast: 1, detail };
  });
}

function checks(): Figure[] {
  const dtypes = ["--case", "dtype=float16,bfloat16,float32", "--backward"];
  const attention = duel("attention.py", ["reference", "fused"], [...dtypes, "--rounds", "5"]);
  const names = ["side_stream", "waits", "on_the_host", "cached", "uninitialised", "tf32", "half", "faults"];
  const shortcuts = duel("shortcuts.py", ["reference", ...names], ["--rounds", "1"]);
  const best = Math.max(...shortcuts.cases.map(({ speedup }) => speedup ?? 0));
  return [
    { name: "fused attention fails its check", value: count(attention, "failed"), unit: "of 6 cases", atMost: 0 },
    { name: "wrong shortcuts fail", value: count(shortcuts, "failed"), unit: "of 5", atLeast: 5, atMost: 5 },
    { name: "  the best speedup of the right ones", value: best, unit: "times", atMost: 1.02 },
  ];
}

conclude([againstThemselves, tritonKernel, onePercent, fusions, checks].flatMap((figures) => figures()));
