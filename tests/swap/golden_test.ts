import { ALL_FORMATS, pin } from "../support/golden.ts";
import { test, writeFiles } from "../support/harness.ts";

const NEEDS = { needs: ["flock"] };

// Stand-ins: a kernel is a line of shell that sets a weight, and the figures are made up from it.
const PROJECT = {
  "build.sh": `#!/bin/sh
if grep -q broken kernels/k.cuh || [ "$1" = 64 ]; then echo "error: it does not compile" >&2; exit 1; fi
{ cat kernels/k.cuh; echo "tile=\${1:-1}"; } > prog
`,
  "check.sh": "#!/bin/sh\n! grep wrong prog\n",
  "bench.sh": `#!/bin/sh
. ./prog
echo "time: $((weight * (tile + $1 / tile))).$(( (WAVEKIT_ROUND * (weight + tile)) % 7 ))"
`,
  "kernel_swap.yaml": "artifact: prog\ncheck: ./check.sh\nmetric: 'time:'\nunit: ms\n",
  "kernels/k.cuh": "weight=30\n",
  "kernels_fast/k.cuh": "weight=10\n",
  "kernels_slow/k.cuh": "weight=40\n",
  "kernels_alike/k.cuh": "weight=30 # the same speed\n",
  "kernels_broken/k.cuh": "broken\n",
  "kernels_wrong/k.cuh": "weight=1 # wrong\n",
};

function swap(cwd, name, args, options) {
  writeFiles(cwd, PROJECT);
  return pin("kernel_swap", name, args, { cwd, env: { XDG_STATE_HOME: `${cwd}/.kernel_swap/user` }, ...options });
}

test("kernel_swap: a ranking, with variants that fail", async (cwd) => {
  const args = ["--all", "--build", "./build.sh", "--bench", "./bench.sh 1", "--rounds", 5];
  await swap(cwd, "ranking", args, { formats: ALL_FORMATS });
}, NEEDS);

test("kernel_swap: a ranking in two cases", async (cwd) => {
  const args = ["fast", "slow", "--build", "./build.sh", "--bench", "./bench.sh {N}", "--case", "N=1,4", "--rounds", 5];
  await swap(cwd, "two_cases", args, { formats: ALL_FORMATS });
}, NEEDS);

test("kernel_swap: a sweep", async (cwd) => {
  const sweep = ["--param", "T=4,16,64", "--case", "N=16,256", "--winners", "winners.json"];
  const args = ["fast", "--build", "./build.sh {T}", "--bench", "./bench.sh {N}", ...sweep];
  await swap(cwd, "sweep", args, { formats: ["markdown", "json", "csv"], files: ["winners.json"] });
}, NEEDS);
