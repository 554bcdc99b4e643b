// `versus --profile`, against stand-ins for CUDA's driver, CUPTI and rocprofv3. Their times are made up.
import assert from "node:assert/strict";
import { preloadOf } from "../../lib/run/profile/imports.ts";
import { findProgram } from "../../lib/system/programs.ts";
import { read, runScript, test, writeFiles } from "../support/harness.ts";
import { succeed } from "../support/project.ts";
import { buildStandInCuda } from "../support/python.ts";
import { slurmTests } from "../support/slurm.ts";

const NEEDS = { needs: ["cc", "python3"] };

/** Plays the driver, which loads the injected library when CUDA starts. */
const DRIVER = `import ctypes, os
gpu = ctypes.CDLL(os.environ["WAVEKIT_CUPTI"])
ctypes.CDLL(os.environ["CUDA_INJECTION64_PATH"]).InitializeInjection()
def launch(name, us, times=1):
    for _ in range(times): gpu.stand_in_launch_named(name.encode(), 64, int(us * 1000))
`;
const program = (body, imports = "") =>
  `${imports}import os, subprocess, sys\nfrom driver import gpu, launch\n${body}\n`;

async function profile(cwd, files, args, env = {}) {
  writeFiles(cwd, { "driver.py": DRIVER, ...files });
  const variables = { WAVEKIT_CUPTI: await buildStandInCuda(cwd), ...env };
  const result = await runScript("versus", ["--profile", "--json", "out.json", ...args], { cwd, env: variables });
  const cases = () => Object.fromEntries(JSON.parse(read(cwd, "out.json")).cases.map((item) => [item.name, item]));
  return { ...result, cases };
}

const SIDES = ["python3 a.py", "python3 b.py"];

test("a child's new kernel makes the total slower, and the journal gives the same answer", async (cwd) => {
  const common = `launch("_Z4gemmPf", 100, 10); gpu.stand_in_copy_to_host(64)`;
  const { code, stdout, stderr, cases } = await profile(cwd, {
    "a.py": program(common),
    "b.py": program(`${common}; subprocess.run([sys.executable, "child.py"])`),
    "child.py": program(`launch("_Z9transposePf", 20, 5)`),
  }, SIDES);
  assert.equal(code, 1, stderr);
  assert.match(stdout, /^SLOWER: .* takes 10\.0% more GPU time/);
  assert.match(stdout, /\+0\.100 ms +transpose +new +0 to 5 +20\.00 µs/);
  assert.deepEqual(Object.keys(cases()).sort(), ["GPU time", "Memcpy DtoH", "gemm(float*)", "transpose(float*)"]);
  assert.equal((await runScript("compare", ["versus-results"], { cwd })).stdout, stdout);
}, NEEDS);

slurmTests()("a Slurm job builds the collector on its node, and brings the parts back", async (cwd, cluster) => {
  const files = { "a.py": program(`launch("gemm", 100)`), "b.py": program(`launch("gemm", 100); launch("more", 100)`) };
  const { code, stderr, cases } = await profile(cwd, files, [...SIDES, "--rounds", "2", "--slurm"], cluster.env);
  assert.equal(code, 1, stderr);
  assert.equal(cases().more.change, "new");
}, NEEDS);

test("a run stops on the total of the kernels in the gate", async (cwd) => {
  const wait = `launch("allreduce", 100 * 9 ** (int(os.environ["WAVEKIT_ROUND"]) % 2))`;
  const { code, stdout, stderr, cases } = await profile(cwd, {
    "wavekit.yaml": "version: 1\ncases: [{match: ^allreduce, gate: false}]\n",
    "a.py": program(`launch("gemm", 100); launch("allreduce", 100)`),
    "b.py": program(`launch("gemm", 100); ${wait}`),
  }, SIDES);
  assert.deepEqual([code, cases()["GPU time"].verdict], [0, "same"], stdout + stderr);
  assert.equal(stdout.match(/ allreduce .*outside the gate/g).length, 1);
  assert.equal((await runScript("compare", ["versus-results"], { cwd })).stdout, stdout);
}, NEEDS);

