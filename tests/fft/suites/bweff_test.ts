import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { parseProfileLog } from "../../../lib/fft/profile_log.ts";
import { read, writeFiles } from "../../support/harness.ts";
import { survivesDamage } from "../../support/property.ts";
import { perf, refuses, succeeds, test } from "../multi_gpu/support.ts";

const launch = (scheme, duration, efficiency, index) =>
  `TransformPowX,scheme,${scheme},duration_ms,${duration},in_size,[64,64],total_size_bytes,65536,exec_GB_s,1.6,` +
  `max_mem_GB_s,1638.4,bw_efficiency_pct,${efficiency},kernel_index,${index}\n`;
const PROFILE = [[1, 80], [2, 79], [9, 10]]
  .map(([duration, efficiency]) =>
    launch("CS_FFT", duration, efficiency, 0) + launch("CS_TRANSPOSE", duration / 4, efficiency - 5, 1)
  ).join("");
const SUITE = { "s.yaml": "s: {length: [64, 4294967296], precision: double, direction: -1, real: no, inplace: yes}" };
const TAG = "s_1D_double_forward_complex_in-place";
const BWEFF = "bweff -S s.yaml -w BENCH --target_size 1";
const env = { PROFILE };
const rows = (...path) => read(...path).trim().split("\n").map((line) => line.replace(/^\w+_len_(\d+)\w+/, "$1"));

test("bweff takes the median of each column, sends no grids, and a batch of at least 1", async (folder) => {
  writeFiles(folder, SUITE);
  const { args, stdout } = await succeeds(folder, BWEFF, { env });
  assert.deepEqual(args, [
    "--ignore_runtime_failures --length 64 -N 10 -b 1048576 --precision double -t 0",
    "--ignore_runtime_failures --length 4294967296 -N 10 -b 1 --precision double -t 0",
  ]);
  assert.deepEqual(rows(folder, "out/median_values.effdat").slice(0, 3), [
    "# title: median values",
    "64\t0\tCS_FFT\t2.0\t79.0",
    "64\t1\tCS_TRANSPOSE\t0.5\t74.0",
  ]);
  const launches = rows(folder, `out/${TAG}.effdat`);
  assert.deepEqual([launches.length, ...launches.slice(0, 2)], [13, `# title: ${TAG}`, "64\tCS_FFT\t1\t80\t0"]);
  assert.deepEqual(stdout.match(/[\d.]+%/g), ["74.0%", "74.0%", "79.0%", "79.0%"]);
  assert.deepEqual(readdirSync(join(folder, "out")).filter((name) => name.startsWith(".")), []);
});

test("bweff resumes, replaces its own rows, and sets others' aside", async (folder) => {
  writeFiles(folder, { ...SUITE, [`out/${TAG}.effdat`]: "# title: from the original\n" });
  assert.equal((await perf(folder, BWEFF, { env: { ...env, FAIL: "len_64_" } })).code, 1);
  const [aside] = readdirSync(join(folder, "out/bweff.replaced"));
  assert.equal(read(folder, "out/bweff.replaced", aside, `${TAG}.effdat`), "# title: from the original\n");
  Deno.writeTextFileSync(join(folder, `out/${TAG}.effdat`), "appended\tCS_FFT\t7\t7\t0\n", { append: true });
  assert.equal((await succeeds(folder, `${BWEFF} --resume --retry-failed`, { env })).calls.length, 1);
  assert.match(read(folder, "out/bweff.replaced", aside, `${TAG}.effdat`), /^# title: from the original.*appended/s);
  assert.equal(rows(folder, "out/median_values.effdat").length, 5);
  const { stderr } = await succeeds(folder, BWEFF, { env: { PROFILE: launch("CS_FFT", 3, 0, 0) } });
  assert.deepEqual(rows(folder, `out/${TAG}.effdat`).slice(1), ["64\tCS_FFT\t3\t0\t0", "4294967296\tCS_FFT\t3\t0\t0"]);
  assert.match(stderr, /Set ROCFFT_DEVICE_BW/);
});

test("a missing or damaged profile log is a failure, and several devices are refused", async (folder) => {
  writeFiles(folder, SUITE);
  for (const [cause, env] of [["no_profile", {}], ["bad_profile", { PROFILE: PROFILE.slice(0, -20) }]]) {
    const { code, stderr } = await perf(folder, BWEFF, { env });
    assert.deepEqual([code, stderr.includes(cause)], [1, true], stderr);
  }
  await refuses(folder, `${BWEFF} --ngpus 2`, /runs on one GPU/);
  await refuses(folder, `${BWEFF} -mp_size 2`, /runs on one GPU/);
});

Deno.test("a profile log may hold other lines and endless efficiencies, and damage gives a clear error", () => {
  assert.deepEqual(parseProfileLog(`rocfft_setup\n${launch("A", 0, "inf", 2)}`, "log"), [["A", "0", "inf", "2"]]);
  survivesDamage(PROFILE, (text) => parseProfileLog(text, "log"), (launches) => {
    assert.ok(launches.every(([, duration]) => Number(duration) >= 0));
  });
});
