import { resolve } from "node:path";
import { defineCommand, type Values } from "../../cli/command.ts";
import { UserError } from "../../core/errors.ts";
import { checkWritable, isSameFile, writeAtomic } from "../../system/files.ts";
import { typable } from "../../system/invocation.ts";
import { note, printText, warn } from "../../system/terminal.ts";
import { reviewKernels } from "../review.ts";
import { prepare, writePatched } from "./patching.ts";

const ARGUMENTS = {
  input: {
    flags: ["IN"],
    metavar: "FILE",
    type: "text",
    required: true,
    help: "the dispatcher's assembly; - is stdin",
  },
  output: {
    flags: ["OUT"],
    metavar: "FILE",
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

type PatchRun = Values<typeof ARGUMENTS>;

/** The files that the flags name as results. Refuses a call that would do nothing, or lose one file to another. */
function outputsOf({ input, output, check, dryRun, report, json, aggregate }: PatchRun): string[] {
  if (output === undefined && !check && !dryRun && !report && json === undefined && aggregate === undefined) {
    throw new UserError(`Expected IN OUT MAX TARGET. See \`${typable("patch_dispatcher --help")}\`.`);
  }
  if (aggregate !== undefined && (check || dryRun)) {
    throw new UserError("--check and --dry-run write no aggregate. Leave out --aggregate.");
  }
  const extras = [json, aggregate].filter((path) => path !== undefined);
  const outputs = output === undefined ? extras : [output, ...extras];
  const same = (a: string, b: string): boolean => resolve(a) === resolve(b) || isSameFile(a, b);
  const overInput = extras.find((path) => path !== "-" && same(path, input));
  const namedTwice = outputs.find((path, i) => outputs.slice(0, i).some((other) => same(path, other)));
  const clash = overInput ?? namedTwice;
  if (clash) throw new UserError(`${clash === "-" ? "stdout" : clash} is named for two things. Choose another name.`);
  for (const path of extras) if (path !== "-") checkWritable(path);
  return outputs;
}

function deliver(path: string, text: string): void {
  if (path === "-") printText(text);
  else writeAtomic(path, text);
}

/** Patches, checks or reports, and gives the exit status. */
async function runPatch(options: PatchRun): Promise<number> {
  const { output, check, dryRun, report, json, aggregate } = options;
  const outputs = outputsOf(options);
  const prepared = await prepare({ ...options, outputs });
  const { plan } = prepared;
  const kernels = check || report || json !== undefined ? reviewKernels(plan) : [];
  const patches = output !== undefined && !check && !dryRun;
  // Text for people makes way for a file on stdout.
  const stdoutTaken = [patches ? output : undefined, json, aggregate].includes("-");
  const show = (text: string): void => stdoutTaken ? note(text.trimEnd()) : printText(text);

  if (patches) writePatched(prepared, output, (line) => show(line + "\n"));
  if (aggregate !== undefined) deliver(aggregate, JSON.stringify(plan.callees, null, 2));
  if (json !== undefined || dryRun || report || check) {
    // Tables bring a library that takes as long to load as a small patch takes in all.
    const { formatCheck, formatEdits, formatReport, formatReportJson } = await import("./report.ts");
    if (json !== undefined) deliver(json, formatReportJson(prepared, kernels));
    if (dryRun) show(formatEdits(plan));
    if (report) show(formatReport(prepared, kernels));
    if (check) show(formatCheck(plan.listing.file, kernels));
  }
  prepared.warnings.forEach(warn);
  return check && kernels.some(({ shortfalls }) => shortfalls.length > 0) ? 1 : 0;
}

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
  run: runPatch,
});
