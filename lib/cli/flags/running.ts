import { UserError } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { parseNumber } from "../../core/numbers.ts";
import { quoted } from "../../core/text.ts";
import {
  type RoundsSettings,
  RUN_DEFAULTS,
  type RunSettings,
  SLURM_CHOOSES_GPUS,
  type Where,
} from "../../experiment/run_settings.ts";
import { inGroup, type Values } from "../command.ts";

function runsLocally({ slurm }: Readonly<Record<string, unknown>>): boolean {
  return slurm === false;
}

const SLURM_ARGUMENTS = inGroup("Slurm", {
  slurm: { flags: ["--slurm"], type: "switch", help: "run as Slurm jobs, each on one GPU, and wait for them" },
  shards: {
    flags: ["--shards"],
    isOverruled: runsLocally,
    type: "integer",
    min: 1,
    metavar: "N",
    help: `with --slurm, the most jobs to split the cases over [${RUN_DEFAULTS.shards}]`,
  },
  sbatch: {
    flags: ["--sbatch"],
    isOverruled: runsLocally,
    type: "text",
    many: "repeat",
    metavar: "ARG",
    help: "an option for sbatch, as in --sbatch=--time=30; may be repeated",
  },
  detach: {
    flags: ["--detach"],
    isOverruled: runsLocally,
    type: "switch",
    help: "with --slurm, submit and leave; come back with --resume",
  },
  cancel: { flags: ["--cancel"], type: "switch", help: "cancel the output's Slurm jobs, and keep what they finished" },
  slurmGrace: {
    flags: ["--slurm-grace"],
    isOverruled: runsLocally,
    type: "number",
    min: 0,
    metavar: "SECONDS",
    help: `how long to wait for the files of a job that has ended [${RUN_DEFAULTS.slurmGrace}]`,
  },
});

function fixesRounds({ rounds }: Readonly<Record<string, unknown>>): boolean {
  return typeof rounds === "number";
}

/** The flags of every command that uses the runner. */
export const RUN_ARGUMENTS = inGroup("running", {
  rounds: {
    flags: ["--rounds"],
    type: "integer",
    min: 1,
    max: LIMITS.rounds,
    or: "auto",
    default: 1,
    metavar: "N",
    help: "processes for each case and side, interleaved; auto goes on until each case has its verdict",
  },
  maxRounds: {
    flags: ["--max-rounds"],
    isOverruled: fixesRounds,
    type: "integer",
    min: 1,
    max: LIMITS.rounds,
    metavar: "N",
    help: `with --rounds auto, the most rounds for a case [${RUN_DEFAULTS.maxRounds}]`,
  },
  maxTime: {
    flags: ["--max-time"],
    isOverruled: fixesRounds,
    type: "text",
    metavar: "TIME",
    help: "with --rounds auto, add no round after this long, such as 90, 10m or 2h",
  },
  timeout: {
    flags: ["-T", "--timeout"],
    type: "number",
    min: 0,
    default: 600,
    metavar: "SECONDS",
    help: "time limit for each process; 0 means none",
  },
  gpus: {
    flags: ["--gpus"],
    isOverruled: ({ slurm }) => slurm === true,
    type: "text",
    metavar: "LIST",
    help: "run cases on several GPUs at once: all, or numbers such as 0,1",
  },
  waitIdle: { flags: ["--wait-idle"], type: "switch", help: "start no process while another program uses its GPU" },
  seed: {
    flags: ["--seed"],
    type: "integer",
    default: 1,
    metavar: "N",
    help: "seed of the order in which a case's sides run",
  },
  resume: { flags: ["--resume"], type: "switch", help: "continue the output's last run, with the same arguments" },
  retryFailed: { flags: ["--retry-failed"], type: "switch", help: "with --resume, run failed processes again too" },
  ...SLURM_ARGUMENTS,
});

export type RunFlags = Values<typeof RUN_ARGUMENTS>;

