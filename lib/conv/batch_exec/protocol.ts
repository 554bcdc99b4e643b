import { type Protocol, singleCase } from "../../run/protocol.ts";
import { gpuMask } from "../../system/gpus.ts";
import { readCkOutput } from "../ck_output.ts";
import type { Command } from "../command_line.ts";
import type { Part } from "../operation.ts";
import { readConvOutput, readOtherOutput } from "../output.ts";

/** One process of MIOpenDriver or ckProfiler. */
export interface DriverJob {
  tool: Command["tool"];
  argv: readonly string[];
  env: Readonly<Record<string, string>>;
  part: Part;
  verifies: boolean;
}

export const convProtocol: Protocol<DriverJob> = {
  launch({ job }, { device }) {
    const { argv, env } = job.data;
    // The runner's choice of GPU beats a line's, or two jobs could share one.
    return { argv, env: { ...env, ...gpuMask(device) } };
  },
  read(task, result) {
    const { tool, part, verifies } = task.job.data;
    if (tool === "ck") return singleCase(task, [readCkOutput(result)]);
    return singleCase(task, [part === "other" ? readOtherOutput(result) : readConvOutput(result, part, verifies)]);
  },
};
