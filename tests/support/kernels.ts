import { fixture, runScript } from "./harness.ts";
import { succeed } from "./project.ts";

export const SOURCE = fixture("kernels/kernels.cu");
export const HIP_TOOLS = ["clang-22", "ld.lld-22"];

export const nvcc = (cwd, ...args) => succeed(["nvcc", SOURCE, ...args], { cwd });
export const hipcc = (cwd, ...args) =>
  succeed(["clang-22", "-x", "hip", "-nogpulib", "-nogpuinc", "-O2", SOURCE, ...args], { cwd });

/** The exit status and the JSON, with the kernels also by their labels. */
export async function why(cwd, args, env) {
  const { code, stdout, stderr } = await runScript("why", [...args, "--json", "-"], { cwd, env });
  if (stdout === "") throw new Error(stderr);
  const json = JSON.parse(stdout);
  return { code, stderr, ...json, of: Object.fromEntries(json.kernels.map((kernel) => [kernel.label, kernel])) };
}
