import assert from "node:assert/strict";
import { readCkOutput, readConvOutput, readOtherOutput } from "../../lib/conv/output.ts";
import { fixture, read } from "../support/harness.ts";
import { survivesDamage } from "../support/property.ts";
import { tsvRows } from "./support.ts";

const output = (name) => read(fixture("conv/outputs", name));
const ended = (stdout, more) => ({ code: 0, stdout, stderr: "", timedOut: false, wallMs: 1, ...more });
const gist = ({ cause, samples }) => cause ?? samples[0];
const KILLED = { code: 139, signal: "SIGSEGV" };

function judge(file, result, direction) {
  if (file.startsWith("ck_")) return readCkOutput(result);
  return /bnorm|pool/.test(file)
    ? readOtherOutput(result)
    : readConvOutput(result, direction, !/-V 0/.test(result.stdout));
}

Deno.test("each recorded output gives its time or its cause, and its solver", () => {
  for (const [file, expected, direction, code, solver] of tsvRows("outputs/expected.tsv")) {
    const outcome = judge(file, ended(output(file), { code: Number(code) }), direction);
    const wanted = expected.startsWith("FAIL:") ? expected.slice(5) : Number(expected);
    assert.deepEqual([gist(outcome), outcome.solver ?? "-"], [wanted, solver], `${file} ${direction}`);
  }
});

Deno.test("a time counts after a crash only if nothing was left to verify", () => {
  const verified = output("miopen_fwd_ok.txt");
  const timed = verified.replace(/Forward Convolution Verifies.*/, "");
  assert.equal(gist(readConvOutput(ended(timed, KILLED), "fwd", true)), "crash");
  assert.equal(gist(readConvOutput(ended(timed, { ...KILLED, timedOut: true }), "fwd", true)), "timeout");
  const kept = readConvOutput(ended(verified, KILLED), "fwd", true);
  assert.deepEqual([gist(kept), /SIGSEGV/.test(kept.detail)], [0.071934, true]);
});

Deno.test("a zero, a stats row or a line cut short is no time", () => {
  const texts = ["GPU Kernel Time Forward Conv. Elapsed: 0.000000 ms", "stats: fwd-conv3x3u1, 16, 96, 40", "stats:"];
  for (const text of [...texts, "GPU Kernel Time Forward Conv. Elapsed: 0.07"]) {
    assert.equal(gist(readConvOutput(ended(text), "fwd", false)), "no_time", text);
  }
  assert.equal(gist(readCkOutput(ended("Best configuration parameters:\nname: A\navg_time: 1.5", KILLED))), "crash");
});

Deno.test("CK Tile's forms of the best block are read, and exit status 1 after it is a wrong result", () => {
  for (const time of ["1.5e-05, SplitK 8", "1.5e-05ms"]) {
    const text = `\nBest configuration parameters:\n\tname: Tile<1, 2> (instance 4)\n\tavg_time: ${time}\n`;
    const outcome = readCkOutput(ended(text));
    assert.deepEqual([gist(outcome), outcome.solver], [1.5e-5, "Tile<1, 2>"]);
    assert.equal(gist(readCkOutput(ended(text, { code: 1 }))), "verify");
  }
});

Deno.test("another operation's failed verification is no time", () => {
  const text = output("miopen_pool_wall.txt") + "Forward Pooling Verification FAILED !!\n";
  assert.equal(gist(readOtherOutput(ended(text))), "verify");
});

Deno.test("damaged output gives a positive time or a cause", () => {
  for (const file of ["miopen_all_directions_wall.txt", "miopen_bnorm_fwd.txt", "ck_fwd_ok.txt"]) {
    survivesDamage(output(file), (text) => judge(file, ended(text), "wrw"), ({ status, samples, cause }) => {
      assert.ok(status === "ok" ? samples[0] > 0 && Number.isFinite(samples[0]) : cause && samples.length === 0);
    });
  }
});

Deno.test("each pass of an RNN has its own time, under a heading or with a title", () => {
  const passes = [["Forward", 2], ["Backward Data", 3], ["Backward Weights", 5]];
  const forms = [
    ([pass, ms]) =>
      `${pass} RNN time results:\nlaunch#0, host_time= 9 ms, gpu_time= 8 ms\n` +
      `GPU Kernel Time Elapsed: ${ms}.0 ms\nWall-clock Time Elapsed: 9.0 ms\n`,
    ([pass, ms]) => `GPU Kernel Time ${pass} RNN Elapsed: ${ms}.0 ms\n`,
  ];
  for (const form of forms) {
    const { samples, extra } = readOtherOutput(ended(passes.map(form).join("")));
    assert.deepEqual([samples, extra], [[10], { fwd: 2, bwd: 3, wrw: 5 }]);
    assert.deepEqual(readOtherOutput(ended(form(passes[2]))).extra, { wrw: 5 });
  }
});

Deno.test("a fused operation's time is its least, as a batch normalisation's is", () => {
  const text = "GPU Fused Kernel Min Time Elapsed: 0.040000 ms\nGPU Fused Kernel Avg Time Elapsed: 0.05 ms, for 9\n";
  assert.deepEqual(readOtherOutput(ended(text)).extra, { fwd: 0.04 });
});

Deno.test("a pass whose time cannot be read fails the operation, and is not left out of its sum", () => {
  const forward = "GPU Kernel Time Forward Pooling Elapsed: 1.0 ms\n";
  const backward = ["-nan ms", "0.000000 ms", "1,5 ms", "3 us"].map((time) =>
    `GPU Kernel Time Backward Elapsed: ${time}`
  );
  for (const text of [...backward, "Backward Data RNN time results:"]) {
    assert.equal(gist(readOtherOutput(ended(forward + text))), "no_time", text);
  }
});

Deno.test("ckProfiler's one-line results give a time or a cause", () => {
  const tried = "Perf:   0.5 ms, 1 TFlops, 2 GB/s, Slow<1>\n";
  const cases = [
    ["Best Perf for datatype = f16 M = 256 KBatch = 2 : 0.025 ms, 5.37 TFlops, 47.2 GB/s, G<64, 2>", 0.025, "G<64, 2>"],
    ["Best Perf: 1.5e-05 ms, 5 TFlops, 4 GB/s, G<1>, KBatch = 4", 1.5e-5, "G<1>, KBatch = 4"],
    ["num_kernel = 3, best perf = 0.25 ms, 4 GB/s,Norm<1>", 0.25, "Norm<1>"],
    ["Best Perf for datatype = f16_f16, length = 8,2, alpha = 1, beta = 0, 0.75 ms, 4 GB/s, Soft", 0.75, "Soft"],
    ["Best Perf: 0.125 ms, 4 GB/s", 0.125],
    ["Best Perf: 0 ms, 0 TFlops, 0 GB/s, , KBatch = 0", "no_instance"],
    ["best perf = 3.40282e+38 ms, 0 GB/s, ", "no_instance"],
    ["Best Perf: 0 ms, inf TFlops, inf GB/s, G<1>", "no_time", "G<1>"],
    ["Norm<1> failed verification: lengths = 8\nbest perf = 0.25 ms, 4 GB/s, Norm<1>", "verify", "Norm<1>"],
    ["", "no_time"],
  ];
  for (const [text, expected, solver] of cases) {
    const outcome = readCkOutput(ended(`${tried}${text}\n`));
    assert.deepEqual([gist(outcome), outcome.solver], [expected, solver], text);
  }
  assert.equal(gist(readCkOutput(ended("G<1> does not support this problem\n"))), "no_instance");
});
