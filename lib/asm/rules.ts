/** What a kernel is given. */
export interface Allocation {
  /** All vector registers, AGPRs included. */
  vgprs: number;
  agprs: number;
  /** Where the AGPRs start, on processors that keep them in one file with the VGPRs. */
  accumOffset: number;
  /** All scalar registers, the reserved ones included. */
  sgprs: number;
  /** The scalar registers that code can name by number. */
  numberedSgprs: number;
  /** Stack for each work-item. */
  scratchBytes: number;
}

/** A line that the patcher reads and, if the rule has a `value`, rewrites. */
export interface Rule {
  /**
   * - `symbol`: `.set FUNCTION.name, …`
   * - `maximum`: `.set amdgpu.name, …`
   * - `descriptor`: a directive between `.amdhsa_kernel` and its end
   * - `metadata`: a key between `.amdgpu_metadata` and its end
   */
  place: "symbol" | "maximum" | "descriptor" | "metadata";
  name: string;
  value?: keyof Allocation | 0 | 1 | true;
  /** The line is left alone unless its old value is a literal, or evaluates to zero. */
  onlyIf?: "literal" | "zero";
  /** A kernel without this line is refused. */
  required?: boolean;
}

const TABLE = [
  { place: "symbol", name: "num_vgpr", value: "vgprs" },
  { place: "symbol", name: "num_agpr", value: "agprs" },
  { place: "symbol", name: "numbered_sgpr", value: "numberedSgprs" },
  { place: "symbol", name: "private_seg_size", value: "scratchBytes" },
  { place: "symbol", name: "num_named_barrier", value: 0, onlyIf: "zero" },
  { place: "symbol", name: "uses_vcc" },
  { place: "symbol", name: "uses_flat_scratch", value: 1 },
  { place: "symbol", name: "has_dyn_sized_stack", value: 1 },
  { place: "symbol", name: "has_recursion", value: 1 },
  { place: "symbol", name: "has_indirect_call", value: 1 },

  { place: "maximum", name: "max_num_vgpr", value: "vgprs", onlyIf: "literal" },
  { place: "maximum", name: "max_num_agpr", value: "agprs", onlyIf: "literal" },
  { place: "maximum", name: "max_num_sgpr", value: "numberedSgprs", onlyIf: "literal" },
  { place: "maximum", name: "max_num_named_barrier" },

  { place: "descriptor", name: ".amdhsa_next_free_vgpr", value: "vgprs", required: true },
  { place: "descriptor", name: ".amdhsa_next_free_sgpr", value: "numberedSgprs", required: true },
  { place: "descriptor", name: ".amdhsa_private_segment_fixed_size", value: "scratchBytes" },
  { place: "descriptor", name: ".amdhsa_accum_offset", value: "accumOffset" },
  { place: "descriptor", name: ".amdhsa_uses_dynamic_stack", value: 1 },
  { place: "descriptor", name: ".amdhsa_enable_private_segment", value: 1 },
  { place: "descriptor", name: ".amdhsa_system_sgpr_private_segment_wavefront_offset" },
  { place: "descriptor", name: ".amdhsa_wavefront_size32" },
  { place: "descriptor", name: ".amdhsa_group_segment_fixed_size" },

  { place: "metadata", name: ".vgpr_count", value: "vgprs", onlyIf: "literal", required: true },
  { place: "metadata", name: ".agpr_count", value: "agprs", onlyIf: "literal" },
  { place: "metadata", name: ".sgpr_count", value: "sgprs", onlyIf: "literal", required: true },
  { place: "metadata", name: ".private_segment_fixed_size", value: "scratchBytes", onlyIf: "literal" },
  { place: "metadata", name: ".uses_dynamic_stack", value: true, onlyIf: "literal" },
  { place: "metadata", name: ".symbol" },
  { place: "metadata", name: ".group_segment_fixed_size" },
  { place: "metadata", name: ".sgpr_spill_count" },
  { place: "metadata", name: ".vgpr_spill_count" },
] as const satisfies readonly Rule[];

export type RuleName = typeof TABLE[number]["name"];

// With the same keys in every rule, the loops over a large file stay on V8's fast path.
export const RULES: readonly Rule[] = TABLE.map((
  { place, name, value, onlyIf, required }: Rule,
) => ({ place, name, value, onlyIf, required }));
