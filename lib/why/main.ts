import { inputError, UserError } from "../core/errors.ts";
import { publish } from "../experiment/publish.ts";
import { checkReports, type ReportPaths } from "../experiment/report_files.ts";
import type { Contents } from "../kernels/facts.ts";
import { readKernels } from "../kernels/files.ts";
import type { Findings } from "../report/findings.ts";
import { formatTerminal } from "../report/terminal.ts";
import { inputName } from "../system/files.ts";
import { blocksOfReview } from "./blocks.ts";
import { withInstructions } from "./disassembly.ts";
import { type Build, type Review, reviewBuilds, type ReviewOptions, STATUSES } from "./review.ts";

export interface WhySettings extends ReviewOptions {
  /** The old build, and the new. */
  paths: readonly [string, string];
  reports: ReportPaths;
}

function noKernelError(file: string, { uncompiled }: Contents): UserError {
  if (uncompiled === 0) return inputError({ file }, "it holds no GPU kernel", "Give the file that has the kernels");
  const next = "Link it, or compile it for a processor, as with -arch=sm_90";
  return inputError({ file }, "its GPU code is only PTX or bitcode, which has no registers yet", next);
}

function readBuild(path: string): Build {
  const label = inputName(path);
  const contents = readKernels([path]);
  if (contents.kernels.length === 0) throw noKernelError(label, contents);
  return { label, ...contents };
}

function findingsOf(review: Review): Findings {
  return {
    status: STATUSES[review.verdict],
    refusal: review.refusal,
    warnings: review.warnings,
    text: (colour) => formatTerminal(blocksOfReview(review, "terminal"), colour),
    content: async () => (await import("./content.ts")).contentOfReview(review),
  };
}

/** Compares the kernels of two builds, and writes the reports. Gives the exit status. */
export async function runWhy({ paths, reports, ...options }: WhySettings): Promise<number> {
  if (paths.every((path) => path === "-")) {
    throw new UserError("Only one side can be stdin. Name a file for the other.");
  }
  await checkReports(reports, paths);
  const review = reviewBuilds(readBuild(paths[0]), readBuild(paths[1]), options);
  return await publish(findingsOf(await withInstructions(review)), reports);
}
