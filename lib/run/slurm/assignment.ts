import { distinct } from "../../core/collections.ts";
import type { ProcessRecord } from "../../core/process_record.ts";
import type { Secret } from "../../core/secrets.ts";
import {
  array,
  COUNT,
  custom,
  NUMBER,
  object,
  optional,
  RECORD,
  type StoredFormat,
  storedFormat,
  TEXT,
} from "../../core/stored.ts";
import { isProcessRecord, isRounds } from "../../results/journal/checks.ts";
import type { SpecsPart } from "../../system/specs.ts";
import type { Fingerprints } from "../builds.ts";
import type { Plan, Work } from "../plan.ts";

/** What a worker is to do. */
export interface Assignment<Data> {
  plan: Plan<Data>;
  /** The processes of its work that had finished before this shard was made. */
  done: readonly ProcessRecord[];
  /** Those that had failed, and are to be run again. */
  failed?: readonly ProcessRecord[];
  /** The programs and libraries as they were when the job was submitted. */
  builds: Fingerprints;
  /** The same for the jobs with a `prepare`, as far as their files were there. */
  unprepared?: Fingerprints;
  /** What the worker must keep out of its journal and logs. */
  secrets?: readonly Secret[];
  /** What to tell of the node, where the outputs describe their machine. */
  specs?: SpecsPart;
}

interface AssignmentOfVersion1 {
  plan: Omit<Plan<unknown>, "sides" | "work" | "rounds"> & { cases: readonly Work<unknown>[]; rounds: number };
  /** Each task is named by its first side. */
  done: readonly { case: string; side: string; round: number }[];
  specs?: SpecsPart;
}

function fromVersion1({ plan: { cases, rounds, ...rest }, done, specs }: AssignmentOfVersion1): Assignment<unknown> {
  const sides = distinct(cases.flatMap(({ jobs }) => jobs.flatMap((job) => job.sides)));
  const jobsOf = new Map(cases.map(({ id, jobs }) => [id, jobs]));
  // Fixed rounds ask only whether a process has ended, not what it found.
  const records = done.map(({ case: id, side, round }): ProcessRecord => {
    const own = jobsOf.get(id)?.find((job) => job.sides[0] === side)?.sides ?? [];
    const results = own.map((side) => ({ case: id, side, status: "skipped" as const, samples: [] }));
    return { run: "", work: id, sides: own, round, host: "", startedAt: "", wallMs: 0, results };
  });
  const plan: Plan<unknown> = { ...rest, sides, work: cases, rounds: { kind: "fixed", count: rounds } };
  return { plan, done: records, builds: {}, specs };
}

export const IF_DAMAGED = "Mend it, or cancel its jobs with scancel and delete it";

const PLAN_FIELDS = { tool: TEXT, seed: NUMBER, timeoutMs: NUMBER, devices: array(TEXT) };
const WORK_LIST = array(object({ id: TEXT, jobs: array(object({ sides: array(TEXT) })) }));
const FIELDS_OF_VERSION_1 = {
  plan: object({ ...PLAN_FIELDS, rounds: COUNT, cases: WORK_LIST }),
  done: array(object({ case: TEXT, side: TEXT, round: COUNT })),
  specs: optional(TEXT),
};

export const ASSIGNMENT: StoredFormat<Assignment<unknown>> = storedFormat({
  name: "wavekit-slurm-shard",
  version: 2,
  fields: {
    plan: object({ ...PLAN_FIELDS, rounds: custom(isRounds), sides: array(TEXT), work: WORK_LIST }),
    done: array(custom(isProcessRecord)),
    failed: optional(array(custom(isProcessRecord))),
    builds: RECORD,
    unprepared: optional(RECORD),
    secrets: optional(array(object({ name: TEXT, value: TEXT, lead: optional(TEXT) }))),
    specs: optional(TEXT),
  },
  advice: IF_DAMAGED,
  older: new Map([[1, { fields: FIELDS_OF_VERSION_1, upgrade: fromVersion1 }]]),
});

/** Deals whole works to at most `count` shards. Neighbours in a list tend to cost alike, so each goes to another. */
export function dealWork<T>(all: readonly T[], count: number): T[][] {
  const shards = Array.from({ length: Math.min(count, all.length) }, (): T[] => []);
  all.forEach((work, i) => shards[i % shards.length]?.push(work));
  return shards;
}

/** The files of one shard. */
export interface ShardFiles {
  assignment: string;
  /** Begins the names of its journal and of its logs' folder. */
  prefix: string;
  /** Empty. Its time says when the worker first began. */
  started: string;
  /** The worker's exit status, written once it has ended. */
  exit: string;
  specs: string;
}

/** `stem` is the run's folder and `shard-N`. */
export function shardFiles(stem: string): ShardFiles {
  return {
    assignment: `${stem}.json`,
    prefix: `${stem}.`,
    started: `${stem}.started`,
    exit: `${stem}.exit`,
    specs: `${stem}.specs.txt`,
  };
}

/** The same for every run: all that varies comes as arguments, and the user's commands in the shard's file. */
export const JOB_SCRIPT = `#!/bin/sh
# Arguments: the run's folder, the number of the array's first shard, and the command that starts a worker.
shard=$1/shard-$(($2 + \${SLURM_ARRAY_TASK_ID:-0}))
shift 2
rm -f "$shard.exit"
# Outlast the worker when Slurm ends the job.
trap : TERM
"$@" "$shard"
status=$?
echo $status >"$shard.exit.tmp" && mv "$shard.exit.tmp" "$shard.exit"
exit $status
`;