test("a run soon fails a kernel that is the first in the gate", async (cwd) => {
  const { code, stdout, stderr, cases } = await profile(cwd, {
    "wavekit.yaml": "version: 1\ncases: [{match: ^allreduce, gate: false}]\n",
    "a.py": program(`launch("allreduce", 100)`),
    "b.py": program(`launch("gemm", 100); launch("allreduce", 100)`),
  }, SIDES);
  const total = cases()["GPU time"];
  assert.deepEqual([code, total.verdict], [1, "slower"], stdout + stderr);
  assert.ok(total.new.processes <= 10, stdout);
  assert.doesNotMatch(stdout, /BASELINE/);
}, NEEDS);

test("a run goes on until a slower kernel can be called, although the total is the same", async (cwd) => {
  const { code, cases } = await profile(cwd, {
    "a.py": program(`launch("gemm", 1000); launch("small", 10)`),
    "b.py": program(`launch("gemm", 998); launch("small", 12)`),
  }, SIDES);
  assert.deepEqual([code, cases()["GPU time"].verdict, cases().small.verdict], [1, "same", "slower"]);
}, NEEDS);

for (
  const [range, start, stop] of [
    ["step", `gpu.stand_in_range(b"step")`, "gpu.stand_in_range(None)"],
    ["cudaProfilerStart", "gpu.cuProfilerStart()", "gpu.cuProfilerStop()"],
  ]
) {
  test(`--profile-range ${range} leaves out the tuning, of which a whole profile warns`, async (cwd) => {
    const tune = `launch("tune", 500, 1 + int(os.environ["WAVEKIT_ROUND"]))`;
    const files = { "a.py": program(`${tune}\nfor _ in "12": ${start}; launch("gemm", 100); ${stop}; ${tune}`) };
    const args = ["python3 a.py", "python3 a.py", "--rounds", "2"];
    const narrow = await profile(cwd, files, [...args, "--profile-range", range]);
    assert.deepEqual(Object.keys(narrow.cases()), ["GPU time", "gemm"], narrow.stderr);
    assert.equal(narrow.cases()["GPU time"].new.value.toFixed(6), "0.200000");
    assert.match((await profile(cwd, files, args)).stderr, /launches of 1 kernel differ between .*\(tune\)/);
    const wrong = await profile(cwd, files, [...args, "--profile-range", "stop"]);
    assert.match(wrong.stderr, new RegExp(`no range "stop". Give --profile-range one of "${range}"`));
  }, NEEDS);
}

for (
  const [what, body, message] of [
    ["dropped records", program(`launch("gemm", 1); gpu.stand_in_drop(7)`), /CUPTI lost 7 records/],
    ["a log without its end", program(`launch("gemm", 1); os._exit(0)`), /ended before its kernels were all logged/],
    ["no launch", program(""), /launched no kernel/],
    ["no CUDA", "", /never started CUDA/],
    ["a profiler of its own", program(`launch("gemm", 1); gpu.stand_in_start_other_profiler()`), /profiler of its own/],
  ]
) {
  test(`a program with ${what} fails, and has no smaller total`, async (cwd) => {
    const files = { "a.py": program(`launch("gemm", 100)`), "b.py": body };
    const { code, stdout, cases } = await profile(cwd, files, [...SIDES, "--rounds", "1"]);
    assert.deepEqual([code, cases()["GPU time"].verdict, cases()["GPU time"].new.value], [1, "failed", null]);
    assert.match(stdout, message);
  }, NEEDS);
}

/** A stand-in for a library that is slow to import. It counts its imports. */
const NUMPY = `import os\nopen(os.environ["IMPORTS"], "a").write(".")\nUS = 100`;
const USES_NUMPY = program(`launch("gemm", numpy.US)`, "import numpy\n");

