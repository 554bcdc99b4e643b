import { join } from "node:path";

/** Where `buildCollector` leaves the library. */
export function collectorPath(folder: string): string {
  return join(folder, "collector.so");
}

/** The variables under which each CUDA process of an unmodified program writes the log `stem.PID`. */
export function injectionVariables(folder: string, stem: string): Record<string, string> {
  return { CUDA_INJECTION64_PATH: collectorPath(folder), WAVEKIT_CUPTI_LOG: stem };
}

/** The further variables under which those logs have the program's ranges, and the time of each launch. */
export function rangeVariables(folder: string): Record<string, string> {
  return { NVTX_INJECTION64_PATH: collectorPath(folder), WAVEKIT_CUPTI_RANGES: "1" };
}
