// NVIDIA's management library, which answers in a small part of the time that nvidia-smi takes to start.
import { zip } from "../../core/collections.ts";
import { type GpuReading, throttlingOfNvidia } from "../../core/gpu_state.ts";
import { sum } from "../../core/numbers.ts";
import { ToolFailed } from "../tools.ts";
import type { GpuProbe } from "./vendor_tool.ts";

// A call can take 100 ms, which on our own thread would be added to a job's wall time. A handle is passed as a number.
const CALL = { result: "i32", nonblocking: true } as const;
const GET = { ...CALL, parameters: ["u64", "buffer"] } as const;
const GET_ONE_OF = { ...CALL, parameters: ["u64", "u32", "buffer"] } as const;
const SYMBOLS = {
  nvmlInit_v2: { ...CALL, parameters: [] },
  nvmlDeviceGetHandleByUUID: { ...CALL, parameters: ["buffer", "buffer"] },
  nvmlDeviceGetComputeRunningProcesses_v3: { ...CALL, parameters: ["u64", "buffer", "buffer"] },
  nvmlDeviceGetClockInfo: GET_ONE_OF,
  nvmlDeviceGetPowerUsage: GET,
  nvmlDeviceGetMemoryInfo_v2: GET,
  nvmlDeviceGetDisplayActive: GET,
  nvmlDeviceGetFieldValues: GET_ONE_OF,
  // Older drivers lack it, and Deno gives null for a missing function only if it would block.
  nvmlDeviceGetNumaNodeId: { ...GET, optional: true, nonblocking: false },
  // These two are deprecated. A driver that drops one is read through nvidia-smi.
  nvmlDeviceGetTemperature: GET_ONE_OF,
  nvmlDeviceGetCurrentClocksThrottleReasons: GET,
} as const;

type Nvml = Deno.DynamicLibrary<typeof SYMBOLS>["symbols"];

const SM_CLOCK = 1;
const CORE_SENSOR = 0;
/**
 * The nanoseconds lost to software thermal slowdown, hardware thermal slowdown and the power brake. The headers of CUDA
 * 12.9 and 13.0 start them at 251, and later ones at 269. The other three are then settings, which do not rise.
 */
const SLOWED_FIELDS = [269, 270, 271, 251, 252, 253];
/** All that an older driver has. A newer one counts it among the others. */
const THERMAL_POLICY_FIELD = 75;
const FIELD = { bytes: 40, id: 0, type: 24, status: 28, value: 32 };
/** `unsigned long` and `unsigned long long`. */
const COUNTER_TYPES = [2, 3];
const MEMORY_STRUCT_VERSION = 0x2000028n;
const MOST_PROCESSES = 512;
const WORDS_IN_PROCESS = 6;

let library: Promise<Nvml | undefined> | undefined;

async function load(): Promise<Nvml | undefined> {
  if (Deno.permissions.querySync({ name: "ffi" }).state !== "granted") return undefined;
  try {
    const { symbols } = Deno.dlopen("libnvidia-ml.so.1", SYMBOLS);
    return await symbols.nvmlInit_v2() === 0 ? symbols : undefined;
  } catch {
    // The library is absent, or lacks one of the functions.
    return undefined;
  }
}

/** The 64-bit words that a call fills in, or none if the GPU does not support it. */
async function wordsOf(call: (out: BigUint64Array<ArrayBuffer>) => Promise<number>, first = 0n): Promise<number[]> {
  const out = new BigUint64Array([first, 0n, 0n, 0n, 0n]);
  return await call(out) === 0 ? [...out].map(Number) : [];
}

async function listProcesses(nvml: Nvml, handle: bigint): Promise<number[]> {
  const count = new Uint32Array([MOST_PROCESSES]);
  const items = new Uint32Array(MOST_PROCESSES * WORDS_IN_PROCESS);
  const status = await nvml.nvmlDeviceGetComputeRunningProcesses_v3(handle, count, items);
  if (status !== 0) throw new ToolFailed(`NVML cannot list the GPU's processes (error ${status}).`);
  return Array.from({ length: count[0] ?? 0 }, (_, i) => items[i * WORDS_IN_PROCESS] ?? 0);
}

/** The value of each field that the driver has, and that is a counter. */
async function readCounters(nvml: Nvml, handle: bigint, ids: readonly number[]): Promise<number[]> {
  const bytes = new Uint8Array(ids.length * FIELD.bytes);
  const fields = ids.map((_, i) => new DataView(bytes.buffer, i * FIELD.bytes));
  for (const [field, id] of zip(fields, ids)) field.setUint32(FIELD.id, id, true);
  if (await nvml.nvmlDeviceGetFieldValues(handle, ids.length, bytes) !== 0) return [];
  return fields
    .filter((field) => field.getUint32(FIELD.status, true) === 0)
    .filter((field) => COUNTER_TYPES.includes(field.getUint32(FIELD.type, true)))
    .map((field) => Number(field.getBigUint64(FIELD.value, true)));
}

async function readTotals(nvml: Nvml, handle: bigint): Promise<GpuReading["totals"]> {
  const newer = await readCounters(nvml, handle, SLOWED_FIELDS);
  const timesNs = newer.length > 0 ? newer : await readCounters(nvml, handle, [THERMAL_POLICY_FIELD]);
  return timesNs.length > 0 ? { slowed: sum(timesNs) / 1e6, elapsed: performance.now() } : undefined;
}

async function read(nvml: Nvml, handle: bigint, isNumaNode: boolean): Promise<GpuReading> {
  const [clockMhz] = await wordsOf((out) => nvml.nvmlDeviceGetClockInfo(handle, SM_CLOCK, out));
  const [temperatureC] = await wordsOf((out) => nvml.nvmlDeviceGetTemperature(handle, CORE_SENSOR, out));
  const [milliwatts] = await wordsOf((out) => nvml.nvmlDeviceGetPowerUsage(handle, out));
  const [bits = 0] = await wordsOf((out) => nvml.nvmlDeviceGetCurrentClocksThrottleReasons(handle, out));
  const [hasDisplay] = await wordsOf((out) => nvml.nvmlDeviceGetDisplayActive(handle, out));
  const memory = await wordsOf((out) => nvml.nvmlDeviceGetMemoryInfo_v2(handle, out), MEMORY_STRUCT_VERSION);
  const usedBytes = memory.at(-1);
  return {
    clockMhz,
    temperatureC,
    powerW: milliwatts && Math.round(milliwatts / 1000),
    throttling: throttlingOfNvidia(bits),
    totals: await readTotals(nvml, handle),
    pids: await listProcesses(nvml, handle),
    usedMebibytes: hasDisplay || isNumaNode || usedBytes === undefined ? undefined : usedBytes / 2 ** 20,
  };
}

/** Gives `undefined` where the library cannot be used, as in a script that was not given `--allow-ffi`. */
export async function openNvml(uuid: string): Promise<GpuProbe | undefined> {
  const nvml = await (library ??= load());
  if (!nvml) return undefined;
  const found = new BigUint64Array(1);
  if (await nvml.nvmlDeviceGetHandleByUUID(new TextEncoder().encode(`${uuid}\0`), found) !== 0) return undefined;
  const [handle = 0n] = found;
  const isNumaNode = nvml.nvmlDeviceGetNumaNodeId?.(handle, new Uint32Array(1)) === 0;
  return { read: () => read(nvml, handle, isNumaNode), listProcesses: () => listProcesses(nvml, handle) };
}
