// NVIDIA's management library, which answers in a small part of the time that nvidia-smi takes to start.
import { type GpuReading, throttlingOfNvidia } from "../../core/gpu_state.ts";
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
  // These three are deprecated. A driver that drops one is read through nvidia-smi.
  nvmlDeviceGetTemperature: GET_ONE_OF,
  nvmlDeviceGetCurrentClocksThrottleReasons: GET,
  nvmlDeviceGetViolationStatus: GET_ONE_OF,
} as const;

type Nvml = Deno.DynamicLibrary<typeof SYMBOLS>["symbols"];

const SM_CLOCK = 1;
const CORE_SENSOR = 0;
const THERMAL_POLICY = 1;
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

async function read(nvml: Nvml, handle: bigint): Promise<GpuReading> {
  const [clockMhz] = await wordsOf((out) => nvml.nvmlDeviceGetClockInfo(handle, SM_CLOCK, out));
  const [temperatureC] = await wordsOf((out) => nvml.nvmlDeviceGetTemperature(handle, CORE_SENSOR, out));
  const [milliwatts] = await wordsOf((out) => nvml.nvmlDeviceGetPowerUsage(handle, out));
  const [bits = 0] = await wordsOf((out) => nvml.nvmlDeviceGetCurrentClocksThrottleReasons(handle, out));
  const [, slowedNs] = await wordsOf((out) => nvml.nvmlDeviceGetViolationStatus(handle, THERMAL_POLICY, out));
  const [hasDisplay] = await wordsOf((out) => nvml.nvmlDeviceGetDisplayActive(handle, out));
  const memory = await wordsOf((out) => nvml.nvmlDeviceGetMemoryInfo_v2(handle, out), MEMORY_STRUCT_VERSION);
  const usedBytes = memory.at(-1);
  return {
    clockMhz,
    temperatureC,
    powerW: milliwatts && Math.round(milliwatts / 1000),
    throttling: throttlingOfNvidia(bits),
    totals: slowedNs === undefined ? undefined : { slowed: slowedNs / 1e6, elapsed: performance.now() },
    pids: await listProcesses(nvml, handle),
    usedMebibytes: hasDisplay || usedBytes === undefined ? undefined : usedBytes / 2 ** 20,
  };
}

/** Gives `undefined` where the library cannot be used, as in a script that was not given `--allow-ffi`. */
export async function openNvml(uuid: string): Promise<GpuProbe | undefined> {
  const nvml = await (library ??= load());
  if (!nvml) return undefined;
  const found = new BigUint64Array(1);
  if (await nvml.nvmlDeviceGetHandleByUUID(new TextEncoder().encode(`${uuid}\0`), found) !== 0) return undefined;
  const [handle = 0n] = found;
  return { read: () => read(nvml, handle), listProcesses: () => listProcesses(nvml, handle) };
}
