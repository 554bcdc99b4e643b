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
