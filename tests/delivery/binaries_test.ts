import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { findProgram } from "../../lib/system/programs.ts";
import { oneTag } from "../support/fft_runs.ts";
import { ROOT, run, scriptPath, test } from "../support/harness.ts";
import { SCRIPTS, SUBCOMMANDS, succeed } from "../support/project.ts";
import { slurmTests } from "../support/slurm.ts";
import { useEveryScript } from "./exercise.ts";
import { resultsIn } from "../support/journals.ts";

const deliver = (form, out, env) => succeed([Deno.execPath(), "task", form, "--out", out], { cwd: ROOT, env });

/** A PATH with the system's programs, but no Deno. */
function bareEnvironment(folder) {
  Deno.mkdirSync(`${folder}/bin`);
  for (const name of readdirSync("/usr/bin").filter((name) => name !== "deno")) {
    Deno.symlinkSync(`/usr/bin/${name}`, `${folder}/bin/${name}`);
  }
  return [findProgram("env"), "-i", `PATH=${folder}/bin`];
}

slurmTests()("the binaries do everything with no Deno and no home, on Slurm too", async (folder, cluster) => {
  // Naming a runtime that is not there stands in for a download that fails, and needs no network.
  const { stderr } = await deliver("compile", `${folder}/dist`, { DENORT_BIN: `${folder}/absent` });
  assert.match(stderr, /offline route/);
  const bare = bareEnvironment(folder);
  const bench = `${folder}/dist/fft_bench`;
  const options = { cwd: folder };
  await useEveryScript(folder, { command: (name) => [...bare, `${folder}/dist/${name}`], bench });
  assert.deepEqual(readdirSync(`${folder}/dist`).filter((name) => name !== "bundles").sort(), SCRIPTS);

  const perf = [...bare, `SLURM_CONF=${cluster.env.SLURM_CONF}`, "dist/rocfft_perf", "run", ...oneTag(4)];
  await succeed([...perf, "-w", bench, "-o", "spread", "--slurm", "--shards", 2], options);
  assert.deepEqual(resultsIn(folder, "spread").map(({ status }) => status), ["ok", "ok"]);
  assert.match((await run([...perf, "-w", scriptPath("fft_bench")], options)).stderr, /needs `deno` on the PATH/);

  // The one binary, with nothing beside it and under a name that is not on the PATH.
  Deno.renameSync(`${folder}/dist/wavekit`, `${folder}/one binary`);
  Deno.removeSync(`${folder}/dist`, { recursive: true });
  const wavekit = [...bare, `SLURM_CONF=${cluster.env.SLURM_CONF}`, `${folder}/one binary`];
  await useEveryScript(folder, { command: (name) => [...wavekit, name], bench: "wavekit fft_bench" }, SUBCOMMANDS);
  await Promise.all([
    succeed(
      [...wavekit, "rocfft_perf", "run", ...oneTag(4), "-w", "wavekit fft_bench", "-o", "one", "--slurm"],
      options,
    ),
    succeed([...wavekit, "versus", "true", "--rounds", 2, "--slurm"], options),
  ]);
  for (const out of ["one", "versus-results"]) {
    assert.deepEqual(resultsIn(folder, out).map(({ status }) => status), ["ok", "ok"]);
  }
  assert.match((await run([...wavekit, "trend"], options)).stderr, /See `'\.\/one binary' trend --help`/);
}, { needs: ["micromamba", "make", "git"] });

test("the portable archive does everything with no Deno and no home", async (folder) => {
  // Packing Deno tightly would take longer than all the rest.
  const archive = (await deliver("portable", `${folder}/dist`, { GZIP: "-1" })).stdout.trim();
  Deno.mkdirSync(`${folder}/with blank`);
  await succeed(["tar", "-xzf", archive, "-C", `${folder}/with blank`, "--strip-components=1"]);
  const bare = bareEnvironment(folder);
  await useEveryScript(folder, {
    command: (name) => [...bare, `${folder}/with blank/${name}`],
    bench: `${folder}/with blank/fft_bench`,
  });
}, { needs: ["tar", "make", "git"] });
