import { asUserError } from "../../../core/errors.ts";
import { failure, type Outcome } from "../../../core/process_record.ts";
import type { ProcessResult } from "../../../core/process_result.ts";
import { splitLines } from "../../../core/text.ts";
import { casesOf, type Task } from "../../../run/plan.ts";
import { type Answer, type Protocol, singleCase } from "../../../run/protocol.ts";
import { removeIfPresent, statOf } from "../../../system/files.ts";
import { readText } from "../../../system/text_files.ts";
import {
  benchArguments,
  type BenchCall,
  type BenchSetup,
  listArguments,
  readBenchOutput,
  readListOutput,
  TOKEN_MARK,
} from "../../bench_protocol.ts";
import { parseProfileLog } from "../../profile_log.ts";

/** A process of fft_bench that times a list of problems: those of its task. */
export interface ListJob extends BenchSetup {
  env?: Readonly<Record<string, string>>;
}

/** A process that times one problem. */
export interface ProblemJob extends ListJob, BenchCall {
  /** Turns on rocFFT's profile log, in a file whose path begins with this. */
  profilePrefix?: string;
}

export type BenchJob = ProblemJob | ListJob;

function isForOneProblem(job: BenchJob): job is ProblemJob {
  return "transform" in job;
}

/** The tokens of a task's cases, in the order in which they are to run. */
function tokensOf({ work, cases = [] }: Task<BenchJob>): string[] {
  const names = new Map(casesOf(work).map(({ id, name }) => [id, name]));
  return cases.map((id) => names.get(id) ?? id);
}

function withLaunches(outcome: Outcome, path: string): Outcome {
  try {
    if (outcome.status !== "ok") return outcome;
    const launches = parseProfileLog(statOf(path) ? readText(path) : "", "the profile log");
    if (launches.length > 0) return { ...outcome, extra: { launches } };
    return { ...outcome, ...failure("no_profile", "no kernel was logged: only rocFFT writes a profile log") };
  } catch (error) {
    return { ...outcome, ...failure("bad_profile", asUserError(error).message) };
  } finally {
    removeIfPresent(path);
  }
}

function readList(task: Task<BenchJob>, result: ProcessResult): Answer {
  const { job, cases = [] } = task;
  const answered = readListOutput(result, tokensOf(task), job.data);
  const results = cases.flatMap((id, place) =>
    job.sides.flatMap((side, library) => {
      const outcomes = answered.get(place) ?? [];
      const outcome = outcomes[library] ?? outcomes[0];
      return outcome ? { case: id, side, ...outcome } : [];
    })
  );
  return { results };
}

/** fft_bench warns on stderr where it could not time in the way that was asked, and nobody else would see that. */
function withWarnings(answer: Answer, { stderr }: ProcessResult): Answer {
  if (!answer.results.some(({ timing }) => timing === "launch")) return answer;
  const warnings = splitLines(stderr).flatMap((line) => /^warning: (.*)/.exec(line)?.[1] ?? []);
  return { ...answer, warnings: warnings.map((warning) => `The bench says that ${warning}`) };
}

export const benchProtocol: Protocol<BenchJob> = {
  launch(task, { device }) {
    const job = task.job.data;
    // Times must have a decimal point in any locale, and each process starts sooner with none to load.
    const env = { LC_ALL: "C", ...job.env };
    if (!isForOneProblem(job)) {
      return { argv: listArguments(job, tokensOf(task), device), env, renewsLimit: TOKEN_MARK };
    }
    const argv = benchArguments(job, device);
    if (job.profilePrefix === undefined) return { argv, env };
    return {
      argv,
      env: { ...env, ROCFFT_LAYER: "4", ROCFFT_LOG_PROFILE_PATH: job.profilePrefix + crypto.randomUUID() },
    };
  },
  read(task, result, { launch }) {
    const job = task.job.data;
    if (!isForOneProblem(job)) return withWarnings(readList(task, result), result);
    const outcomes = readBenchOutput(result, job);
    const profile = launch.env?.ROCFFT_LOG_PROFILE_PATH;
    if (profile === undefined) return withWarnings(singleCase(task, outcomes), result);
    return singleCase(task, outcomes.map((outcome) => withLaunches(outcome, profile)));
  },
};
