/** As a script's first argument, makes it the worker of the shard that the second names. */
export const WORKER_FLAG = "--slurm-worker";
