import { cpSync } from "node:fs";
import { pin } from "../support/golden.ts";
import { fixture, test, writeFiles } from "../support/harness.ts";

const TAG = "radix2_1D_single_forward_complex_in-place";
const PROBLEMS = ["-X", 16, "-C", "-I", "-D", "-1", "-f", "single", "-N", 3];

// A stand-in for rocfft-bench. Its times are made up, and move a little with each call.
const BENCH = `#!/bin/sh
side=$1
while [ "$1" != --length ]; do shift; done
echo >> calls-$side-$2
calls=$(wc -l < calls-$side-$2)
echo "Token: complex_forward_len_$2_single_ip_batch_1_istride_1_CI_ostride_1_CI_idist_$2_odist_$2_ioffset_0_0_ooffset_0_0"
case $side-$2 in new-2) ms=12 ;; new-4) ms=8 ;; new-16) echo "no plan" >&2; exit 1 ;; *) ms=10 ;; esac
echo "Execution gpu time: $ms.0$((calls * ms % 7)) $ms.0$((calls % 5)) $ms.03 ms"
`;

test("rocfft_perf: run, test and post on two sides in rounds", async (cwd) => {
  writeFiles(cwd, { bench: BENCH });
  const sides = ["-w", "./bench old", "-o", "old", "-w", "./bench new", "-o", "new"];
  const files = [`old/${TAG}.dat`, `new/${TAG}.dat`];
  await pin("rocfft_perf", "run", ["run", ...PROBLEMS, ...sides, "--rounds", "auto"], { cwd, files });
  await pin("rocfft_perf", "test_rounds", ["test", "old", "new"], { cwd });
  await pin("rocfft_perf", "post", ["post", "doc", "old", "new"], { cwd, files: [`doc/group_0-${TAG}.sdat`] });
});

test("rocfft_perf: run on one side", async (cwd) => {
  writeFiles(cwd, { bench: BENCH });
  await pin("rocfft_perf", "run_once", ["run", ...PROBLEMS, "-w", "./bench old"], { cwd, files: [`out0/${TAG}.dat`] });
});

test("rocfft_perf: test on the original's folders", async (cwd) => {
  for (const side of ["ref", "new"]) cpSync(fixture("fft/golden", side), `${cwd}/${side}`, { recursive: true });
  await pin("rocfft_perf", "test", ["-v", "test", "ref", "new"], { cwd });
});
