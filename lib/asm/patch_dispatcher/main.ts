import { resolve } from "node:path";
import { UserError } from "../../core/errors.ts";
import { checkWritable, isSameFile, writeAtomic } from "../../system/files.ts";
import { typable } from "../../system/invocation.ts";
import { note, printText, warn } from "../../system/terminal.ts";
import { reviewKernels } from "../review.ts";
import { prepare, writePatched } from "./patching.ts";
import { formatCheck, formatEdits, formatReport, formatReportJson } from "./report.ts";

/** A path may be `-`, for stdin or stdout. */
export interface PatchRun {
  input: string;
  output: string | undefined;
  /** The aggregate file, or a folder of records. */
  callees: string;
  target: string;
  skipLeaves: boolean;
  check: boolean;
  dryRun: boolean;
  report: boolean;
  /** Where the report goes as JSON. */
  json: string | undefined;
  /** Where the callees' merged figures go. */
  aggregate: string | undefined;
}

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
export async function runPatch(options: PatchRun): Promise<number> {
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
  if (json !== undefined) deliver(json, formatReportJson(prepared, kernels));
  if (dryRun) show(formatEdits(plan));
  if (report) show(formatReport(prepared, kernels));
  if (check) show(formatCheck(plan.listing.file, kernels));
  prepared.warnings.forEach(warn);
  return check && kernels.some(({ shortfalls }) => shortfalls.length > 0) ? 1 : 0;
}
