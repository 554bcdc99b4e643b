import type { Values } from "../../cli/command.ts";
import { CK_ARGUMENTS } from "../ck_flags.ts";

export const ARGUMENTS = {
  input: {
    flags: ["INPUT"],
    metavar: "FILE",
    type: "text",
    required: true,
    help: "a list, log, CSV or script of commands; - is stdin",
  },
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

export type ConvertFileOptions = Values<typeof ARGUMENTS>;
