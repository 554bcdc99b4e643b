/**
 * Writes the register and stack needs of separately compiled callees into AMDGPU kernel descriptors.
 * {@link patchAssembly} works out the edits, and {@link applyEdits} makes them. Neither touches a file.
 *
 * @module
 */
export type { Edit } from "./bytes.ts";
export { applyEdits, type Patch, patchAssembly, type PatchedKernel, type PatchOptions } from "./patch.ts";
export type { Resources } from "./resources.ts";
export type { Allocation } from "./rules.ts";
