import assert from "node:assert/strict";
import { join } from "node:path";
import { requestFromToken } from "../../../lib/fft/fft_bench/request.ts";
import { read, run, runScript, scriptPath, test, writeFiles } from "../../support/harness.ts";
import { survivesDamage } from "../../support/property.ts";
import { bench, FFTW, timesOf, tokenOf, tokensFor } from "./support.ts";

const END = "ioffset_0_0_ooffset_0_0";
const PLAIN = `complex_forward_len_64_single_ip_batch_10_istride_1_CI_ostride_1_CI_idist_64_odist_64_${END}`;
const TOKENS = {
  "--length 64 -b 10 --precision single -t 0 --verbose": PLAIN,
  "--length 64 52 --precision double -t 2 --itype 2 --otype 3 --verbose 1":
    `real_forward_len_64_52_double_ip_batch_1_istride_54_1_R_ostride_27_1_HI_idist_3456_odist_1728_${END}`,
  "--length 8 8 8 -o -t 3 --itype 3 --otype 2 --no-ignore_runtime_failures":
    `real_inverse_len_8_8_8_single_op_batch_1_istride_40_5_1_HI_ostride_64_8_1_R_idist_320_odist_512_${END}`,
  "--length 16 -b 4 -t 1 -o --istride 4 --idist 1 --ostride 2 --odist 40":
    `complex_inverse_len_16_single_op_batch_4_istride_4_CI_ostride_2_CI_idist_1_odist_40_${END}`,
};

const each = (cases, check) => Promise.all(Object.entries(cases).map(([words, expected]) => check(words, expected)));

test("a driver's arguments, or their token, give that token and N verified times", () =>
  each(TOKENS, async (flags, token) => {
    for (const problem of [flags, `--token ${token}`]) {
      const skipping = problem.includes("--no-ignore") ? "" : "--ignore_runtime_failures ";
      const result = await bench(`${skipping}${problem} -N 3 --device 0 --verify`);
      assert.equal(result.code, 0, result.stderr);
      assert.equal(result.stdout.split("\n")[0], `Token: ${token}`);
      assert.match(result.stdout, /^Verified: /m);
      assert.deepEqual(timesOf(result).map((times) => times.filter((timeMs) => timeMs > 0).length), [3]);
    }
  }));

test("a list of problems is answered in order, past one that is skipped and up to one that is bad", async () => {
  const half = PLAIN.replace("single", "half");
  const result = await bench(`${tokensFor([12])} --token ${half} ${tokensFor([4, 6])} --token x --verify --warmup 0`);
  const answers = result.stdout.split(/^Token: /m).slice(1);
  assert.deepEqual(answers.map((answer) => answer.split("\n")[0]), [tokenOf([12]), half, tokenOf([4, 6])]);
  assert.deepEqual(answers.map((answer) => /^(Verified|SKIPPED)/m.exec(answer)[1]), [
    "Verified",
    "SKIPPED",
    "Verified",
  ]);
  assert.doesNotMatch(result.stdout, /^Timing/m);
  assert.match(result.stderr, /"x" is not the token/);
  assert.deepEqual([result.code, timesOf(result).length], [1, 2]);
});

test("in-place data is still right after thousands of trials", async () => {
  const result = await bench("--backend builtin-radix2 --length 256 -N 3000 --verify");
  assert.match(result.stdout, /^Verified: /m);
  assert.equal(timesOf(result)[0].length, 3000);
});

test("what cannot be done prints its token and SKIPPED, and exits 0", () =>
  each({
    "--length 65536 65536": /len_65536_65536_.*\n.*\nSKIPPED: Problem size/,
    "--length 4294967296 -t 2 -o": /SKIPPED: Problem size/,
    "--length 1000000007 --double": /SKIPPED: Problem size/,
    "--length 8 --precision half": /_half_.*\nSKIPPED: .*half/,
    "--length 8 --itype 1 --otype 1": /istride_1_CP_ostride_1_CP_.*\nSKIPPED: .*planar/,
    "--length 8 8 8 --ingrid 2 1 1 --outgrid 1 1 2 --ngpus 2": /_ifield_brick_.*_dev_1\nSKIPPED: .*several GPUs/,
    "--length 8 8 --imgrid 4 1 --omgrid 1 4 --benchmark": /_ifield_brick_.*_rank_3_dev_0\nSKIPPED/,
    [`--token ${PLAIN}_CB`]: /_CB\nSKIPPED/,
    [`--token ${PLAIN.replace("ioffset_0", "ioffset_3")}`]: /SKIPPED: .*offset/,
  }, async (words, expected) => {
    const result = await bench(words);
    assert.match(result.stdout, /^Token: /);
    assert.match(result.stdout, expected);
    assert.deepEqual([result.code, timesOf(result)], [0, []]);
  }));

