// What sharding gains, and what a very large run costs the login node. Starts a private Slurm, so it needs root.
// The programs are stand-ins that sleep, and the large runs' results are made up: only the runner is measured.
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { joinLines } from "../lib/core/text.ts";
import { journalPieces, parseProcesses } from "../lib/results/journal/journal.ts";
import { standingResults } from "../lib/results/journal/standing.ts";
import { placeInPlan } from "../lib/run/accounting.ts";
import { journalPath } from "../lib/run/output.ts";
import { knownTasks } from "../lib/run/schedule.ts";
import { ASSIGNMENT } from "../lib/run/slurm/assignment.ts";
import { Ledger } from "../lib/run/slurm/ledger.ts";
import { type Shard, shardsOf } from "../lib/run/slurm/shard.ts";
import { conclude, type Cost, type Figure, measure, scratchFolder, script } from "./support.ts";

const support = (name: string): string => fileURLToPath(new URL(`../tests/support/${name}`, import.meta.url));
const seconds = ({ wallMs }: Cost): string => `${(wallMs / 1000).toFixed(1)} s`;

const cluster = Deno.makeTempDirSync({ dir: "/tmp", prefix: "wavekit-slurm-" });
const cwd = scratchFolder();
Deno.chmodSync(cluster, 0o755);
addEventListener("unload", () => {
  measure({ argv: [support("local_slurm.sh"), "stop", cluster] });
  Deno.removeSync(cluster, { recursive: true });
});
Deno.addSignalListener("SIGINT", () => Deno.exit(130));

/** A command to be run on the cluster, with the start of the names in each of its outputs. */
interface Run {
  argv: readonly string[];
  prefixes: readonly string[];
  /** Timed launches in each process. */
  trials: number;
}

const BARE: Run = {
  argv: [Deno.execPath(), "run", "--allow-all", fileURLToPath(new URL("slurm/bare_runner.ts", import.meta.url))],
  prefixes: ["results/bare."],
  trials: 1,
};

function writeList(name: string, count: number, line: (n: number) => string): string {
  Deno.writeTextFileSync(join(cwd, name), joinLines(Array.from({ length: count }, (_, i) => line(i + 2))));
  return name;
}

function batch(name: string, commands: number, rounds: number): Run {
  const driver = join(cwd, "stand_in_driver.sh");
  const body = "#!/bin/sh\nsleep 0.25\necho 'GPU Kernel Time Forward Conv. Elapsed: 1.5 ms (average)'\n";
  Deno.writeTextFileSync(driver, body, { mode: 0o755 });
  const list = writeList(
    `${name}.txt`,
    commands,
    (n) => `MIOpenDriver conv -n ${n} -c 64 -H 56 -W 56 -k 64 -y 3 -x 3 -F 1`,
  );
  const flags = [
    "--cmd_list",
    list,
    "--driver",
    driver,
    "--out_csv",
    `results/${name}.csv`,
    "--asked-only",
    "--no-verify",
  ];
  return {
    argv: [...script("batch_exec"), ...flags, "--rounds", String(rounds)],
    prefixes: [`results/${name}.`],
    trials: 1,
  };
}

/** Two sides in ten rounds, as a verdict needs them. */
function ffts(problems: number): Run {
  const token = (n: number): string =>
    `complex_forward_len_${n}_single_ip_batch_1_istride_1_CI_ostride_1_CI_idist_${n}_odist_${n}_ioffset_0_0_ooffset_0_0`;
  const sides = ["old", "new"].flatMap((out) => ["-w", support("stand_in_bench.sh"), "-o", `results/${out}`]);
  const flags = ["-S", writeList("tokens.txt", problems, token), "--rounds", "10", ...sides];
  return { argv: [...script("rocfft_perf"), "run", ...flags], prefixes: ["results/old/", "results/new/"], trials: 20 };
}

function submit({ argv }: Run, flags: readonly string[], env: Record<string, string> = {}): Cost {
  return measure({
    argv: [...argv, "--slurm", ...flags],
    cwd,
    env: { SLURM_CONF: join(cluster, "slurm.conf"), ...env },
  });
}

