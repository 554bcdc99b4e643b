import assert from "node:assert/strict";
import { read, runScript, test, writeFiles } from "../support/harness.ts";
import { buildStandInCuda, PYTHON } from "../support/python.ts";

export const duelTest = (name, body) => test(name, body, { needs: [PYTHON, "cc"] });

/** Runs `duel`, and adds its journal's processes to what the script left. */
export async function duel(cwd, args, env = {}) {
  const ended = await runScript("duel", [...args, "--python", PYTHON], { cwd, env: { OMP_NUM_THREADS: "1", ...env } });
  assert.doesNotMatch(ended.stderr, /^\s+at /m);
  const journal = ended.stderr.includes("The results are in") ? read(cwd, "duel-results/journal.jsonl") : "";
  const processes = journal.split("\n").filter(Boolean).map((line) => JSON.parse(line)).filter(({ results }) =>
    results
  );
  return { ...ended, processes, results: processes.flatMap(({ results }) => results) };
}

/**
 * Gives one round to the functions of a text that `expected` names, against `reference`. Each must be `right`, or fail
 * in every case with a cause and detail that match.
 */
export async function checkSides(cwd, text, expected, { flags = [], env } = {}) {
  writeFiles(cwd, { "k.py": text });
  const sides = ["reference", ...Object.keys(expected)].map((name) => `k.py:${name}`);
  const ended = await duel(cwd, [...sides, "--rounds", 1, ...flags], env);
  for (const [name, wanted] of Object.entries({ reference: "right", ...expected })) {
    const own = ended.results.filter(({ side }) => side === `k.py:${name}`);
    assert.ok(own.length > 0, ended.stderr);
    for (const { status, cause, detail, case: id } of own) {
      const found = status === "ok" ? "right" : `${cause}: ${detail}`;
      assert.match(found, wanted === "right" ? /^right$/ : wanted, `${name} in ${id}: ${found}\n${ended.stderr}`);
    }
  }
  return ended;
}

/** A stand-in for CuPy: NumPy's arithmetic, and the stand-in GPU's clock. */
const STAND_IN_CUPY = `import ctypes, types, numpy
from numpy import *
gpu = ctypes.CDLL("libcuda.so.1")
class ndarray(numpy.ndarray):
    device = types.SimpleNamespace(id=0)
    def get(self): return numpy.asarray(self)
cuda = types.SimpleNamespace(get_current_stream=lambda: types.SimpleNamespace(ptr=0))`;

export async function standInGpu(cwd) {
  writeFiles(cwd, { "site/cupy.py": STAND_IN_CUPY });
  return { PYTHONPATH: `${cwd}/site`, LD_LIBRARY_PATH: cwd, WAVEKIT_CUPTI: await buildStandInCuda(cwd) };
}
