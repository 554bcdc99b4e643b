import assert from "node:assert/strict";
import { labelLongKernels } from "../../lib/core/kernel_names/case_labels.ts";
import { formatPairs } from "../../lib/report/pairs/terminal.ts";
import { gemmName, SHAPES } from "./kernels.ts";
import { caseOf, resultsOf, setOf } from "./samples.ts";

Deno.test("the terminal shortens kernels' names to what differs, with or without a second side", () => {
  const side = (label) => setOf(label, SHAPES.map((shape) => caseOf(`${gemmName(shape)} grid=8x1x1`, 1)));
  for (const results of [resultsOf(side("old"), side("new")), resultsOf(side("old"))]) {
    const lines = formatPairs(results, false).split("\n");
    for (const shape of SHAPES) {
      const own = lines.filter((line) => line.includes(`GemmShape<${shape}>`));
      assert.equal(own.length, 1);
      assert.ok(own[0].includes(" grid=8x1x1 ") && own[0].length < 170, own[0]);
    }
  }
});

Deno.test("two kernels that their own files label alike get labels of their own", () => {
  const side = (label, shape) => setOf(label, [caseOf(gemmName(shape), 1, { label: "Kernel<…>" }), caseOf("copy", 1)]);
  const { comparisons: [{ cases }] } = resultsOf(side("old", SHAPES[0]), side("new", SHAPES[1]));
  assert.equal(new Set(cases.map(({ label }) => label)).size, 3);
});

Deno.test("only kernels lose part of their names in a table", () => {
  const whole = [
    "BM_sort<std::vector<int>>/1024",
    `tests/kernels/test_attention.py::test_forward[${"causal-".repeat(9)}]`,
    `reduce T=std::complex<float> ${"Elements=1024 ".repeat(5)}Entropy=1`,
  ];
  assert.deepEqual(labelLongKernels([...whole, "_Z3addPf"]), [...whole, "add"]);
  assert.deepEqual(labelLongKernels(["add", "_Z3addPf"]), ["add", "_Z3addPf"]);
});
