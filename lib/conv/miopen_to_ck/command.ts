import { defineCommand } from "../../cli/command.ts";
import { CK_ARGUMENTS } from "../ck_flags.ts";

const ARGUMENTS = {
  input: { flags: ["INPUT"], type: "text", required: true, help: "a list, log, CSV or script of commands; - is stdin" },
  output: {
    flags: ["-o", "--output"],
    type: "text",
    metavar: "FILE",
    help: "where the lines go; - is stdout [INPUT without its extension, then _ck_profiler.txt]",
  },
  validate: { flags: ["--validate"], type: "switch", help: "check every line, show five, and write nothing" },
  directions: {
    flags: ["--direction"],
    type: "text",
    choices: ["fwd", "bwd", "wrw", "all"],
    many: "repeat",
    help: "convert this direction whatever -F says; may be repeated",
  },
  type: {
    flags: ["--dtype"],
    type: "text",
    choices: ["fp32", "fp16", "bf16", "int8"],
    help: "use this type whatever the line says",
  },
  ...CK_ARGUMENTS,
  verify: { flags: ["--verify"], type: "toggle", help: "have ckProfiler check its results [on]" },
  unique: { flags: ["--unique"], type: "switch", help: "write each distinct line once" },
  program: {
    flags: ["--program"],
    type: "text",
    metavar: "COMMAND",
    help: "start each line with this, such as ./bin/ckProfiler, so that it can be run",
  },
} as const;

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
