// The main job on a CPU: times one FFT against itself as a control, and then two different ones against each other.
import { join } from "node:path";
import { joinWords } from "../lib/core/words.ts";
import { makeFolder, readText, removeIfPresent } from "../lib/system/files.ts";
import { scriptCommand } from "../lib/system/programs.ts";
import { print } from "../lib/system/terminal.ts";
import { ROOT } from "./delivery/project.ts";

const FOLDER = join(ROOT, "demo-output");
const PROBLEMS = "--xmin 1000 --xmax 8000 --radix 8 --complex --outplace --direction -1 --precision double".split(" ");

// A CPU that does other work is far noisier than a GPU, and would take minutes to settle the usual margin of 2%.
const MARGIN = "15%";
const MAX_SECONDS = 20;
// At the usual 0.05, up to one demo in twenty could find a change in its control.
const SIGNIFICANCE = "0.005";

/** Runs one of our scripts in the demo's folder. Status 1 of `compare` is a verdict; any other fault ends the demo. */
async function runScript(name: "rocfft_perf" | "compare", args: readonly string[]): Promise<void> {
  const [program = "", ...rest] = [...scriptCommand(`${ROOT}/scripts/${name}.ts`), ...args];
  const stdout = name === "compare" ? "inherit" : "null";
  const { code } = await new Deno.Command(program, { args: rest, cwd: FOLDER, stdout }).spawn().status;
  if (code > (name === "compare" ? 1 : 0)) Deno.exit(code);
}

/** Times two back ends, each into the directory of its key, until every case has its verdict, and prints the verdicts. */
async function timeAndCompare(sides: Readonly<Record<string, string>>, reportFlags: readonly string[]): Promise<void> {
  const benches = Object.entries(sides).flatMap(([out, backend]) => {
    const bench = joinWords([`${ROOT}/scripts/fft_bench.ts`, "--backend", backend]);
    return ["--bench", bench, "--out", out];
  });
  const rounds = ["--rounds", "auto", "--max-time", String(MAX_SECONDS)];
  const rule = ["--threshold", MARGIN, "--significance", SIGNIFICANCE];
  await runScript("rocfft_perf", ["run", ...PROBLEMS, ...benches, ...rounds, ...rule]);
  await runScript("compare", [...Object.keys(sides), ...reportFlags]);
}

function describeControl(verdict: unknown): string {
  if (verdict === "same") return `The control passed: unchanged code is the same, within ${MARGIN}.`;
  if (verdict !== "inconclusive") return "The control failed: it found a change in unchanged code. Please report that.";
  return `The control passed: it found no change in unchanged code. This CPU was too busy to prove the code the same ` +
    `within ${MARGIN} in ${MAX_SECONDS} s, and wavekit says so rather than guess.`;
}

removeIfPresent(FOLDER, { recursive: true });
makeFolder(FOLDER);

print("The control: a built-in FFT against itself on this CPU, in as many rounds as a verdict takes.\n");
await timeAndCompare({ "control": "builtin", "control-again": "builtin" }, ["--json", "control.json"]);
const control: { verdict?: unknown } = JSON.parse(readText(join(FOLDER, "control.json")));
print(`\n${describeControl(control.verdict)}`);

print("\nA real difference: radix 2 with Bluestein's algorithm, against mixed-radix Stockham.\n");
await timeAndCompare({ radix2: "builtin-radix2", stockham: "builtin" }, ["--html", "report.html"]);
print(`\nReport: ${join(FOLDER, "report.html")}`);
