import assert from "node:assert/strict";
import { read, runScript, test, writeFiles } from "../support/harness.ts";

/** Benchmarks two variants, whose kernel is the script that prints their figures. */
function bench(cwd, baseline, variant, args) {
  writeFiles(cwd, {
    "project/kernels/k.cuh": baseline,
    "project/kernels_a/k.cuh": variant,
    "project/build.sh": '#!/bin/sh\n(echo "T=$1"; cat kernels/k.cuh) > prog\n',
  });
  const flags = ["--artifact", "prog", "--bench", "sh prog", "--rounds", "5", "--json", "../out.json", ...args];
  return runScript("kernel_swap", flags, { cwd: `${cwd}/project`, env: { XDG_STATE_HOME: `${cwd}/state` } });
}

const rows = (...times) => `echo case,value,unit\n${times.map((ms) => `echo a,${ms}.00$WAVEKIT_ROUND,ms\n`).join("")}`;

test("a ranking has no answer where a variant's samples are mixed", async (folder) => {
  const args = ["baseline", "a", "--build", "./build.sh"];
  const { code, stdout, stderr } = await bench(folder, rows(5000, 5000), rows(1, 1, 1, 900, 900, 900), args);
  assert.equal(code, 3, stdout + stderr);
  assert.match(stdout, /^NO ANSWER[^]*^NO WINNER: plainly different/m);
  assert.equal(JSON.parse(read(folder, "out.json")).verdict, "no-answer");
});

test("a sweep's benchmark may print the value that it was built with", async (folder) => {
  const script = "echo case,tile,value,unit; echo a,$T,$((8 / T)).000,ms\n";
  const { code, stdout, stderr } = await bench(folder, script, script, [
    "a",
    "--param",
    "T=2,4",
    "--build",
    "./build.sh {T}",
  ]);
  assert.equal(code, 0, stdout + stderr);
  assert.equal(JSON.parse(read(folder, "out.json")).cases[0].best.T, "4");
});
