import { defineCommand } from "../../cli/command.ts";
import { ARGUMENTS } from "./flags.ts";

export const miopenToCk = defineCommand({
  description: "Converts MIOpenDriver convolutions to ckProfiler's arguments, one line for each direction.\n" +
    "Exit status: 0 all converted; 1 some could not be, or a file could not be used; 2 bad usage.",
  examples: [
    "miopen_to_ck commands.txt",
    "miopen_to_ck train.log --unique --program ckProfiler -o ck.sh",
    "miopen_to_ck shapes.csv --direction wrw --dtype bf16 --layout NHWC --ck-version tile-2025",
  ],
  arguments: ARGUMENTS,
  run: async (flags) => (await import("./main.ts")).convertFile(flags),
});
