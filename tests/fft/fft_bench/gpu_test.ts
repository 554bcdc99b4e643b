// No GPU here: these run the FFI code against stand-in libraries with the vendors' symbols.
import assert from "node:assert/strict";
import { join } from "node:path";
import { gpuBackend } from "../../../lib/fft/backends/gpu_fft.ts";
import { makeInput } from "../../../lib/fft/backends/input.ts";
import { canLoad } from "../../../lib/fft/backends/library.ts";
import { test, writeFiles } from "../../support/harness.ts";
import { compile, cufft, fft, hipfft } from "./stand_ins.ts";
import { bench, checkOutput, everyKind, STRIDED, timesOf, tokensFor } from "./support.ts";

const NEEDS = { needs: ["cc"] };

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
    "--length 4096 -b 65536": /Problem size .* free on GPU 0/,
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

const waysOf = ({ stdout }) => [...stdout.matchAll(/^Timing: (.*)/gm)].map((match) => match[1]);

test("a GPU's time leaves out the launch unless asked, and says which way it was taken", async (folder) => {
  const problem = `--lib ${await cufft(folder)} --lib ${await hipfft(folder)} --length 16 -o -N 2 --verify --warmup 0`;
  const expected = { "": ["queued", 0], " --timing launch": ["launch", 3], " --timing cold": ["cold", 8] };
  for (const [flag, [way, more]] of Object.entries(expected)) {
    const result = await bench(problem + flag, { env: { STAND_IN_LATENCY: "3" } });
    assert.deepEqual(timesOf(result), [0.25, 0.5].map((cost) => [cost + more, cost + more]));
    assert.deepEqual([waysOf(result), result.stderr], [[way, way], ""]);
  }
}, NEEDS);

test("thousands of launches are all timed while held, though the queue takes only a thousand", async (folder) => {
  const words = `--lib ${await cufft(folder)} --length 2 -b 5000 --plan looped --warmup 0 --verify`;
  const result = await bench(words, { env: { STAND_IN_LATENCY: "3" } });
  assert.deepEqual([timesOf(result), waysOf(result)], [[[1250]], ["queued"]]);
}, NEEDS);

test("where the stream cannot be held, nothing deadlocks and the times are called launch", async (folder) => {
  const problems = `--lib ${await cufft(folder)} ${tokensFor([8], [16])} --warmup 0`;
  const check = async (env, reason) => {
    const result = await bench(problems, { env: { STAND_IN_LATENCY: "3", ...env } });
    assert.deepEqual([timesOf(result), waysOf(result)], [[[3.25], [3.25]], ["launch", "launch"]]);
    assert.match(result.stderr, /^warning: the times include the launch, because .*\n$/);
    assert.match(result.stderr, reason);
  };
  await check({ STAND_IN_QUEUE: "0" }, /a launch waits for the GPU/);
  await check({ STAND_IN_NO_WAIT: "1" }, /refuses .*error 801/);
  const cold = await bench(`${problems} --timing cold`, { env: { STAND_IN_NO_WAIT: "1" } });
  assert.deepEqual([cold.code, timesOf(cold)], [1, []]);
  await cufft(folder, { canWait: false });
  // A machine with NVIDIA's driver would lend the stand-in the real call.
  if (!canLoad("libcuda.so.1")) await check({}, /has no call/);
}, NEEDS);

test("memory and plans are freed between problems, also after one that is skipped", async (folder) => {
  // The stand-in holds four plans, and memory for one problem with a flush buffer.
  const lengths = [[8], [127], [127], [127], [127], [9], [10], [11], [12]];
  const result = await bench(`--lib ${await cufft(folder)} ${tokensFor(...lengths)} --timing cold --verify`);
  assert.deepEqual([result.code, timesOf(result).length], [0, 5]);
  assert.equal(result.stdout.match(/^SKIPPED: .*does not support/gm).length, 4);
}, NEEDS);

test("a GPU that faults ends the list, since every later problem would fail too", async (folder) => {
  const words = `--lib ${await cufft(folder)} ${tokensFor([8], [9], [10])} --ignore_runtime_failures`;
  const { stdout, stderr } = await bench(words, { env: { STAND_IN_FAULT: "1" } });
  assert.equal(stdout.match(/^Token: /gm).length, 1);
  assert.match(stderr, /2 problems not started/);
}, NEEDS);

test("the noise that a GPU makes for itself is the host's", async (folder) => {
  const [transform] = everyKind({ length: [200_003], real: false });
  const backend = gpuBackend("cufft", await cufft(folder), { device: 0, planning: "batched" });
  const stage = backend.createStage(transform, "queued");
  stage.loadNoise();
  const restoreOnly = { time: stage.timer([]) };
  assert.deepEqual(stage.outputOf(restoreOnly), makeInput(transform));
  stage.free();
}, NEEDS);
