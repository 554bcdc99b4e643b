import { join } from "node:path";
import { ROOT } from "./harness.ts";
import { succeed } from "./project.ts";

/** With NumPy, PyTorch and JAX for the CPU. `.ci/python` installs it. */
export const PYTHON = join(ROOT, ".tools/python/bin/python3");

/** Builds the stand-in for CUDA's driver and CUPTI, and gives its path. */
export async function buildStandInCuda(folder, name = "libcuda.so.1") {
  const path = join(folder, name);
  await succeed([
    "cc",
    "-shared",
    "-fPIC",
    `-Wl,-soname,${name}`,
    "-o",
    path,
    join(ROOT, "tests/support/stand_in_cuda.c"),
  ]);
  return path;
}
