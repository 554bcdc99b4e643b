import { ALL_FORMATS, pin } from "../support/golden.ts";
import { test, writeFiles } from "../support/harness.ts";

const SHAPE = "-c 64 -H 28 -W 28 -k 64 -y 3 -x 3 -p 1 -q 1";
const LIST = `3 MIOpenDriver conv -n 10 ${SHAPE} -F 1
MIOpenDriver convfp16 -n 20 ${SHAPE} -F 1
MIOpenDriver conv -n 30 ${SHAPE} -F 2
MIOpenDriver conv -n 40 ${SHAPE} -F 4
`;

// A stand-in for MIOpenDriver. Its times are made up, and move a little with each call.
const DRIVER = `#!/bin/sh
while [ $# -gt 0 ]; do
  case $1 in -n) batch=$2 ;; -F) forw=$2 ;; esac
  shift
done
case $forw in
  1) pass=Forward check='Forward Convolution' ;;
  2) pass='Backward Data' check='Backward Convolution Data' ;;
  4) pass='Backward Weights' check='Backward Convolution Weights' ;;
esac
ms=$batch ending='Verifies OK on GPU reference (0 < 1)'
case $NEW-$batch-$forw in 1-10-1) ms=12 ;; 1-20-1) ms=15 ;; 1-40-4) ending='FAILED: 0.5 > 0.01' ;; esac
echo >> calls-$NEW-$batch-$forw
calls=$(wc -l < calls-$NEW-$batch-$forw)
echo "MIOpen $pass Conv. Algorithm: 1, Solution: 1/StandInSolver"
echo "GPU Kernel Time $pass Conv. Elapsed: $ms.0$(( calls * (ms + \${NEW:-0}) % 7 )) ms (average)"
echo "$check $ending"
`;

function batch(cwd, name, args, options) {
  writeFiles(cwd, { "list.txt": LIST, MIOpenDriver: DRIVER });
  return pin("batch_exec", name, ["--cmd_list", "list.txt", "--driver", "./MIOpenDriver", ...args], {
    cwd,
    ...options,
  });
}

test("batch_exec: one side", async (cwd) => {
  await batch(cwd, "one_side", ["--env", "NEW=1"], { formats: ["markdown"], files: ["results.csv"] });
});

test("batch_exec: two sides", async (cwd) => {
  const args = ["--env", "NEW=0", "--env", "NEW=1", "--asked-only", "--rounds", 5];
  await batch(cwd, "two_sides", args, { formats: ALL_FORMATS, files: ["results.csv", "results.new.csv"] });
});

test("miopen_to_ck: a list with a line that is no convolution", async (cwd) => {
  writeFiles(cwd, { "list.txt": `${LIST}MIOpenDriver pool -n 8\n` });
  await pin("miopen_to_ck", "convert", ["list.txt"], { cwd, files: ["list_ck_profiler.txt"] });
  await pin("miopen_to_ck", "validate", ["list.txt", "--validate"], { cwd });
});