const SECONDS_IN: Readonly<Record<string, number>> = { "": 1, s: 1, m: 60, min: 60, h: 3600 };

// The runner sets these, or they would keep sbatch from queueing a job and saying so.
const OWN_SBATCH_OPTIONS =
  /^(--(array|output|error|job-name|chdir|open-mode|wait|wrap|quiet|test-only|help|usage|version)(=|$)|-[aoeJDWQhV])/;

/** These give 2 in every script, also where an original gives 1 for its own flags. */
function mistake(message: string): UserError {
  return new UserError(message, { exitCode: 2 });
}

function actionOf({ resume, retryFailed, cancel }: RunFlags): RunSettings["action"] {
  if (retryFailed && !resume) throw mistake("--retry-failed needs --resume.");
  if (cancel) return "cancel";
  if (retryFailed) return "retry";
  return resume ? "resume" : "start";
}

function parseMaxTimeMs(text: string): number {
  const [, number = "", unit = ""] = /^(.*?)\s*(s|m|min|h)?$/s.exec(text) ?? [];
  const seconds = (parseNumber(number) ?? 0) * (SECONDS_IN[unit] ?? 0);
  if (seconds > 0 && Number.isFinite(seconds)) return seconds * 1000;
  throw mistake(`--max-time: cannot read ${quoted(text)}. Give seconds, or a time such as 10m or 2h.`);
}

function roundsOf({ rounds, maxRounds, maxTime }: RunFlags): RoundsSettings {
  if (rounds === "auto") {
    const maxTimeMs = maxTime === undefined ? undefined : parseMaxTimeMs(maxTime);
    return { kind: "auto", maxRounds: maxRounds ?? RUN_DEFAULTS.maxRounds, maxTimeMs };
  }
  if (maxRounds !== undefined) throw mistake("--max-rounds needs --rounds auto.");
  if (maxTime !== undefined) throw mistake("--max-time needs --rounds auto.");
  return { kind: "fixed", count: rounds };
}

function checkLocal({ shards, sbatch, detach, slurmGrace }: RunFlags): void {
  if (shards !== undefined) throw mistake("--shards needs --slurm.");
  if (sbatch.length > 0) throw mistake("--sbatch needs --slurm.");
  if (detach) throw mistake("--detach needs --slurm.");
  if (slurmGrace !== undefined) throw mistake("--slurm-grace needs --slurm.");
}

function checkSlurm({ gpus, sbatch }: RunFlags): void {
  if (gpus !== undefined) throw mistake(SLURM_CHOOSES_GPUS);
  const own = sbatch.find((word) => OWN_SBATCH_OPTIONS.test(word));
  if (own !== undefined) throw mistake(`--sbatch=${own}: the runner decides that itself. Leave it out.`);
  // sbatch would take a bare word for the job file.
  const bare = sbatch.find((word, i) => !/^--?\w/.test(word) && !/^(-\w|--[\w-]+)$/.test(sbatch[i - 1] ?? ""));
  if (bare !== undefined) throw mistake(`--sbatch=${bare}: that is no option. Write it as in --sbatch=--time=30.`);
}

function whereOf(flags: RunFlags): Where {
  const { slurm, gpus, sbatch, detach, shards = RUN_DEFAULTS.shards, slurmGrace = RUN_DEFAULTS.slurmGrace } = flags;
  // Cancelling submits nothing, so no slip in these flags may stand in its way.
  if (!flags.cancel) {
    if (slurm) checkSlurm(flags);
    else checkLocal(flags);
  }
  return slurm ? { kind: "slurm", shards, sbatch, detach, graceMs: slurmGrace * 1000 } : { kind: "local", gpus };
}

/** Refuses flags that contradict each other. */
export function runSettingsOf(flags: RunFlags): RunSettings {
  const { timeout, seed, waitIdle } = flags;
  return {
    action: actionOf(flags),
    rounds: roundsOf(flags),
    where: whereOf(flags),
    timeoutMs: timeout * 1000,
    seed,
    waitIdle,
  };
}
