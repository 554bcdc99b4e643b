import { UserError } from "../../core/errors.ts";
import { failure, type Outcome } from "../../core/measurement.ts";
import { benchArguments, type BenchCall } from "../../fft/bench_arguments.ts";
import { readBenchOutput } from "../../fft/bench_output.ts";
import { parseProfileLog } from "../../fft/profile_log.ts";
import { type Protocol, singleCase } from "../../run/protocol.ts";
import { readText, removeIfPresent, statOf } from "../../system/files.ts";

/** One process of a bench. */
export interface BenchJob extends BenchCall {
  env?: Readonly<Record<string, string>>;
  /** Turns on rocFFT's profile log, in a file whose path begins with this. */
  profilePrefix?: string;
}

function withLaunches(outcome: Outcome, path: string): Outcome {
  try {
    if (outcome.status !== "ok") return outcome;
    const launches = parseProfileLog(statOf(path) ? readText(path) : "", "the profile log");
    if (launches.length > 0) return { ...outcome, extra: { launches } };
    return { ...outcome, ...failure("no_profile", "no kernel was logged: only rocFFT writes a profile log") };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { ...outcome, ...failure("bad_profile", error.message) };
  } finally {
    removeIfPresent(path);
  }
}

export const benchProtocol: Protocol<BenchJob> = {
  launch({ job: { data: job } }, { device }) {
    const profile = job.profilePrefix === undefined
      ? {}
      : { ROCFFT_LAYER: "4", ROCFFT_LOG_PROFILE_PATH: job.profilePrefix + crypto.randomUUID() };
    // Times must have a decimal point in any locale, and each process starts sooner with none to load.
    return { argv: benchArguments(job, device), env: { LC_ALL: "C", ...job.env, ...profile } };
  },
  read(task, result, { launch: { env } }) {
    const outcomes = readBenchOutput(result, task.job.data);
    const profile = env?.ROCFFT_LOG_PROFILE_PATH;
    return singleCase(task, profile === undefined ? outcomes : outcomes.map((one) => withLaunches(one, profile)));
  },
};
