import { defineCommand } from "../../cli/command.ts";

const ARGUMENTS = {
  input: { flags: ["IN"], type: "text", required: true, help: "the dispatcher's assembly; - is stdin" },
  output: {
    flags: ["OUT"],
    type: "text",
    help: "the patched assembly, which may be IN; - is stdout. Leave it out just to check or report",
  },
  callees: {
    flags: ["MAX"],
    type: "text",
    required: true,
    help: "the callees' aggregate JSON, or a folder of their records (.json) or assembly (.s)",
  },
  target: { flags: ["TARGET"], type: "text", required: true, help: "such as gfx942, gfx90a:xnack- or gfx11-generic" },
  check: { flags: ["--check"], type: "switch", help: "patch nothing; exit 1 if a kernel of IN asks for too little" },
  dryRun: { flags: ["--dry-run"], type: "switch", help: "patch nothing; show each edit" },
  report: { flags: ["--report"], type: "switch", help: "show each kernel's registers, scratch and waves" },
  json: { flags: ["--json"], type: "text", metavar: "FILE", help: "write the report as JSON; - is stdout" },
  aggregate: {
    flags: ["--aggregate"],
    type: "text",
    metavar: "FILE",
    help: "write the callees' merged figures; - is stdout",
  },
  skipLeaves: { flags: ["--skip-leaves"], type: "switch", help: "leave kernels that surely call nothing as they are" },
} as const;

export const patchDispatcher = defineCommand({
  description:
    "Gives each kernel in AMDGPU assembly enough registers and stack for its separately compiled callees.\n" +
    "Exit status: 0 done; 1 refused, bad usage, or --check found too little.",
  examples: [
    "patch_dispatcher common_device.s patched.s max.json gfx942",
    "patch_dispatcher common_device.s patched.s records/ gfx942:xnack- --report --aggregate max.json",
    "patch_dispatcher --check patched.s max.json gfx942",
  ],
  arguments: ARGUMENTS,
  run: async (flags) => (await import("./main.ts")).runPatch(flags),
});
