import type { Command } from "../../conv/command_line.ts";
import type { Part } from "../../conv/operation.ts";
import { readCkOutput, readConvOutput, readOtherOutput } from "../../conv/output.ts";
import type { Protocol } from "../../run/plan.ts";
import { gpuMask } from "../../system/gpus.ts";

/** One process of MIOpenDriver or ckProfiler. */
export interface Call {
  tool: Command["tool"];
  argv: readonly string[];
  env: Readonly<Record<string, string>>;
  part: Part;
  verifies: boolean;
}

export const convProtocol: Protocol<Call> = {
  // The runner's choice of GPU beats a line's, or two jobs could share one.
  launch: ({ argv, env }, device) => ({ argv, env: { ...env, ...gpuMask(device) } }),
  read({ tool, part, verifies }, result) {
    if (tool === "ck") return [readCkOutput(result)];
    return [part === "other" ? readOtherOutput(result) : readConvOutput(result, part, verifies)];
  },
};
