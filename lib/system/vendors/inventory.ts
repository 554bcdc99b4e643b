import type { Gpu } from "../../core/machine.ts";
import { findProgram } from "../programs.ts";
import { ToolFailed, UnreadableAnswer } from "../tools.ts";
import { AMD_SMI } from "./amd_smi.ts";
import { NVIDIA_SMI } from "./nvidia_smi.ts";
import { ROCM_SMI } from "./rocm_smi.ts";
import type { VendorTool } from "./vendor_tool.ts";

export type ToolProblem = ToolFailed | UnreadableAnswer;

/** The machine's GPUs, whatever the masks say. */
export interface Inventory {
  gpus: readonly Gpu[];
  /** The tool that listed them. */
  tool?: VendorTool;
  /** Why the tools that are installed listed none. */
  problems: readonly ToolProblem[];
}

export function isToolProblem(error: unknown): error is ToolProblem {
  return error instanceof ToolFailed || error instanceof UnreadableAnswer;
}

export function installedTools(): VendorTool[] {
  return [NVIDIA_SMI, AMD_SMI, ROCM_SMI].filter(({ program }) => findProgram(program));
}

/** Asks each installed tool in turn, until one lists a GPU. */
export async function takeInventory(): Promise<Inventory> {
  const problems: ToolProblem[] = [];
  for (const tool of installedTools()) {
    try {
      const gpus = await tool.list();
      if (gpus.length > 0) return { gpus, tool, problems: [] };
    } catch (error) {
      if (!isToolProblem(error)) throw error;
      problems.push(error);
    }
  }
  return { gpus: [], problems };
}
