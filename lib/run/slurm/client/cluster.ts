import type { Notifier } from "../../../core/notifier.ts";
import { splitLines } from "../../../core/text.ts";
import { UnreadableAnswer } from "../../../system/tools.ts";
import { clusterFlag, complaintOf, runSlurm } from "./commands.ts";

/** What a cluster's configuration means for submitting many jobs. */
export interface ClusterFacts {
  /** The most tasks in one array; 0 where arrays are turned off. */
  arraySize: number;
  /** The most jobs that the controller holds, of all users together. */
  jobCount: number;
  /** Whether jobs can ask for GPUs. */
  hasGpus: boolean;
}

/** Reads the output of `scontrol show config`. Slurm's defaults stand in for what it lacks. */
export function parseClusterFacts(text: string): ClusterFacts {
  const setting = (name: string): string | undefined => new RegExp(`^${name} *= *(.*)$`, "m").exec(text)?.[1];
  const count = (value: string | undefined, fallback: number): number => {
    if (value === undefined) return fallback;
    if (/^\d+\s*$/.test(value)) return Number(value);
    throw new UnreadableAnswer("scontrol", value);
  };
  const taskCap = /\bmax_array_tasks=(\d+)/.exec(setting("SchedulerParameters") ?? "")?.[1];
  return {
    arraySize: Math.min(count(setting("MaxArraySize"), 1001), count(taskCap, Infinity)),
    jobCount: count(setting("MaxJobCount"), 10_000),
    hasGpus: (setting("GresTypes") ?? "gpu").split(",").includes("gpu"),
  };
}

/** Where scontrol is absent or fails, Slurm's defaults stand in, and sbatch will refuse what does not fit. */
export async function readClusterFacts(
  cluster: string | undefined,
  notifier: Notifier,
  signal?: AbortSignal,
): Promise<ClusterFacts> {
  const result = await runSlurm(["scontrol", ...clusterFlag(cluster), "show", "config"], { signal });
  if (result.code !== 0) {
    notifier.warn(
      `scontrol did not tell the cluster's limits (${complaintOf(result)}), so Slurm's defaults are assumed.`,
    );
    return parseClusterFacts("");
  }
  if (!/^\w+ *= /m.test(result.stdout)) throw new UnreadableAnswer("scontrol", result.stdout);
  return parseClusterFacts(result.stdout);
}

/** Whether every partition is up and every node can take jobs. It is false if sinfo does not say so. */
export async function isAllInService(cluster: string | undefined, signal?: AbortSignal): Promise<boolean> {
  const { code, stdout } = await runSlurm(["sinfo", ...clusterFlag(cluster), "--noheader", "--format=%a %t"], {
    signal,
  });
  const lines = splitLines(stdout).filter((line) => !line.startsWith("CLUSTER: "));
  return code === 0 && lines.length > 0 && lines.every((line) => /^up (idle|mix|alloc|comp)$/.test(line));
}
