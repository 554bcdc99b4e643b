// What this checkout costs beside the first release, on the work of the other benchmarks. The two take turns, since a
// machine's speed can drift by more than the tenth that is allowed.
import { join } from "node:path";
import { INTERVAL_ALPHA, TRIM } from "../lib/compare/limits.ts";
import { formatPercent } from "../lib/core/units.ts";
import { estimateShift, shiftMargin } from "../lib/stats/shift.ts";
import { median } from "../lib/stats/summary.ts";
import { writeAtomic } from "../lib/system/files.ts";
import { CALLEES_AND_TARGET, DISPATCHER, withLongCode, withManyKernels } from "./inputs/assembly.ts";
import { instantJobs, prepareInstantJobs } from "./inputs/instant_jobs.ts";
import { trainingLog } from "./inputs/training_log.ts";
import { measurePage } from "./page.ts";
import { conclude, type Figure, helper, measure, requirePaths, scratchFolder, script } from "./support.ts";

const MOST_RATIO = 1.1;
const SCRIPTS = [
  "batch_exec",
  "compare",
  "fft_bench",
  "kernel_swap",
  "miopen_to_ck",
  "patch_dispatcher",
  "rocfft_perf",
];

const [released, python, makeRuns] = requirePaths("RELEASED_CHECKOUT", "PYTHON", "MAKE_RUNS");
const cwd = scratchFolder();
const figures: Figure[] = [];

type Version = "old" | "new";

function scriptOf(version: Version, name: string): string[] {
  if (version === "new") return script(name);
  return [Deno.execPath(), "run", "--allow-all", join(released, "scripts", `${name}.ts`)];
}

/** Measures both versions in each round, with another first each time. One round before them fills the caches. */
async function inTurns<T>(rounds: number, take: (version: Version) => T | Promise<T>): Promise<Record<Version, T>[]> {
  const pairs: Record<Version, T>[] = [];
  for (let round = 0; round <= rounds; round++) {
    const isOldFirst = round % 2 === 0;
    const first = await take(isOldFirst ? "old" : "new");
    const second = await take(isOldFirst ? "new" : "old");
    pairs.push(isOldFirst ? { old: first, new: second } : { old: second, new: first });
  }
  return pairs.slice(1);
}

/** Adds the usual ratio within a round, with how far its 95% interval reaches. */
function addRatio<T>(name: string, pairs: readonly Record<Version, T>[], unit: string, of: (cost: T) => number): void {
  const before = pairs.map((pair) => of(pair.old));
  const after = pairs.map((pair) => of(pair.new));
  const shift = estimateShift(before.map(Math.log), after.map(Math.log), { trim: TRIM, paired: true });
  const reach = formatPercent(Math.expm1(shiftMargin(shift, INTERVAL_ALPHA)));
  const detail = `±${reach}; ${median(after).toFixed(0)} ${unit} / ${median(before).toFixed(0)} ${unit}`;
  figures.push({ name, value: Math.exp(shift.difference), unit: "x", atMost: MOST_RATIO, detail });
}

async function compareCommand(title: string, rounds: number, [name = "", ...args]: readonly string[]): Promise<void> {
  // `test` exits 1 when it finds a slower case.
  const statuses = args[0] === "test" ? [1] : [0];
  const pairs = await inTurns(
    rounds,
    (version) => measure({ argv: [...scriptOf(version, name), ...args], cwd, statuses }),
  );
  addRatio(`${title}: time`, pairs, "ms", ({ wallMs }) => wallMs);
  addRatio(`${title}: memory`, pairs, "MB", ({ peakMb }) => peakMb);
}

async function comparePatcher(): Promise<void> {
  const patching = (input: string): string[] => ["patch_dispatcher", input, "patched.s", ...CALLEES_AND_TARGET];
  writeAtomic(join(cwd, "code.s"), withLongCode(30e6));
  writeAtomic(join(cwd, "kernels.s"), withManyKernels(30e6));
  await compareCommand("patching 24 kB", 150, patching(DISPATCHER));
  await compareCommand("patching 30 MB of long code", 40, patching("code.s"));
  await compareCommand("patching 30 MB of many kernels", 40, patching("kernels.s"));
}

async function compareAnalysis(): Promise<void> {
  for (const [tokens, rounds] of [["1000", 60], ["10000", 16]] as const) {
    measure({ argv: [...helper(makeRuns, python), tokens, "--tokens", tokens, "--samples", "20"], cwd });
    const runs = [`${tokens}/ref`, `${tokens}/new`];
    await compareCommand(`test, ${tokens} tokens`, rounds, ["rocfft_perf", "test", ...runs]);
    await compareCommand(`post, ${tokens} tokens`, rounds, ["rocfft_perf", "post", "doc", ...runs]);
  }
  for (const [format, rounds] of [["html", 20], ["pdf", 10], ["docx", 10]] as const) {
    await compareCommand(`${format}, 1000 tokens`, rounds, ["rocfft_perf", format, "doc", "1000/ref", "1000/new"]);
  }
}

async function comparePage(): Promise<void> {
  for (const version of ["old", "new"] as const) {
    measure({ argv: [...scriptOf(version, "rocfft_perf"), "html", version, "10000/ref", "10000/new"], cwd });
  }
  const pairs = await inTurns(30, (version) => measurePage(join(cwd, version, "figs.html")));
  addRatio("page of 10000 tokens: opening", pairs, "ms", ({ openMs }) => openMs);
  addRatio("page of 10000 tokens: slowest filter", pairs, "ms", ({ filterMs }) => filterMs);
}

async function compareRunner(): Promise<void> {
  await compareCommand("listing 88,224 problems", 20, ["rocfft_perf", "run", "-S", "large_prime_extended", "--list"]);
  prepareInstantJobs(cwd, [1000]);
  const pairs = await inTurns(30, (version) => measure(instantJobs(scriptOf(version, "rocfft_perf"), 1000, cwd)));
  addRatio("running 1000 instant jobs: time", pairs, "ms", ({ wallMs }) => wallMs);
}

async function compareLogReading(): Promise<void> {
  writeAtomic(join(cwd, "train.log"), trainingLog());
  await compareCommand("miopen_to_ck, 1 GB", 20, ["miopen_to_ck", "train.log", "-o", "-"]);
  await compareCommand("miopen_to_ck --unique, 1 GB", 20, ["miopen_to_ck", "train.log", "--unique"]);
  await compareCommand("batch_exec --dry-run, 1 GB", 20, ["batch_exec", "--cmd_list", "train.log", "--unique", "-n"]);
}

for (const name of SCRIPTS) await compareCommand(`${name} --help`, 20, [name, "--help"]);
await comparePatcher();
await compareAnalysis();
await comparePage();
await compareRunner();
await compareLogReading();
conclude(figures);
