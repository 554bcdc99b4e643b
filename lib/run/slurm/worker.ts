import type { Notifier } from "../../core/notifier.ts";
import { statOf, writeAtomic } from "../../system/files.ts";
import { keepSecrets } from "../../system/secrets.ts";
import { describeMachine } from "../../system/specs.ts";
import { readText } from "../../system/text_files.ts";
import type { ActiveRun } from "../executor.ts";
import { executeLocally } from "../local.ts";
import { journalPath } from "../output.ts";
import type { Protocol, ProtocolLoader } from "../protocol.ts";
import { runPlan } from "../runner.ts";
import { ASSIGNMENT, type Assignment, shardFiles } from "./assignment.ts";
import { GPU_MASK } from "./client/commands.ts";
import { checkBuilds } from "./rebuilds.ts";

/** A mask in a user's command would hide the job's GPU, or pick that of another job. */
function withoutMasks<Data>(protocol: Protocol<Data>): Protocol<Data> {
  return {
    setUp: protocol.setUp,
    read: (...parts) => protocol.read(...parts),
    launch(task, seat) {
      const launch = protocol.launch(task, seat);
      const env = Object.entries(launch.env ?? {}).filter(([name]) => !GPU_MASK.test(name));
      return { ...launch, env: Object.fromEntries(env) };
    },
  };
}

/** Runs one shard inside its Slurm job, going on where it was if the job was requeued. */
export async function runShard<Data>(
  stem: string,
  loadProtocol: ProtocolLoader<Data>,
  notifier: Notifier,
): Promise<void> {
  const files = shardFiles(stem);
  const assignment = ASSIGNMENT.parse(readText(files.assignment), files.assignment) as Assignment<Data>;
  const { plan, done, failed, secrets = [], specs } = assignment;
  keepSecrets(secrets);
  const protocol = await loadProtocol(plan.work.flatMap(({ jobs }) => jobs.map(({ data }) => data)));
  // The job sees its GPU as number 0. Slurm knows which of the node's it is.
  const host = Deno.env.get("SLURMD_NODENAME") ?? Deno.hostname();
  const device = Deno.env.get("SLURM_JOB_GPUS");
  const gpu = device === undefined ? "with no GPU of its own" : `GPU ${device}`;
  notifier.note(`Job ${Deno.env.get("SLURM_JOB_ID")} on ${host}, ${gpu}`);
  if (specs) writeAtomic(files.specs, await describeMachine(0, specs));

  async function executor<D>(run: ActiveRun<D>): Promise<void> {
    checkBuilds(run.builds.fingerprints, assignment, files);
    if (!statOf(files.started)) writeAtomic(files.started, "", { durable: false });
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
    failedElsewhere: failed,
    executor,
  });
}
