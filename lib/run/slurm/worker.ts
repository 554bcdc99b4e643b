import { resolve } from "node:path";
import { distinct } from "../../core/collections.ts";
import { UserError } from "../../core/errors.ts";
import { GPU_MASK } from "../../slurm/commands.ts";
import { readText, statOf, writeAtomic } from "../../system/files.ts";
import { describeMachine } from "../../system/specs.ts";
import { note } from "../../system/terminal.ts";
import type { Finished } from "../executor.ts";
import { executeLocally } from "../local.ts";
import { journalPath } from "../output.ts";
import type { Protocol } from "../plan.ts";
import { runPlan } from "../runner.ts";
import { Slots } from "../slots.ts";
import { ASSIGNMENT, type Assignment, shardFiles, slotOf } from "./assignment.ts";

/** Whether an argument names a program or a library that has changed since a given time. */
function isRebuilt(word: string, since: Date, cwd = "."): boolean {
  let info: Deno.FileInfo | undefined;
  try {
    if (word.includes("/")) info = statOf(resolve(cwd, word));
  } catch (error) {
    // What we may not look at is the program's to complain of.
    if (!(error instanceof UserError)) throw error;
  }
  if (!info?.isFile || !((info.mode! & 0o111) !== 0 || /\.(ts|so(\.\d+)*)$/.test(word))) return false;
  return info.mtime! > since && info.mtime! <= new Date();
}

function guarded<Data>(protocol: Protocol<Data>, submittedAt: Date, hasOneGpu: boolean): Protocol<Data> {
  return {
    read: (...parts) => protocol.read(...parts),
    launch(data, device) {
      const launch = protocol.launch(data, device);
      const rebuilt = launch.argv.find((word) => isRebuilt(word, submittedAt, launch.cwd));
      // A job may wait for hours, and the times of a later build must not pass for those of the submitted one.
      if (rebuilt) throw new UserError(`${rebuilt} was changed after the job was submitted. Start the run afresh.`);
      // A mask in a user's command would hide the job's GPU, or pick that of another job.
      const env = Object.entries(launch.env ?? {}).filter(([name]) => !(hasOneGpu && GPU_MASK.test(name)));
      return { ...launch, env: Object.fromEntries(env) };
    },
  };
}

/** Runs one shard inside its Slurm job, going on where it was if the job was requeued. */
export async function runShard<Data>(stem: string, protocol: Protocol<Data>): Promise<void> {
  const files = shardFiles(stem);
  const { plan, done, specs } = ASSIGNMENT.parse(readText(files.assignment), files.assignment) as Assignment<Data>;
  // The job sees its GPU as number 0. Slurm knows which of the node's it is.
  const host = Deno.env.get("SLURMD_NODENAME") ?? Deno.hostname();
  const device = Deno.env.get("SLURM_JOB_GPUS");
  note(
    `Job ${Deno.env.get("SLURM_JOB_ID")} on ${host}, ${
      device === undefined ? "with no GPU of its own" : `GPU ${device}`
    }`,
  );
  if (specs) writeAtomic(files.specs, await describeMachine(0, specs));

  const placed = <D>(finished: Finished<D>): Finished<D> => ({
    ...finished,
    measurements: finished.measurements.map((measurement) => ({ ...measurement, host, device })),
  });
  const sides = distinct(plan.cases.flatMap(({ jobs }) => jobs.flatMap((job) => job.sides)));
  const output = { prefix: files.prefix, sides };
  const skipped = new Slots(done);
  await runPlan(plan, {
    protocol: guarded(protocol, statOf(files.assignment)!.mtime!, device?.includes(",") === false),
    outputs: [output],
    resume: statOf(journalPath(output)) !== undefined,
    skip: (task) => skipped.get(slotOf(task)) !== undefined,
    executor: (work) => executeLocally({ ...work, record: (finished) => work.record(placed(finished)) }),
  });
}
