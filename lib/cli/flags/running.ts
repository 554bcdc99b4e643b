import { LIMITS } from "../../core/limits.ts";
import { RUN_DEFAULTS } from "../../experiment/run_settings.ts";
import { inGroup } from "../command.ts";

const SLURM_ARGUMENTS = inGroup("Slurm", {
  slurm: { flags: ["--slurm"], type: "switch", help: "run as Slurm jobs, each on one GPU, and wait for them" },
  shards: {
    flags: ["--shards"],
    type: "integer",
    min: 1,
    metavar: "N",
    help: `with --slurm, the most jobs to split the cases over [${RUN_DEFAULTS.shards}]`,
  },
  sbatch: {
    flags: ["--sbatch"],
    type: "text",
    many: "repeat",
    metavar: "ARG",
    help: "an option for sbatch, as in --sbatch=--time=30; may be repeated",
  },
  detach: { flags: ["--detach"], type: "switch", help: "with --slurm, submit and leave; come back with --resume" },
  cancel: { flags: ["--cancel"], type: "switch", help: "cancel the output's Slurm jobs, and keep what they finished" },
  slurmGrace: {
    flags: ["--slurm-grace"],
    type: "number",
    min: 0,
    metavar: "SECONDS",
    help: `how long to wait for the files of a job that has ended [${RUN_DEFAULTS.slurmGrace}]`,
  },
});

/** The flags of every command that uses the runner. Their values are its `RunSettings`. */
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
    type: "integer",
    min: 1,
    max: LIMITS.rounds,
    metavar: "N",
    help: `with --rounds auto, the most rounds for a case [${RUN_DEFAULTS.maxRounds}]`,
  },
  maxTime: {
    flags: ["--max-time"],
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
