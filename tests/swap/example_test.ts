import assert from "node:assert/strict";
import { join } from "node:path";
import { read, ROOT, run, runScript, test, writeFiles } from "../support/harness.ts";

// CI has no CUDA. This stand-in for nvcc makes a program that prints the kernel which it was given.
const NVCC = `#!/bin/sh
{ echo '#!/bin/sh'; echo "cat <<'END'"; cat kernels/matmul.cuh; echo END; } > matmul && chmod +x matmul
`;

test("the example's settings and Makefile build each variant from its own kernel", async (folder) => {
  const cwd = join(folder, "matmul");
  await run(["cp", "-r", join(ROOT, "examples/matmul"), cwd]);
  writeFiles(folder, { nvcc: NVCC });
  assert.equal(
    (await runScript("kernel_swap", ["--all", "--check"], { cwd, env: { NVCC: join(folder, "nvcc") } })).code,
    0,
  );
  for (const name of ["blocked", "hasty", "tiled"]) {
    assert.equal((await run([join(cwd, `build/matmul_${name}`)])).stdout, read(cwd, `kernels_${name}/matmul.cuh`));
  }
}, { needs: ["make"] });
