// The figures of `versus --profile` on a GPU, for a PyTorch script that `edited` makes 4% slower on an H200.
import { basename, dirname, join } from "node:path";
import { joinWords } from "../lib/core/words.ts";
import { buildCollector } from "../lib/run/cupti/build.ts";
import { injectionVariables } from "../lib/run/cupti/paths.ts";
import { median } from "../lib/stats/summary.ts";
import { THIS_CHECKOUT, timed } from "./fft_runs.ts";
import { count, judge, type Judged } from "./gpu_runs.ts";
import { conclude, type Figure, requirePaths, scratchFolder } from "./support.ts";

const [wavekit, program] = requirePaths("WAVEKIT", "PROGRAM");
const folder = dirname(program);
const plain = ["python3", basename(program)];

function against(...args: string[]): Judged {
  return judge(wavekit, ["versus", "--profile", joinWords(plain), joinWords([...plain, ...args])], folder);
}

/** The GPU's milliseconds by PyTorch's own profiler. */
function ownTotal(...args: string[]): number {
  const { stdout } = timed(["python3", join(THIS_CHECKOUT, "bench/profile/own_total.py"), program, ...args], folder);
  return Number(stdout.trim().split("\n").at(-1));
}

const ownMs = ownTotal();

function slowdown(run: Judged): Figure[] {
  const [total, ...parts] = run.cases;
  const percent = 100 / (total?.speedup ?? NaN) - 100;
  const leading = parts.sort((a, b) => (b.addedMs ?? 0) - (a.addedMs ?? 0)).slice(0, 2);
  const multiplying = leading.filter(({ name }) => name.includes("MulFunctor")).length;
  return [
    { name: "against its edit", value: run.seconds, unit: "s", atMost: 45 },
    { name: "  slower", value: Number(total?.verdict === "slower"), unit: "total", atLeast: 1 },
    { name: "  by", value: percent, unit: "%", atLeast: 3, atMost: 5 },
    { name: "  by PyTorch's profiler, in one process each", value: 100 * ownTotal("edited") / ownMs - 100, unit: "%" },
    { name: "  multiplying kernels in the first two", value: multiplying, unit: "kernels", atLeast: 2 },
  ];
}

function againstItself(run: Judged): Figure[] {
  const totalMs = run.cases[0]?.reference.value ?? NaN;
  const detail = `${totalMs.toFixed(2)} ms against ${ownMs.toFixed(2)} ms`;
  return [
    { name: "against itself", value: run.seconds, unit: "s" },
    { name: "  same", value: Number(run.cases[0]?.verdict === "same"), unit: "total", atLeast: 1 },
    { name: "  called", value: count(run, "faster", "slower", "failed"), unit: "cases", atMost: 0 },
    { name: "  over PyTorch's total", value: totalMs / ownMs, unit: "times", atLeast: 0.98, atMost: 1.02, detail },
  ];
}

async function costOfLog(): Promise<Figure> {
  const tools = scratchFolder();
  const fault = await buildCollector(tools);
  if (fault) throw new Error(fault);
  const variables = Object.entries(injectionVariables(tools, join(tools, "log"))).map((pair) => pair.join("="));
  const pairs = Array.from({ length: 3 }, () => ({
    bare: timed(plain, folder).seconds,
    logged: timed(["env", ...variables, ...plain], folder).seconds,
  }));
  const value = median(pairs.map(({ bare, logged }) => 100 * logged / bare - 100));
  const detail = pairs.map(({ bare, logged }) => `${logged.toFixed(1)} s against ${bare.toFixed(1)}`).join(", ");
  return { name: "the log's cost in wall time", value, unit: "%", atMost: 10, detail };
}

conclude([...slowdown(against("edited")), ...againstItself(against()), await costOfLog()]);
