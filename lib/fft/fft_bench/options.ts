import { UserError } from "../../core/errors.ts";
import { typable } from "../../system/invocation.ts";
import type { BackendName, PlanName } from "../backends/names.ts";
import type { Precision } from "../problem.ts";
import type { Timing } from "../timing.ts";

/** One problem in rocfft-bench's flags. A list is empty where its flag is not given. */
export interface ProblemOptions {
  length: readonly number[];
  batch?: number;
  transformType?: number;
  outOfPlace: boolean;
  precision?: Precision;
  double: boolean;
  itype?: number;
  otype?: number;
  istride: readonly number[];
  ostride: readonly number[];
  idist?: number;
  odist?: number;
  ngpus?: number;
  ingrid: readonly number[];
  outgrid: readonly number[];
  imgrid: readonly number[];
  omgrid: readonly number[];
  /** Drivers send this to an MPI worker. */
  benchmark: boolean;
}

/** How each problem is timed. */
export interface TrialOptions {
  trials: number;
  sequence: 0 | 1 | 2;
  timing: Timing;
  /** Default: what the back end asks for. */
  warmupMs?: number;
  verify: boolean;
  verbose?: string;
}

export interface BenchOptions extends ProblemOptions, TrialOptions {
  /** The problems to time, in order. With none, the problem is that of the other options. */
  tokens: readonly string[];
  backend?: BackendName;
  libraries: readonly string[];
  plan?: PlanName;
  device: number;
  ignoreFailures?: boolean;
}

/** rocfft-bench exits with 100 to 114 for bad arguments; this is its status for a value that it refuses. */
export const USAGE_STATUS = 105;

export function usageError(message: string): UserError {
  return new UserError(`${message}. See \`${typable("fft_bench --help")}\`.`, { exitCode: USAGE_STATUS });
}
