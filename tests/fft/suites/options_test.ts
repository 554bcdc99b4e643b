import assert from "node:assert/strict";
import { parseAccuracyList } from "../../../lib/fft/rocfft_perf/timing/accutest.ts";
import { formatToken } from "../../../lib/fft/token.ts";
import { read, writeFiles } from "../../support/harness.ts";
import { listed, refuses, succeeds, test, tokensIn } from "../multi_gpu/support.ts";

const FEW = "-S short_test -f single -D -1 -I -X 32";
const token = (n) =>
  formatToken({ length: [n], batch: 1, direction: -1, real: false, inplace: true, precision: "single" });

test("strides, distances, --no-hipskip and -b reach the bench", async (folder) => {
  const strided = await succeeds(folder, "run -w BENCH -S batched_1d -X 6561 -f single -C -O --no-hipskip");
  assert.deepEqual(strided.args.slice(0, 2), [
    "--no-ignore_runtime_failures --length 6561 -N 20 -b 6561 -o --precision single --device 0 -t 0",
    "--no-ignore_runtime_failures --length 6561 -N 20 -b 6561 -o --precision single --device 0 -t 0 " +
    "--istride 6561 --ostride 6561 --idist 1 --odist 1",
  ]);
  const [name] = tokensIn(folder, "out0/batched_1d_strided_simpleL1D_1D_single_forward_complex_out-of-place.dat");
  assert.match(name, /_istride_6561_CI_ostride_6561_CI_idist_1_odist_1_/);
  assert.deepEqual((await succeeds(folder, `run -w BENCH ${FEW} -b 7`)).args.map((args) => / -b 7 /.test(args)), [
    true,
    true,
    true,
  ]);
});

test("a flag that can have no effect is refused, or said to have none", async (folder) => {
  await refuses(folder, "run -w BENCH -S batched_1d -b 2", /-b cannot change the batch/);
  await refuses(folder, "run -w BENCH -S md -r 3", /--radix/);
  await refuses(folder, "run -w BENCH -Y 64", /Add -d 2/);
  await refuses(folder, "run -w BENCH --json", /Add --list/);
  await refuses(folder, "run -w BENCH -S md -d 1", /No problem is selected/);
  const { stderr } = await succeeds(folder, `run -w BENCH ${FEW} --sequence 1 --mp_exec srun`);
  assert.match(stderr, /--mp_exec is not needed.*--sequence is not needed/s);
});

test("filters narrow a suite, and one that is named twice counts once", async (folder) => {
  const problems = await listed(folder, "-S misc2d -S misc2d -S suites:misc3d -R -O -D 1 -f double -x 256 -Y 336");
  assert.deepEqual(problems.map(({ length }) => length.join("x")), ["256x256", "256x256x256", "336x336x56"]);
  assert.deepEqual(problems[0], {
    tag: "misc2d_2D_double_backward_real_out-of-place",
    length: [256, 256],
    batch: 1,
    direction: 1,
    real: true,
    inplace: false,
    precision: "double",
    meta: {},
  });
});

const LISTING = `pow2/accuracy_test.
  vs_fftw/${token(8)}  # GetParam() = 400-byte object
DISABLED_large/accuracy_test.
  vs_fftw/${token(16)}  # GetParam() = 400-byte object
other_test.
  vs_fftw/${token(32)}
`;

test("--accutest warns of the problems that no enabled accuracy test covers", async (folder) => {
  assert.deepEqual([...parseAccuracyList(LISTING.replaceAll("\n", "\r\n"))], [token(8)]);
  // The real list is longer than what is kept of a bench's output.
  const filler = "yes other_test. | head -n 500000";
  writeFiles(folder, {
    "listing": LISTING,
    "rocfft-test": `#!/bin/sh\necho "$*" >>asked; ${filler}; cat listing; ${filler}\n`,
    "empty-test": "#!/bin/sh\n",
  });
  const { stderr } = await succeeds(folder, `run -w BENCH ${FEW} --rounds 2 -t rocfft-test`);
  assert.match(stderr, /short_test_1D_single_forward_complex_in-place: 2 out of 3 problems/);
  assert.equal(read(folder, "asked"), "--gtest_list_tests\n");
  assert.deepEqual(read(folder, "rocfft-perf.log").match(/(?<=No accuracy test coverage for: )\w+/g), [
    token(16),
    token(32),
  ]);
  assert.match((await succeeds(folder, `run -w BENCH ${FEW} --accutest empty-test`)).stderr, /coverage is not checked/);
  await refuses(folder, `run -w BENCH ${FEW} -t absent`, /Cannot run the accuracy test/);
});
