import { clusterFlag, runSlurm } from "./commands.ts";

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
  const count = (value: string | undefined, fallback: number): number =>
    /^\d+$/.test(value ?? "") ? Number(value) : fallback;
  const taskCap = /\bmax_array_tasks=(\d+)/.exec(setting("SchedulerParameters") ?? "")?.[1];
  return {
    arraySize: Math.min(count(setting("MaxArraySize"), 1001), count(taskCap, Infinity)),
    jobCount: count(setting("MaxJobCount"), 10_000),
    hasGpus: (setting("GresTypes") ?? "gpu").split(",").includes("gpu"),
  };
}

export async function readClusterFacts(cluster: string | undefined, signal?: AbortSignal): Promise<ClusterFacts> {
  return parseClusterFacts(
    (await runSlurm(["scontrol", ...clusterFlag(cluster), "show", "config"], { signal })).stdout,
  );
}