/** Writes the files that a shard's worker would leave. */
function finish({ files }: Shard, trials: number): void {
  const { plan } = ASSIGNMENT.parse(Deno.readTextFileSync(files.assignment), files.assignment);
  const startedAt = new Date().toISOString();
  const samples = Array.from({ length: trials }, (_, i) => (1_234_567 + i) / 1e7);
  const processes = plan.work.flatMap((work) => knownTasks(plan, work, [])).map((task) => {
    const { id, name, group } = task.work;
    const results = task.job.sides.map((side) => ({ case: id, side, name, group, status: "ok" as const, samples }));
    return { run: "made-up", ...placeInPlan(task), host: "n1", device: "0", startedAt, wallMs: 250, results };
  });
  const run = { id: "made-up", tool: plan.tool, startedAt, sides: [], planned: 0, unit: "ms", settings: {} };
  Deno.writeTextFileSync(
    journalPath(files),
    [...journalPieces({ runs: [{ ...run, ended: true }], processes })].join(""),
  );
  Deno.writeTextFileSync(files.exit, "0\n");
}

function requireResults({ prefixes }: Run, count: number): void {
  const paths = prefixes.map((prefix) => join(cwd, journalPath({ prefix })));
  const good = paths.flatMap((path) => standingResults(parseProcesses(Deno.readTextFileSync(path), path).processes))
    .filter(({ status }) => status === "ok").length;
  if (good !== count) throw new Error(`${paths[0]} has ${good} results, not ${count}`);
}

function speedup(): Figure {
  const [four, one] = [4, 1].map((shards) => {
    const run = batch(`on${shards}`, 400, 1);
    const cost = submit(run, ["--shards", String(shards)]);
    requireResults(run, 400);
    return cost;
  }) as [Cost, Cost];
  const name = "400 jobs of 0.25 s, four GPUs against one";
  const detail = `${seconds(four)} and ${seconds(one)}`;
  return { name, value: one.wallMs / four.wallMs, unit: "times", atLeast: 3, detail };
}

/** Held jobs never start, so these commands do all their work but that of the 100,000 processes. */
function planAndMerge(what: string, run: Run, most: { seconds?: number; mb?: number } = {}): Figure[] {
  const held = ["--shards", "100", "--sbatch=--hold"];
  const made = Deno.makeTempDirSync({ dir: cwd });
  const detaching = submit(run, [...held, "--detach"]);
  const [ledger] = Ledger.find([{ prefix: join(cwd, run.prefixes[0]!), sides: [] }]);
  for (const shard of shardsOf(ledger!)) {
    finish(shard, run.trials);
    for (const path of [journalPath(shard.files), shard.files.exit]) Deno.linkSync(path, join(made, basename(path)));
  }
  const resuming = submit(run, ["--resume"]);
  requireResults(run, 100_000);

  // For a run that waits, a wrapper of sbatch puts the same files in place as soon as the jobs are queued.
  const wrapper = `#!/bin/sh
PATH=\${PATH#*:} sbatch "$@" || exit
for word; do case $word in */job.sh) ln "$MADE"/shard-* "\${word%/*}" ;; esac; done\n`;
  Deno.writeTextFileSync(join(made, "sbatch"), wrapper, { mode: 0o755 });
  Deno.removeSync(join(cwd, "results"), { recursive: true });
  Deno.mkdirSync(join(cwd, "results"));
  const waiting = submit(run, held, { MADE: made, PATH: `${made}:${Deno.env.get("PATH")}` });
  requireResults(run, 100_000);
  const memory = Math.max(waiting.peakMb, detaching.peakMb, resuming.peakMb);
  return [
    { name: what, value: waiting.wallMs / 1000, unit: "s", atMost: most.seconds },
    {
      name: "  as --detach and --resume",
      value: (detaching.wallMs + resuming.wallMs) / 1000,
      unit: "s",
      detail: `${seconds(detaching)} and ${seconds(resuming)}`,
    },
    { name: "  most memory of the three commands", value: memory, unit: "MB", atMost: most.mb },
  ];
}

try {
  Deno.mkdirSync(join(cwd, "results"));
  measure({ argv: [support("local_slurm.sh"), "start", cluster] });
  conclude([
    speedup(),
    ...planAndMerge("planning and merging 100,000 jobs", BARE, { seconds: 5, mb: 500 }),
    ...planAndMerge("all of rocfft_perf run: 5,000 FFTs, 2 sides, 10 rounds", ffts(5000)),
    ...planAndMerge("all of batch_exec: 25,000 convolutions, 4 rounds", batch("large", 25_000, 4)),
  ]);
} catch (error) {
  // An uncaught error would skip the listener that stops the cluster.
  console.error(error);
  Deno.exit(2);
}
