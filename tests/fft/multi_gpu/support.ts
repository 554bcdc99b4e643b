import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseDat } from "../../../lib/fft/results/dat.ts";
import { read, runScript, test as plainTest } from "../../support/harness.ts";
import { BENCH, MPI_ENV } from "./stand_in.ts";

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
  return lines((await succeeds(folder, `run ${selection} --list --json`, options)).stdout).map((line) =>
    JSON.parse(line)
  );
}

export const tokensIn = (...path) => parseDat(read(...path), "dat").rows.map(({ token }) => token);