test("bad arguments exit 105, and a bad token or library 1, with one line and no token", (folder) => {
  writeFiles(folder, { "text.so": "not a library" });
  return each({
    "-N 3": [105, /Give --length or --token/],
    "--length 0": [105, /at least 1/],
    "--length 2 2 2 2": [105, /1 to 3 values/],
    "--length 8 8 --istride 1": [105, /--istride needs a value for each length/],
    "--length 8 -t 2 --itype 0": [105, /--itype 0 does not suit -t 2/],
    "--length 8 8 --ingrid 2 1": [105, /--ngpus/],
    "--length 8 --plan measure": [105, /not for builtin/],
    "--length 8 --timing cold": [105, /cold is for a GPU/],
    [`--token ${PLAIN} -b 2`]: [105, /leave out -b/],
    "--token complex_forward": [1, /is not the token of an FFT/],
    "--length 8 --lib /absent/libfftw3.so": [1, /\/absent\/libfftw3.so: .*No such file/],
    "--length 8 --lib text.so": [1, /text.so: file too short/],
    "--length 8 --lib libm.so.6": [1, /no functions of FFTW, cuFFT or hipFFT/],
  }, async (words, [status, message]) => {
    const { code, stdout, stderr } = await bench(words, { cwd: folder });
    assert.match(stderr, message);
    assert.deepEqual([code, stdout, stderr.trimEnd().split("\n").length], [status, "", 1]);
  });
});

test("outputs may not overlap, but inputs that are only read may", async () => {
  const refused = await bench("--length 8 -b 2 -o --odist 4");
  assert.match(refused.stderr, /output share an address/);
  assert.equal(refused.code, 1);
  assert.match((await bench("--length 8 -b 2 -o --idist 4 --verify")).stdout, /^Verified: /m);
});

test("a missing permission is named", async () => {
  const { stderr } = await run([Deno.execPath(), "run", scriptPath("fft_bench"), "--backend", "fftw", "--length", 8]);
  assert.match(stderr, /--allow-ffi/);
});

Deno.test("a damaged token gives a request or a clear error", () => {
  survivesDamage(PLAIN, (token) => requestFromToken(token, false), ({ transform }) => assert.ok(transform.batch >= 1));
});

test("FFTW is recognised, and the other precision is taken from beside it or skipped", async (folder) => {
  const copy = join(folder, "libfftw3.so.3");
  Deno.copyFileSync(FFTW, copy);
  const both = await bench(`--lib ${FFTW} --lib ${copy} --length 60 -t 3 --double --plan measure -N 4 --verify`);
  assert.deepEqual(timesOf(both).map((times) => times.length), [4, 4]);
  assert.match((await bench(`--lib ${FFTW} --length 60`)).stdout, /libfftw3f\.so\.3[^]*gpu time/);
  assert.match((await bench(`--lib ${copy} --length 60`)).stdout, /SKIPPED: .* no single precision/);
  assert.match((await bench("--backend fftw --length 60 --verify")).stdout, /^Verified: /m);
}, { needs: [FFTW] });

test("rocfft_perf runs it", async (folder) => {
  const selection = ["-d", 1, "-x", 64, "-X", 64, "-b", 10, "-f", "single", "-I", "-C", "-D", -1];
  const result = await runScript("rocfft_perf", ["run", "-w", scriptPath("fft_bench"), "-o", folder, ...selection]);
  assert.equal(result.code, 0, result.stderr);
  const rows = [...Deno.readDirSync(folder)].filter(({ name }) => name.endsWith(".dat"));
  assert.ok(rows.some(({ name }) => read(folder, name).includes(`${PLAIN}\t`)));
});