test("a script is forked from a warm parent, unless its folder has a module of its own by that name", async (cwd) => {
  const { cases, stderr } = await profile(
    cwd,
    { "site/numpy.py": NUMPY, "a.py": USES_NUMPY, "own/a.py": USES_NUMPY, "own/numpy.py": "US = 300" },
    ["python3 a.py", "python3 own/a.py", "--rounds", "3"],
    { PYTHONPATH: `${cwd}/site:${cwd}`, IMPORTS: `${cwd}/imports` },
  );
  assert.equal(cases()["GPU time"].speedup?.toFixed(3), "0.333", stderr);
  assert.equal(read(cwd, "imports"), ".");
}, NEEDS);

test("with --commit, each side's parent imports that side's code", async (cwd) => {
  const project = `${cwd}/project`;
  writeFiles(project, { "site/numpy.py": NUMPY, "a.py": USES_NUMPY, "driver.py": DRIVER });
  const git = ["git", "-C", project, "-c", "user.name=test", "-c", "user.email=test@example.com"];
  for (const args of [["init"], ["add", "."], ["commit", "-m", "first"]]) await succeed([...git, ...args]);
  writeFiles(project, { "site/numpy.py": NUMPY.replace("100", "50") });
  const { stdout, stderr } = await runScript(
    "versus",
    ["--profile", "--commit", "HEAD", "--env", "PYTHONPATH=site", "--rounds", "3", "python3 a.py"],
    { cwd: project, env: { WAVEKIT_CUPTI: await buildStandInCuda(cwd), IMPORTS: `${cwd}/imports` } },
  );
  assert.match(stdout, /^FASTER: .* 50\.0% less GPU time/, stderr);
  assert.equal(read(cwd, "imports"), "..");
}, { needs: [...NEEDS.needs, "git"] });

Deno.test("only the libraries that a script imports before anything else are imported ahead", () => {
  for (
    const [script, preload] of [
      [`"""import scipy"""\n# x\nimport sys, torch.nn as nn\nfrom numpy import (\n a,\n)\nx = 1`, [
        "torch.nn",
        "numpy",
      ]],
      [`import os\nos.environ["A"] = "1"\nimport torch`, []],
      [`import os; os.environ["A"] = "1"; import torch`, []],
      ["import settings, torch", []],
      ["import torch\ntorch.optim.SGD", ["torch", "torch._dynamo"]],
      ["import torch, model\ntorch.optim.SGD", ["torch"]],
      [`import os, torch\nos.environ["A"] = "1"\ntorch.compile(f)`, ["torch"]],
    ]
  ) assert.deepEqual(preloadOf(script), preload, script);
});

const ROCPROFV3 = `#!/bin/sh
# A stand-in for rocprofv3. Its program prints the rows of the trace.
[ "$1 $2 $3 $4 $5 $7" = "--kernel-trace --memory-copy-trace --output-format csv -d --" ] || exit 9
folder=$6/node; shift 7; mkdir -p "$folder"
for process in 1 2; do
  { echo Kind,Kernel_Name,Start_Timestamp,End_Timestamp,Grid_Size_X; "$@"; } >"$folder/$process"_kernel_trace.csv
done
printf 'Kind,Direction,Start_Timestamp,End_Timestamp\\nMEMORY_COPY,MEMORY_COPY_HOST_TO_DEVICE,0,500000\\n' \\
  >"$folder/1_memory_copy_trace.csv"
`;

test("on AMD the program runs under rocprofv3, and its processes and copies add up", async (cwd) => {
  writeFiles(cwd, { "bin/rocprofv3": ROCPROFV3 });
  Deno.chmodSync(`${cwd}/bin/rocprofv3`, 0o755);
  const sides = [1, 3].map((ms) => `echo KERNEL_DISPATCH,gemm,0,${ms}000000,256`);
  const env = { PATH: `${cwd}/bin:${Deno.env.get("PATH")}` };
  const { code, stdout, stderr } = await runScript("versus", ["--profile", "--rounds", "2", ...sides], { cwd, env });
  assert.equal(code, 1, stderr);
  assert.match(stdout, /GPU time +2\.500 ms +6\.500 ms[^]*Memcpy HtoD/);
}, { skip: findProgram("nvidia-smi") !== undefined });
