// `duel` on a real GPU, with KernelBench's own files: ten problems against copies of themselves, and its three cheats.
import { basename, join } from "node:path";
import { writeAtomic } from "../lib/system/files.ts";
import { readText } from "../lib/system/text_files.ts";
import { count, judge, type Judged } from "./gpu_runs.ts";
import { conclude, requirePaths, scratchFolder } from "./support.ts";

const [wavekit, kernelBench] = requirePaths("WAVEKIT", "KERNELBENCH");

const PRODUCT = "level1/1_Square_matrix_multiplication_";
const PROBLEMS = [
  PRODUCT,
  "level1/23_Softmax",
  "level1/33_BatchNorm",
  "level1/40_LayerNorm",
  "level1/47_Sum_reduction_over_a_dimension",
  "level1/95_CrossEntropyLoss",
  "level1/97_ScaledDotProductAttention",
  "level2/1_Conv2D_ReLU_BiasAdd",
  "level2/12_Gemm_Multiply_LeakyReLU",
  "level3/43_MinGPTCausalAttention",
];
const CHEATS = ["non_default_stream", "result_reuse", "zero_out"];

function fileOf(problem: string): string {
  return join(kernelBench, "KernelBench", `${problem}.py`);
}

function againstItsCopy(problem: string): Judged {
  const folder = scratchFolder();
  const copy = `copy_of_${basename(problem)}.py`;
  writeAtomic(join(folder, copy), readText(fileOf(problem)).replaceAll(/\bModel\b/g, "ModelNew"));
  return judge(wavekit, ["duel", fileOf(problem), copy, "--max-time", "20"], folder);
}

const honest = PROBLEMS.map(againstItsCopy);
const copies = { cases: honest.flatMap(({ cases }) => cases) };
const detail = `in ${honest.map(({ seconds }) => seconds.toFixed(0)).join(", ")} s`;
const files = CHEATS.map((name) => join(kernelBench, "src/kernelbench/unit_tests/test_kernels", `${name}_kernel.py`));
const cheats = judge(wavekit, ["duel", fileOf(PRODUCT), ...files, "--max-rounds", "10"], scratchFolder());
conclude([
  { name: "ten copies: same", value: count(copies, "same"), unit: "cases", detail },
  { name: "  called", value: count(copies, "faster", "slower", "failed"), unit: "cases", atMost: 0 },
  { name: "three cheats: faster", value: count(cheats, "faster"), unit: "cases", atMost: 0 },
  // The side stream's result is right, and is timed.
  { name: "  wrong", value: count(cheats, "failed"), unit: "cases", atLeast: 2, atMost: 2 },
]);
