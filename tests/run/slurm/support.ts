import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "../../../lib/system/programs.ts";
import { read, ROOT, startScript, waitFor, writeFiles } from "../../support/harness.ts";
import { recordsIn, resultsIn } from "../../support/journals.ts";

export const BENCH = join(ROOT, "tests/support/stand_in_bench.sh");
export const PROBLEMS = ["-C", "-D", "-1", "-I", "-f", "single", "-N", 3];

/** Holds the third process of length 4, which is in its second round, until the file `go` exists. */
const GATE = `if [ $length = 4 ] && [ ! -e go ] && [ $(grep -c -e '--length 4 ' calls) -ge 3 ]; then
  echo $PPID $SLURM_ARRAY_JOB_ID\\_$SLURM_ARRAY_TASK_ID >held.tmp && mv held.tmp held
  until [ -e go ]; do sleep 0.05; done
fi`;

/**
 * A user who times lengths 2, 4, 8 and 16 with the stand-in bench, as sides `a` and `b`, in two rounds: 16 processes.
 * With `gated`, the shard of length 4 stops half way.
 */
export function user(folder, cluster, { gated = false, hook = gated ? GATE : "", env = {} } = {}) {
  const sides = ["-w", BENCH, "-o", "a", "-w", `${BENCH} --scale=2`, "-o", "b"];
  const startWith = (...args) =>
    startScript("rocfft_perf", ["run", ...PROBLEMS, ...args], {
      cwd: folder,
      env: { ...cluster.env, CALLS: join(folder, "calls"), HOOK: hook, PATH: path(folder), ...env },
    });
  const start = (...args) => startWith(...sides, "-X", 16, "--rounds", 2, ...args);
  const journal = (side) => resultsIn(folder, side);
  const queue = async (format = "%i") => {
    const { code, stdout, stderr } = await cluster.run(["squeue", "-hr", `-o${format}`]);
    assert.equal(code, 0, stderr);
    return stdout.split("\n").filter(Boolean);
  };
  return {
    start,
    startWith,
    journal,
    queue,
    run: (...args) => start(...args).done,
    results: () => [...journal("a"), ...journal("b")],
    records: () => [...recordsIn(folder, "a"), ...recordsIn(folder, "b")],
    calls: () => read(folder, "calls").trim().split("\n"),
    /** Waits until the gated shard is the only one left, and gives its worker's pid and its job. */
    async held() {
      const [pid, job] = (await waitFor(() => read(folder, "held"))).trim().split(" ");
      await waitFor(async () => (await queue()).length === 1);
      return { pid: Number(pid), job };
    },
    release: () => writeFiles(folder, { go: "" }),
    drained: () => waitFor(async () => (await queue()).length === 0),
  };
}

function path(folder) {
  return `${folder}/bin:${Deno.env.get("PATH")}`;
}

/** Puts a stand-in before one of Slurm's commands, for what the test cluster lacks. `$real` is the command itself. */
export function standIn(folder, name, body) {
  writeFiles(folder, { [`bin/${name}`]: `#!/bin/sh\nreal=${findProgram(name)}\n${body}\n` });
}

export function assertExit({ code, stderr }, expected, pattern = /^/) {
  assert.equal(code, expected, stderr);
  assert.match(stderr, pattern);
  assert.doesNotMatch(stderr, /internal error/);
}

/** Every result is there and good, and nothing of Slurm's is left in the outputs. */
export function assertWhole(folder, { results }) {
  assert.deepEqual(results().map(({ status }) => status), Array(16).fill("ok"));
  for (const side of ["a", "b"]) {
    assert.ok(!existsSync(join(folder, side, "slurm")));
    assert.deepEqual(datRows(join(folder, side)).map((row) => row[1]), Array(4).fill("6"));
  }
}

export function datRows(folder) {
  return readdirSync(folder).filter((name) => name.endsWith(".dat"))
    .flatMap((name) => read(folder, name).split("\n")).filter((line) => /^len/.test(line)).map((line) =>
      line.split("\t")
    );
}
