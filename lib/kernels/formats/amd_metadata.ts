// AMD's metadata, which a code object holds as MessagePack and assembly as YAML. LLVM's AMDGPUUsage lists its keys.
import { fieldsOf, isRecord } from "../../core/json.ts";
import { product } from "../../core/numbers.ts";
import type { Facts } from "../facts.ts";
import { Damage } from "./source.ts";

function factsOfItem(item: unknown, target: string): Facts {
  if (!isRecord(item) || typeof item[".symbol"] !== "string") throw new Damage("a kernel's metadata has no .symbol");
  const count = (key: string, absent?: number): number => {
    const value = item[key] ?? absent;
    if (typeof value === "number" && Number.isInteger(value) && value >= 0) return value;
    throw new Damage(`a kernel's metadata has no number for ${key}`);
  };
  const required = item[".reqd_workgroup_size"];
  const waveSize = count(".wavefront_size", 64);
  return {
    name: item[".symbol"].replace(/\.kd$/, ""),
    target,
    registers: count(".vgpr_count"),
    scalarRegisters: count(".sgpr_count"),
    stackBytes: count(".private_segment_fixed_size"),
    sharedBytes: count(".group_segment_fixed_size"),
    spilledRegisters: count(".vgpr_spill_count", 0),
    spilledScalarRegisters: count(".sgpr_spill_count", 0),
    mostThreads: count(".max_flat_workgroup_size", 0) || undefined,
    requiredThreads: Array.isArray(required) && product(required) || undefined,
    waveSize,
    // Version 4 of the code object does not say, and it is the compiler's default.
    usesWgp: !target.startsWith("gfx9") && Boolean(item[".workgroup_processor_mode"] ?? true),
  };
}

/** `target` serves where the metadata names none. */
export function readAmdMetadata(metadata: unknown, target = ""): Facts[] {
  const { "amdhsa.kernels": items = [], "amdhsa.target": named = target } = fieldsOf(metadata);
  const [, processor, features] = /(gfx[^:]+):?(.*)/.exec(String(named)) ?? [];
  if (!processor || !Array.isArray(items)) throw new Damage("its metadata names no processor, or no kernels");
  return items.map((item) => ({ ...factsOfItem(item, processor), variant: features || undefined }));
}
