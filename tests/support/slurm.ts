import { join } from "node:path";
import { findProgram } from "../../lib/system/programs.ts";
import { ROOT, run, test, waitFor } from "./harness.ts";

const TOOL = join(ROOT, "tests/support/local_slurm.sh");
const PROGRAMS = ["sbatch", "slurmctld", "slurmd", "munged", "ss"];

function whatIsMissing() {
  if (Deno.uid() !== 0) return "root, to start Slurm";
  return PROGRAMS.filter((name) => !findProgram(name) && !findProgram(`/usr/sbin/${name}`)).join(", ");
}

/**
 * Starts a private cluster: partition `main`, and nodes n1 and n2 with 2 CPUs and 2 fake GPUs each. `config` has more
 * lines for slurm.conf. Give `env` to whatever should use it; `run` does so.
 */
async function startCluster(config = []) {
  // The path holds sockets, so it must be short, and munge wants it open to all.
  const folder = Deno.makeTempDirSync({ dir: "/tmp", prefix: "wavekit-slurm-" });
  Deno.chmodSync(folder, 0o755);
  // The keeper stops the cluster when its input ends, so also when we are killed.
  const keeper = new Deno.Command("sh", {
    args: ["-c", 'read -r _; "$0" stop "$1"; rm -rf "$1"', TOOL, folder],
    stdin: "piped",
    stdout: "null",
    stderr: "null",
    detached: true,
  }).spawn();
  keeper.unref();
  const stop = async () => {
    keeper.ref();
    await keeper.stdin.close();
    await keeper.status;
  };
  const start = () => run([TOOL, "start", folder], { env: { LOCAL_SLURM_EXTRA: config.join("\n") } });
  let started = await start();
  // Two clusters that start together can pick the same port.
  if (started.code !== 0) started = await start();
  if (started.code !== 0) {
    await stop();
    throw new Error(`Slurm did not start: ${started.stderr}`);
  }
  const env = { SLURM_CONF: join(folder, "slurm.conf") };
  return { folder, env, stop, run: (argv, options) => run(argv, { ...options, env: { ...env, ...options?.env } }) };
}

/** A job outlasts its results by a moment, in which it could write to a test's folder or show in the next one's queue. */
async function emptyQueue(cluster) {
  await cluster.run(["scancel", "--partition=main"]);
  await waitFor(async () => {
    const { code, stdout } = await cluster.run(["squeue", "--noheader"]);
    return code === 0 && stdout === "";
  });
}

/**
 * Gives a `test` whose bodies get `(folder, cluster)`. Call it once in a file: its tests share one cluster, which starts
 * with the first and stops after the last. Where Slurm cannot start they are skipped, and their names say why.
 *
 * Test files share one environment, so never set SLURM_CONF in it: run the product as a process, with `cluster.env`.
 */
export function slurmTests(config = []) {
  const missing = whatIsMissing();
  let cluster;
  Deno.test.afterAll(async () => await (await cluster?.catch(() => undefined))?.stop());
  return (name, body, options) => {
    if (missing) return Deno.test({ name: `${name} (skipped: needs ${missing})`, ignore: true, fn() {} });
    test(name, async (folder) => {
      const started = await (cluster ??= startCluster(config));
      try {
        await body(folder, started);
      } finally {
        await emptyQueue(started);
      }
    }, options);
  };
}
