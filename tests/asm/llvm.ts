import assert from "node:assert/strict";
import { join } from "node:path";
import { run } from "../support/harness.ts";

export const LLVM = { needs: ["clang-22", "llvm-mc-22", "llvm-objdump-22"] };

async function quietly(argv, stdin) {
  const { code, stdout, stderr } = await run(argv, { stdin });
  assert.deepEqual({ code, stderr }, { code: 0, stderr: "" }, argv.join(" "));
  return stdout;
}

export function compile(source, target, flags = []) {
  const hip = "-x hip --offload-device-only --no-gpu-bundle-output -nogpulib -nogpuinc -O2 -S -o -".split(" ");
  return quietly(["clang-22", ...hip, `--offload-arch=${target}`, ...flags, source]);
}

/** Assembles without a warning, and gives a function that reads a kernel's descriptor from the object. */
export async function assemble(folder, text, target, features = "") {
  const object = join(folder, "out.o");
  const cpu = `-mcpu=${target.split(":")[0]}`;
  const options = ["-triple=amdgcn-amd-amdhsa", cpu, `-mattr=${features}`, "-filetype=obj", "-o", object];
  await quietly(["llvm-mc-22", ...options], text);
  return async (kernel) => {
    const dump = await quietly(["llvm-objdump-22", "-D", `--disassemble-symbols=${kernel}.kd`, object]);
    return Object.fromEntries([...dump.matchAll(/\.amdhsa_(\w+) (\d+)/g)].map(([, key, value]) => [key, +value]));
  };
}

/** Assembles, and gives every kernel's descriptor as the object holds it. */
export async function descriptorsOf(folder, text, target) {
  await assemble(folder, text, target);
  const dump = await quietly(["llvm-objdump-22", "-D", "--section=.rodata", join(folder, "out.o")]);
  const blocks = [...dump.matchAll(/\.amdhsa_kernel (\S+)([^]*?)\.end_amdhsa_kernel/g)];
  return Object.fromEntries(blocks.map(([, name, block]) => {
    const fields = Object.fromEntries(
      [...block.matchAll(/\.amdhsa_(\w+) (\d+)/g)].map(([, key, value]) => [key, +value]),
    );
    const scratchOn = fields.enable_private_segment ?? fields.system_sgpr_private_segment_wavefront_offset;
    return [name, { ...fields, scratchOn }];
  }));
}
