import { type Arguments, defineCommand } from "../cli/command.ts";
import { filterOf, VERDICT_ARGUMENTS } from "../cli/flags/judging.ts";
import { FORMAT_ARGUMENTS, REPORT_ARGUMENTS, reportsOf } from "../cli/flags/reporting.ts";

const ARGUMENTS = {
  reference: {
    flags: ["OLD"],
    metavar: "FILE",
    type: "text",
    required: true,
    help: "a program, library, cubin, ptxas -v log, AMDGPU assembly or code object, or a folder such as Triton's cache",
  },
  now: { flags: ["NEW"], metavar: "FILE", type: "text", required: true, help: "the same of the new build" },
  filter: { ...VERDICT_ARGUMENTS.filter, help: "keep only the kernels whose name or processor matches" },
  block: {
    flags: ["--block"],
    type: "integer",
    min: 1,
    max: 1024,
    metavar: "THREADS",
    help: "the size of block for occupancy [a kernel's launch bounds, else 256]",
  },
  ...FORMAT_ARGUMENTS,
  font: { ...REPORT_ARGUMENTS.font, help: "a font for the PDF, for letters such as CJK" },
} as const satisfies Arguments;

export const why = defineCommand({
  description:
    "Shows what changed in each kernel between two builds: registers, spills, shared memory, occupancy and\n" +
    "machine code. It needs no GPU.\n" +
    "Exit status: 1 a kernel starts to spill or loses occupancy; 2 bad input; 3 no answer; else 0.",
  examples: [
    "why old/libkernels.so new/libkernels.so",
    "why old.log new.log --block 128 --markdown comment.md",
    "why old/triton-cache new/triton-cache --filter matmul",
  ],
  arguments: ARGUMENTS,
  usual: ["filter", "block", "markdown", "json"],
  async run({ reference, now, block, ...flags }) {
    const filter = filterOf(flags.filter);
    const settings = { paths: [reference, now] as const, filter, threads: block, reports: reportsOf(flags) };
    return await (await import("./main.ts")).runWhy(settings);
  },
});
