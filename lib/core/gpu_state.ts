// What a reading of a GPU holds, and which readings mean that a timing was disturbed.

export type Throttling = "power cap" | "thermal" | "hardware" | "power or thermal";

/** One look at a GPU. A figure that the GPU or its driver lacks is left out. */
export interface GpuReading {
  clockMhz?: number;
  temperatureC?: number;
  powerW?: number;
  /** What holds the clock down at this moment. */
  throttling: readonly Throttling[];
  /** Two running totals in one unit: the time slowed by heat or by the hardware, and all time. They miss no short event. */
  totals?: { slowed: number; elapsed: number };
  /** The processes that compute on it. In a container these may be the host's ids, or be hidden. */
  pids: readonly number[];
  /** Memory in use, which shows a hidden process. Absent with a display, and on a NUMA node, where Linux keeps some. */
  usedMebibytes?: number;
}

/** What is stored with a process. */
export type GpuState = {
  clockMhz?: number;
  temperatureC?: number;
  powerW?: number;
  throttling?: readonly Throttling[];
  otherProcesses: number;
};

/** Less than any CUDA context takes, and more than a driver holds on an idle GPU. */
export const IN_USE_MEBIBYTES = 200;

const SLOWED_SHARE = 0.01;

// Idleness and the clock settings have bits too, and slow nothing.
const NVIDIA_BITS: readonly (readonly [Throttling, number])[] = [
  ["power cap", 0x4],
  ["thermal", 0x20 | 0x40],
  ["hardware", 0x8 | 0x80],
];

export function throttlingOfNvidia(bits: number): Throttling[] {
  return NVIDIA_BITS.filter(([, mask]) => (bits & mask) !== 0).map(([name]) => name);
}

/** The slowdown that a reading shows, now or since the one before. A heavy kernel reaches the power cap by itself. */
export function findSlowdown(now: GpuReading, before: GpuReading | undefined): string | undefined {
  const cause = now.throttling.find((name) => name !== "power cap");
  if (cause) return `${cause} slowdown`;
  if (!now.totals || !before?.totals) return undefined;
  const slowed = now.totals.slowed - before.totals.slowed;
  const elapsed = now.totals.elapsed - before.totals.elapsed;
  return elapsed > 0 && slowed > SLOWED_SHARE * elapsed ? "thermal or hardware slowdown" : undefined;
}

/** `unknown` is a process that we cannot see: it has just exited, or its id is from outside our container. */
export type Owner = "us" | "other" | "unknown";

/** Where our own jobs were while a list of processes was taken. */
export type OwnJobs = "none" | "on this GPU" | "on other GPUs";

/** The listed processes that are surely not our jobs, given that some of ours were running. */
export function surelyOthers(owners: ReadonlyMap<number, Owner>, ownJobs: Exclude<OwnJobs, "none">): number[] {
  const pids = [...owners.keys()];
  // Seeing one of our own proves that the driver's ids are the ones that we know.
  if (pids.some((pid) => owners.get(pid) === "us")) return pids.filter((pid) => owners.get(pid) !== "us");
  // Our job must be among them under another id, or was started for us by a daemon such as Docker's.
  if (ownJobs === "on this GPU") return [];
  // Some sandboxes give every process the id 1.
  return pids.filter((pid) => pid > 1 && owners.get(pid) === "other");
}
