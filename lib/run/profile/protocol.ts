// Runs a program as it is, and takes its GPU time from the records of its kernels.
import { join } from "node:path";
import { asUserError, UserError } from "../../core/errors.ts";
import { GPU_TIME, totalOf } from "../../core/parts.ts";
import { failure, type Outcome } from "../../core/process_record.ts";
import { processFailure, type ProcessResult } from "../../core/process_result.ts";
import { TRACED } from "../../results/profile/names.ts";
import type { CommandJob } from "../command/job.ts";
import { commandProtocol, toResults } from "../command/protocol.ts";
import { injectionVariables, rangeVariables } from "../cupti/paths.ts";
import type { Protocol } from "../protocol.ts";

const LOGS = "profile";
const ROCPROF_FLAGS = ["--kernel-trace", "--memory-copy-trace", "--output-format", "csv"];

function rangeOf({ figures }: CommandJob): string | undefined {
  return figures.kind === "profile" ? figures.range : undefined;
}

async function readOutcome(job: CommandJob, result: ProcessResult, folder: string): Promise<Outcome> {
  const failed = processFailure(result);
  if (failed) return failed;
  const { readCuptiLogs, readRocprofTraces } = await import("./logs.ts");
  try {
    const parts = job.profiler?.rocprof ? readRocprofTraces(folder) : readCuptiLogs(folder, rangeOf(job));
    return { name: GPU_TIME, status: "ok", ...totalOf(parts), unit: "ms", higherIsBetter: false, timing: TRACED };
  } catch (error) {
    return failure("no_profile", asUserError(error).message.replace(/\.$/, ""));
  }
}

const profileProtocol: Protocol<CommandJob> = {
  launch(task, seat) {
    const { data } = task.job;
    const { rocprof, preload } = data.profiler ?? {};
    // The program names no cases, so it is asked for none.
    const plain = commandProtocol.launch({ ...task, cases: undefined }, seat);
    const launch = { ...plain, files: { ...plain.files, [`${LOGS}/`]: "" } };
    const folder = join(seat.scratch, LOGS);
    if (rocprof) return { ...launch, argv: [rocprof, ...ROCPROF_FLAGS, "-d", folder, "--", ...launch.argv] };
    const ofRange = rangeOf(data) === undefined ? {} : rangeVariables(seat.tools);
    const timedEnv = { ...injectionVariables(seat.tools, join(folder, "log")), ...ofRange };
    return { ...launch, timedEnv, preload };
  },

  async read(task, result, { scratch }) {
    return { results: toResults(task, [await readOutcome(task.job.data, result, join(scratch, LOGS))]) };
  },
};

async function setUp(tools: string): Promise<void> {
  const fault = await (await import("../cupti/build.ts")).buildCollector(tools);
  if (fault) {
    throw new UserError(`--profile builds a small library on the machine that runs the program, but ${fault}.`);
  }
}

/** The protocol for a plan's commands, profiled or not. */
export function protocolOfCommands(jobs: readonly CommandJob[]): Protocol<CommandJob> {
  if (!jobs.some(({ profiler }) => profiler)) return commandProtocol;
  return jobs.every(({ profiler }) => profiler?.rocprof) ? profileProtocol : { ...profileProtocol, setUp };
}
