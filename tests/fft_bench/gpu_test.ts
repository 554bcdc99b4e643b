// No GPU here: these run the FFI code against stand-in libraries with the vendors' symbols.
import assert from "node:assert/strict";
import { join } from "node:path";
import { gpuBackend } from "../../lib/backends/gpu_fft.ts";
import { ROOT, run, test, writeFiles } from "../support/harness.ts";
import { bench, checkOutput, everyKind, STRIDED, timesOf } from "./support.ts";

const NEEDS = { needs: ["cc"] };

async function compile(folder, library, source, ...flags) {
  const link = [`-L${folder}`, `-Wl,-rpath,${folder}`, "-Wl,--no-as-needed", ...flags, "-lm"];
  const { code, stderr } = await run(["cc", "-shared", "-fPIC", source, ...link, "-o", join(folder, library)]);
  assert.equal(code, 0, stderr);
  return join(folder, library);
}

const source = (name) => join(ROOT, "tests/fft_bench", `stand_in_${name}.c`);
const runtime = (folder, name, prefix) => compile(folder, name, source("runtime"), `-DRT=${prefix}`);
const fft = (folder, name, prefix, ...flags) => compile(folder, name, source("fft"), `-DFFT=${prefix}`, ...flags);

async function cufft(folder) {
  await runtime(folder, "libcudart.so", "cuda");
  return fft(folder, "libcufft.so", "cufft", "-DCOST=0.25", "-lcudart");
}

async function hipfft(folder) {
  await runtime(folder, "libamdhip64.so", "hip");
  return fft(folder, "libhipfft.so", "hipfft", "-DCOST=0.5", "-DPOINTER_PLANS", "-lamdhip64");
}

for (const [name, build] of Object.entries({ cufft, hipfft })) {
  test(`${name} is given the right plan and buffers for every kind of transform`, async (folder) => {
    const path = await build(folder);
    const open = (planning) => gpuBackend(name, path, { device: 0, planning });
    const dense = [[9], [4, 6], [2, 3, 5]].flatMap((length) => everyKind({ length, batch: 3 }));
    for (const transform of [...dense, ...STRIDED]) assert.ok(checkOutput(open("batched"), transform));
    for (const transform of everyKind({ length: [3, 4], batch: 3 })) assert.ok(checkOutput(open("looped"), transform));
  }, NEEDS);
}

test("GPU times are those of the events around the launches, a line for each --lib in order", async (folder) => {
  const first = await cufft(folder);
  const second = await fft(folder, "other.so", "cufft", "-DCOST=2", "-lcudart");
  const problem = `--lib ${first} --lib ${second} --lib ${await hipfft(folder)} --length 16 -b 4 -N 2 --warmup 0`;
  for (const sequence of [0, 1, 2]) {
    assert.deepEqual(timesOf(await bench(`${problem} --sequence ${sequence}`)), [[0.25, 0.25], [2, 2], [0.5, 0.5]]);
  }
  assert.deepEqual(timesOf(await bench(`${problem} --plan looped`)), [[1, 1], [8, 8], [2, 2]]);
  const found = await bench("--backend cufft --length 16", { env: { LD_LIBRARY_PATH: folder } });
  assert.deepEqual(timesOf(found), [[0.25]]);
  assert.deepEqual(timesOf(await bench("--lib other.so --length 16", { cwd: folder })), [[2]]);
}, NEEDS);

test("a wrapper of cuFFT is recognised as itself", async (folder) => {
  await cufft(folder);
  const hip = await fft(folder, "a.so", "hipfft", "-DCOST=3", "-lcufft", "-lcudart");
  const result = await bench(`--lib ${hip} --length 16 --verify`);
  assert.match(result.stdout, /Back end: hipfft 12345, .* cuda device 0/);
  assert.deepEqual(timesOf(result), [[3]]);
  writeFiles(folder, { "shim.c": "void fftwf_execute(void) {}" });
  const shim = await bench(`--lib ${await compile(folder, "b.so", join(folder, "shim.c"), "-lcufft")} --length 16`);
  assert.match(shim.stderr, /include the copies[^]*has no function fftwf_plan_guru64_dft/);
  assert.equal(shim.code, 1);
}, NEEDS);

test("--verify withholds all times when a library leaves another's output in the buffer", async (folder) => {
  const good = await cufft(folder);
  const idle = await fft(folder, "idle.so", "cufft", "-DCOST=1", "-DIDLE", "-lcudart");
  const result = await bench(`--lib ${good} --lib ${idle} --length 16 -o --verify`);
  assert.match(result.stderr, /Wrong output from cufft 12345, .*idle\.so/);
  assert.deepEqual([result.code, timesOf(result)], [1, []]);
}, NEEDS);

test("what a GPU library cannot do is skipped, and a failing GPU is reported", async (folder) => {
  const library = `--lib ${await cufft(folder)}`;
  const skips = {
    "--length 4096 -b 4096": /Problem size .* free on GPU 0/,
    "--length 127": /does not support/,
    "--length 4 4 --istride 1 4 -o": /multiple of the next/,
    "--length 8 --istride 2": /in place/,
    "--length 7 -b 2 -t 2 -o --plan looped": /even distance/,
  };
  for (const [problem, reason] of Object.entries(skips)) {
    const { code, stdout } = await bench(`${library} ${problem}`);
    assert.match(/^Token: [^]*^SKIPPED: (.*)/m.exec(stdout)[1], reason);
    assert.equal(code, 0);
  }
  const env = { STAND_IN_FAULT: "1" };
  const ignored = await bench(`${library} --length 8 --ignore_runtime_failures`, { env });
  assert.match(ignored.stdout, /^HIP_V_THROWERROR< 700 > \(cudaEventSynchronize\): an illegal/m);
  assert.deepEqual([ignored.code, timesOf(ignored)], [0, []]);
  const failed = await bench(`${library} --length 8 --no-ignore_runtime_failures`, { env });
  assert.match(failed.stderr, /cudaEventSynchronize failed: an illegal/);
  const absent = await bench(`${library} --length 8 --device 2 --ignore_runtime_failures`);
  assert.match(absent.stderr, /Cannot use GPU 2: invalid device ordinal/);
  assert.deepEqual([failed.code, absent.code], [1, 1]);
}, NEEDS);
