// Builds stand-in libraries with the symbols of cuFFT and hipFFT.
import assert from "node:assert/strict";
import { join } from "node:path";
import { ROOT, run } from "../../support/harness.ts";

export async function compile(folder, library, source, ...flags) {
  const link = [`-L${folder}`, `-Wl,-rpath,${folder}`, "-Wl,--no-as-needed", ...flags, "-lm"];
  const { code, stderr } = await run(["cc", "-shared", "-fPIC", source, ...link, "-o", join(folder, library)]);
  assert.equal(code, 0, stderr);
  return join(folder, library);
}

const source = (name) => join(ROOT, "tests/fft/fft_bench", `stand_in_${name}.c`);
const runtime = (folder, name, ...flags) => compile(folder, name, source("runtime"), ...flags);
export const fft = (folder, name, prefix, ...flags) =>
  compile(folder, name, source("fft"), `-DFFT=${prefix}`, ...flags);

export async function cufft(folder, { canWait = true } = {}) {
  await runtime(folder, "libcudart.so", "-DRT=cuda", ...canWait ? ["-DWAIT=cuStreamWaitValue32_v2"] : []);
  return fft(folder, "libcufft.so", "cufft", "-DCOST=0.25", "-lcudart");
}

export async function hipfft(folder) {
  await runtime(folder, "libamdhip64.so", "-DRT=hip", "-DWAIT=hipStreamWaitValue32");
  return fft(folder, "libhipfft.so", "hipfft", "-DCOST=0.5", "-DPOINTER_PLANS", "-lamdhip64");
}
