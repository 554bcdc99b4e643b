import { UserError } from "../core/errors.ts";
import { parseNumber } from "../core/numbers.ts";
import { quoted } from "../core/text.ts";

export const RUN_DEFAULTS = { maxRounds: 100, shards: 4, slurmGrace: 90 } as const;

/** How to run a plan, in the words of the flags that every measuring script has. Times are in seconds. */
export interface RunSettings {
  rounds: number | "auto";
  maxRounds?: number;
  /** Such as `90` or `10m`. */
  maxTime?: string;
  timeout: number;
  gpus?: string;
  waitIdle?: boolean;
  seed: number;
  resume?: boolean;
  retryFailed?: boolean;
  slurm?: boolean;
  shards?: number;
  sbatch?: readonly string[];
  detach?: boolean;
  cancel?: boolean;
  slurmGrace?: number;
}

const SECONDS_IN: Readonly<Record<string, number>> = { "": 1, s: 1, m: 60, min: 60, h: 3600 };

// The runner sets these, or they would keep sbatch from queueing a job and saying so.
const OWN_SBATCH_OPTIONS =
  /^(--(array|output|error|job-name|chdir|open-mode|wait|wrap|quiet|test-only|help|usage|version)(=|$)|-[aoeJDWQhV])/;

export function maxTimeMsOf({ maxTime }: RunSettings): number | undefined {
  if (maxTime === undefined) return undefined;
  const [, number = "", unit = ""] = /^(.*?)\s*(s|m|min|h)?$/s.exec(maxTime) ?? [];
  const seconds = (parseNumber(number) ?? 0) * (SECONDS_IN[unit] ?? 0);
  if (seconds > 0 && Number.isFinite(seconds)) return seconds * 1000;
  const message = `--max-time: cannot read ${quoted(maxTime)}. Give seconds, or a time such as 10m or 2h.`;
  throw new UserError(message, { exitCode: 2 });
}

function findSlurmMistake(settings: RunSettings, devices: readonly string[]): string | undefined {
  const { slurm, shards, sbatch = [], detach, slurmGrace, gpus } = settings;
  if (!slurm) {
    const isGiven = {
      "--shards": shards !== undefined,
      "--sbatch": sbatch.length > 0,
      "--detach": detach,
      "--slurm-grace": slurmGrace !== undefined,
    };
    const [flag] = Object.entries(isGiven).find(([, given]) => given) ?? [];
    return flag && `${flag} needs --slurm.`;
  }
  if (gpus !== undefined || devices.some((device) => device !== "0")) {
    return "With --slurm, Slurm chooses each job's GPU. Choose none, and say with --shards how many to use.";
  }
  const own = sbatch.find((word) => OWN_SBATCH_OPTIONS.test(word));
  if (own !== undefined) return `--sbatch=${own}: the runner decides that itself. Leave it out.`;
  // sbatch would take a bare word for the job file.
  const bare = sbatch.find((word, i) => !/^--?\w/.test(word) && !/^(-\w|--[\w-]+)$/.test(sbatch[i - 1] ?? ""));
  return bare === undefined ? undefined : `--sbatch=${bare}: that is no option. Write it as in --sbatch=--time=30.`;
}

function findMistake(settings: RunSettings, devices: readonly string[]): string | undefined {
  const { rounds, maxRounds, maxTime, retryFailed, resume, cancel } = settings;
  if (retryFailed && !resume) return "--retry-failed needs --resume.";
  if (rounds !== "auto" && maxRounds !== undefined) return "--max-rounds needs --rounds auto.";
  if (rounds !== "auto" && maxTime !== undefined) return "--max-time needs --rounds auto.";
  return cancel ? undefined : findSlurmMistake(settings, devices);
}

/** Refuses settings that contradict each other. Call it before any long work that precedes the measuring. */
export function checkRunSettings(settings: RunSettings, devices: readonly string[] = []): void {
  const mistake = findMistake(settings, devices);
  if (mistake) throw new UserError(mistake, { exitCode: 2 });
  maxTimeMsOf(settings);
}
