import assert from "node:assert/strict";
import { formatProblemRecord } from "../../../lib/fft/listing.ts";
import { BUILT_IN } from "../../../lib/fft/suites/built_in.ts";
import { expandRule } from "../../../lib/fft/suites/rule.ts";
import { sha256 } from "../../../lib/system/fingerprint.ts";
import { ROOT, run, scriptArgv } from "../../support/harness.ts";
import { refuses, succeeds, test } from "../multi_gpu/support.ts";

// Problems, tags, and the SHA-256 of the records that the original lists: ROCm 7.2.2, with the later sizes of partial_pass.
const ORIGINAL = {
  all: [2088, 152, "d3a985254b06"],
  batch_const_count: [1632, 32, "4137fe21cd59"],
  batched_1d: [576, 64, "0182e45e1e26"],
  batched_1d_small_r2c: [144, 8, "db3b6cb08d57"],
  benchmarks: [992, 48, "db7809822d5d"],
  generated1d: [2576, 16, "7d21305a2003"],
  generated2d: [1776, 16, "259a94781680"],
  generated3d: [1472, 16, "b189be2d85cc"],
  large1d: [88, 8, "427a1b4ae908"],
  large_1d_extended: [2320, 8, "e6aa62b37c4f"],
  large_prime_extended: [88224, 16, "40656a59b5fa"],
  md: [736, 16, "1fa6ec7a7ad0"],
  mgpu: [24, 12, "03adbd7e7226"],
  misc2d: [64, 16, "0d186a2609f8"],
  misc3d: [32, 16, "8536e6f3ad2f"],
  mixed1d: [3312, 16, "9e6639a71f7a"],
  mpi: [20, 4, "28157c751f5f"],
  non_supported_lengths_1D: [21104, 16, "ee317bd5d203"],
  partial_pass: [1664, 8, "cde29030c3e1"],
  prime: [2624, 16, "a1743c2e0e08"],
  prime_2D: [688, 16, "5a58658dc842"],
  prime_3D: [688, 16, "e10bed660b04"],
  prime_limited: [48, 16, "3f2cc0490dd8"],
  qa: [132, 14, "a13265f551b9"],
  short_test: [32, 8, "827cd56a50b0"],
  simpleL1D: [56, 8, "0db6e718c8e1"],
  small_prime_extended: [16272, 16, "cce2d15476ed"],
  strongScaling: [10, 10, "0312fb00ed33"],
  tuning_2D_example: [3, 1, "5a513dea0105"],
  tuning_example: [33, 11, "15f6b2c01e56"],
  tuning_suite: [116, 10, "91276c27ac08"],
  unbatched_1d: [3152, 64, "2491033496c2"],
  weakScaling: [10, 10, "b7650ab43b2a"],
};

Deno.test("each built-in suite lists the original's records, in its order", () => {
  const ours = [...BUILT_IN].map(([name, { rules }]) => {
    const problems = rules().flatMap((rule) => [...expandRule(rule)]);
    const tags = new Set(problems.map(({ tag }) => tag));
    return [name, [problems.length, tags.size, sha256(problems.map(formatProblemRecord).join("\n")).slice(0, 12)]];
  });
  assert.deepEqual(Object.fromEntries(ours), ORIGINAL);
});

test("--list prints a suite without a bench, and ends quietly on a closed pipe", async (folder) => {
  const { stdout } = await succeeds(folder, "run -S md --list");
  assert.equal(sha256(stdout.trimEnd()).slice(0, 12), ORIGINAL.md[2]);
  const piped = await run([
    "bash",
    "-c",
    'set -o pipefail; "$@" run -S prime -l | head -n 1',
    "-",
    ...scriptArgv("rocfft_perf"),
  ]);
  assert.deepEqual([piped.code, piped.stderr, piped.stdout.slice(0, 21)], [0, "", "Problem(length=(11,),"]);
});

test("`suites` shows each with its size and purpose", async (folder) => {
  const rows = (await succeeds(folder, "suites")).stdout.trim().split("\n").slice(1).map((row) => row.split(/ {2,}/));
  assert.deepEqual(
    rows.map((row) => row.slice(0, 3).join()).sort(),
    Object.entries(ORIGINAL).map(([name, [problems, tags]]) => `${name},${problems},${tags}`).sort(),
  );
  assert.ok(rows.every((row) => row.length === 4));
});

test("an unknown suite is named, with the nearest one", async (folder) => {
  await refuses(folder, "run -S strong_scaling -l", /"strong_scaling"\. Did you mean strongScaling\?/);
  await refuses(folder, "run -S benchmark -l", /Did you mean benchmarks\?/);
  await refuses(folder, "run -S constructor -l", /"constructor"\. `rocfft_perf suites` lists them/);
  await refuses(folder, "run -S absent.py:mine -l", /suite file "absent.py": no such file/);
});

test("the commands that compare runs do not load the suites", async () => {
  const { stdout } = await run([Deno.execPath(), "info", "--json", `${ROOT}/scripts/rocfft_perf.ts`]);
  const modules = new Map(JSON.parse(stdout).modules.map((module) => [module.specifier, module.dependencies ?? []]));
  const loaded = new Set([...modules.keys()].filter((specifier) => specifier.endsWith("/analysis/commands.ts")));
  for (const specifier of loaded) {
    for (const { code, isDynamic } of modules.get(specifier) ?? []) if (code && !isDynamic) loaded.add(code.specifier);
  }
  assert.ok([...loaded].some((specifier) => specifier.endsWith("/results/dat.ts")));
  assert.deepEqual([...loaded].filter((specifier) => /lib\/fft\/suites\/|suites\/load\.ts/.test(specifier)), []);
});
