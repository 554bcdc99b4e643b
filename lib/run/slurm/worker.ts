import { UserError } from "../../core/errors.ts";
import type { Notifier } from "../../core/notifier.ts";
import { readText, statOf, writeAtomic } from "../../system/files.ts";
import { describeMachine } from "../../system/specs.ts";
import type { Fingerprints } from "../builds.ts";
import type { ActiveRun } from "../executor.ts";
import { executeLocally } from "../local.ts";
import { journalPath } from "../output.ts";
import type { Protocol } from "../protocol.ts";
import { runPlan } from "../runner.ts";
import { ASSIGNMENT, type Assignment, shardFiles } from "./assignment.ts";
import { GPU_MASK } from "./client/commands.ts";

/** Whether a file, or the link that leads to it, has been written, moved or replaced since a given time. */
function isTouchedSince(path: string, since: Date): boolean {
  const now = new Date();
  const infos = [statOf(path), Deno.lstatSync(path)];
  return infos.flatMap((info) => [info?.mtime, info?.ctime]).some((time) => time && time > since && time <= now);
}

/**
 * A job may wait for hours, and the times of a later build must not pass for those of the submitted one. A file that
 * differs but is old is the node's own copy, as of the ROCm that is installed on each node.
 */
function checkBuilds(here: Fingerprints, submitted: Fingerprints, submittedAt: Date): void {
  const rebuilt = Object.keys(here).find((path) => here[path] !== submitted[path] && isTouchedSince(path, submittedAt));
  if (rebuilt) throw new UserError(`${rebuilt} was changed after the job was submitted. Start the run afresh.`);
}

/** A mask in a user's command would hide the job's GPU, or pick that of another job. */
function withoutMasks<Data>(protocol: Protocol<Data>): Protocol<Data> {
  return {
    read: (...parts) => protocol.read(...parts),
    launch(task, seat) {
      const launch = protocol.launch(task, seat);
      const env = Object.entries(launch.env ?? {}).filter(([name]) => !GPU_MASK.test(name));
      return { ...launch, env: Object.fromEntries(env) };
    },
  };
}

/** Runs one shard inside its Slurm job, going on where it was if the job was requeued. */
export async function runShard<Data>(stem: string, protocol: Protocol<Data>, notifier: Notifier): Promise<void> {
  const files = shardFiles(stem);
  const assignment = ASSIGNMENT.parse(readText(files.assignment), files.assignment) as Assignment<Data>;
  const { plan, done, builds, specs } = assignment;
  const submittedAt = statOf(files.assignment)?.mtime ?? new Date();
  // The job sees its GPU as number 0. Slurm knows which of the node's it is.
  const host = Deno.env.get("SLURMD_NODENAME") ?? Deno.hostname();
  const device = Deno.env.get("SLURM_JOB_GPUS");
  const gpu = device === undefined ? "with no GPU of its own" : `GPU ${device}`;
  notifier.note(`Job ${Deno.env.get("SLURM_JOB_ID")} on ${host}, ${gpu}`);
  if (specs) writeAtomic(files.specs, await describeMachine(0, specs));

  async function executor<D>(run: ActiveRun<D>): Promise<void> {
    checkBuilds(run.builds.fingerprints, builds, submittedAt);
    await executeLocally({
      ...run,
      record: ({ record, process }) => run.record({ record: { ...record, host, device, seat: undefined }, process }),
    });
  }
  const output = { prefix: files.prefix, sides: plan.sides };
  const hasOneGpu = device !== undefined && !device.includes(",");
  await runPlan(plan, {
    protocol: hasOneGpu ? withoutMasks(protocol) : protocol,
    notifier,
    outputs: [output],
    resume: statOf(journalPath(output)) !== undefined,
    doneElsewhere: done,
    executor,
  });
}
