// A sample of bench/why.ts.
import assert from "node:assert/strict";
import { buildCalculator, checkAmd, checkNvidia } from "../../bench/why/agreement.ts";
import { test } from "../support/harness.ts";
import { HIP_TOOLS, why } from "../support/kernels.ts";

function assertAgrees(checks, kernels) {
  assert.deepEqual(checks.flatMap(({ faults }) => faults), []);
  assert.deepEqual(checks.map((check) => check.kernels), checks.map(() => kernels));
  assert.ok(checks.some(({ spilling }) => spilling > 0));
  const limits = checks.flatMap((check) => [...check.limits]);
  assert.ok(limits.includes("registers") && limits.includes("shared memory"), limits.join());
}

test("why agrees with ptxas -v and CUDA's occupancy calculator", async (cwd) => {
  const calculator = buildCalculator(cwd);
  const checks = [];
  for (const sm of [80, 120]) checks.push(await checkNvidia((args) => why(cwd, args), cwd, sm, 12, calculator));
  assertAgrees(checks, 12);
}, { needs: ["nvcc", "ptxas"] });

test("why agrees with LLVM", async (cwd) => {
  const checks = [];
  for (const target of ["gfx942", "gfx1100"]) checks.push(await checkAmd((args) => why(cwd, args), cwd, [target], 10));
  assertAgrees(checks, 10);
}, { needs: HIP_TOOLS });
