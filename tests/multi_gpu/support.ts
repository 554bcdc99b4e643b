import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseDat } from "../../lib/results/dat.ts";
import { read, ROOT, runScript, test as plainTest } from "../support/harness.ts";

export const BENCH = join(ROOT, "tests/multi_gpu/stand_in_bench.py");

/** Keeps Open MPI on this machine's loopback, and lets it start more ranks than there are cores. */
export const MPI_ENV = {
  OMPI_ALLOW_RUN_AS_ROOT: "1",
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: "1",
  OMPI_MCA_rmaps_base_oversubscribe: "1",
  OMPI_MCA_plm: "isolated",
  OMPI_MCA_ras: "^slurm",
  OMPI_MCA_btl: "self",
  OMPI_MCA_oob_tcp_if_include: "lo",
  HWLOC_COMPONENTS: "-gl",
};

export const test = (name, body, needs = []) => plainTest(name, body, { needs: ["/usr/bin/python3", ...needs] });

const lines = (text) => text.split("\n").filter(Boolean);

/** Runs rocfft_perf in `folder`. `BENCH` in the command is the stand-in, and `calls` has what it was sent. */
export async function perf(folder, command, { env, stdin } = {}) {
  const log = join(folder, `calls-${crypto.randomUUID()}`);
  const args = command.split(" ").map((word) => word === "BENCH" ? BENCH : word);
  const result = await runScript("rocfft_perf", args, { cwd: folder, stdin, env: { CALLS: log, ...MPI_ENV, ...env } });
  const calls = existsSync(log) ? lines(read(log)).map((line) => JSON.parse(line)) : [];
  return { ...result, calls, args: calls.map(({ args }) => args) };
}

export async function succeeds(folder, command, options) {
  const result = await perf(folder, command, options);
  assert.equal(result.code, 0, result.stderr);
  return result;
}

/** The command must end with status 2 and one clear line, before any bench starts. */
export async function refuses(folder, command, pattern, options) {
  const { code, stderr, calls } = await perf(folder, command, options);
  assert.match(stderr, pattern, command);
  assert.doesNotMatch(stderr, /internal error|Traceback|\n\s+at /);
  assert.deepEqual([code, calls], [2, []], command);
}

export async function listed(folder, selection, options) {
  return lines((await succeeds(folder, `run ${selection} --list --json`, options)).stdout).map((line) => JSON.parse(line));
}

export const tokensIn = (...path) => parseDat(read(...path), "dat").rows.map(({ token }) => token);
