import { type GpuReading, IN_USE_MEBIBYTES, throttlingOfNvidia } from "../../core/gpu_state.ts";
import type { Gpu, GpuFacts } from "../../core/machine.ts";
import { parseNumber, sum } from "../../core/numbers.ts";
import { splitLines } from "../../core/text.ts";
import { askTool, ToolFailed, toolOutput, UnreadableAnswer } from "../tools.ts";
import { openNvml } from "./nvml.ts";
import type { GpuProbe, VendorTool } from "./vendor_tool.ts";

const PROGRAM = "nvidia-smi";

/** Reads the answer to `-L`. MIG instances stand indented under their GPU, and are left out. */
export function parseNvidiaList(text: string): Gpu[] {
  const gpus = splitLines(text).filter((line) => line.startsWith("GPU ")).map((line): Gpu => {
    const [, index, model, uuid] = /^GPU (\d+): (.*?)(?: \(UUID: (\S+)\))?\s*$/.exec(line) ?? [];
    if (index === undefined) throw new UnreadableAnswer(PROGRAM, line);
    return { vendor: "nvidia", toolIndex: Number(index), id: uuid, maskName: uuid, model };
  });
  if (gpus.length > 0 || /^No devices (were )?found/m.test(text)) return gpus;
  throw new UnreadableAnswer(PROGRAM, text);
}

/** One GPU's values, in the order of `fields`. A value in brackets, such as `[N/A]`, is one that the GPU lacks. */
async function queryGpu(gpu: string, fields: readonly string[]): Promise<(string | undefined)[]> {
  const query = `--query-gpu=${fields.join(",")}`;
  const text = await toolOutput([PROGRAM, query, "--format=csv,noheader,nounits", "-i", gpu]);
  const rows = splitLines(text).map((line) => line.trim().split(/,\s*/));
  const values = rows.find((row) => row.length === fields.length);
  if (!values) throw new UnreadableAnswer(PROGRAM, text);
  return values.map((value) => /^(\[|N\/A$)/.test(value) ? undefined : value);
}

/** Asked for apart, so that an answer that cannot be read costs no other fact. */
async function driverVersion(gpu: string): Promise<string | undefined> {
  try {
    return (await queryGpu(gpu, ["driver_version"]))[0];
  } catch (error) {
    if (error instanceof ToolFailed || error instanceof UnreadableAnswer) return undefined;
    throw error;
  }
}

async function describe(gpu: string): Promise<GpuFacts> {
  const fields = ["name", "vbios_version", "memory.total", "pstate", "clocks.sm", "clocks.mem"];
  const [model, vbios, memory = "", performanceLevel, clock = "", memoryClock = ""] = await queryGpu(gpu, fields);
  const mebibytes = parseNumber(memory);
  return {
    driverVersion: await driverVersion(gpu),
    model,
    vbios,
    memoryBytes: mebibytes && mebibytes * 2 ** 20,
    performanceLevel,
    clockMhz: parseNumber(clock),
    memoryClockMhz: parseNumber(memoryClock),
  };
}

const STATE_FIELDS = ["clocks.sm", "temperature.gpu", "power.draw", "memory.used", "clocks_throttle_reasons.active"];
const SLOWED_FIELDS = ["sw_thermal", "hw_thermal", "hw_power_brake"].map((cause) =>
  `clocks_event_reasons_counters.${cause}_slowdown`
);

async function listProcesses(gpu: string): Promise<number[]> {
  const text = await toolOutput([PROGRAM, "--query-compute-apps=pid", "--format=csv,noheader,nounits", "-i", gpu]);
  const lines = splitLines(text).filter((line) => !/^\s*$|^No running/.test(line));
  // An id that the driver will not tell stands in brackets.
  if (lines.every((line) => /^(\d+|\[.*\])\s*$/.test(line))) return lines.map((line) => Number.parseInt(line) || 0);
  throw new UnreadableAnswer(PROGRAM, text);
}

/** As {@link queryGpu}, but `undefined` if the driver is too old for a field, which fails the whole query. */
async function tryQuery(gpu: string, fields: readonly string[]): Promise<(string | undefined)[] | undefined> {
  try {
    return await queryGpu(gpu, fields);
  } catch (error) {
    if (error instanceof ToolFailed) return undefined;
    throw error;
  }
}

/** Whether memory may be in use with no process: for a display, or by Linux, on a GPU that is a NUMA node. */
async function hasOtherUses(gpu: string): Promise<boolean> {
  if ((await tryQuery(gpu, ["display_active"]))?.[0] === "Enabled") return true;
  return /(NUMA.*:|^) *\d+ *$/im.test(await askTool([PROGRAM, "topo", "-gnid", "-i", gpu]) ?? "");
}

function smiProbe(gpu: string): GpuProbe {
  let hasTotals = true;
  let isMemoryExplained: boolean | undefined;

  async function queryState(): Promise<(string | undefined)[]> {
    const values = hasTotals ? await tryQuery(gpu, [...STATE_FIELDS, ...SLOWED_FIELDS]) : undefined;
    hasTotals = values !== undefined;
    return values ?? await queryGpu(gpu, STATE_FIELDS);
  }

  async function read(): Promise<GpuReading> {
    const [values, pids] = await Promise.all([queryState(), listProcesses(gpu)]);
    const figures = values.map((value) => value === undefined ? undefined : Number(value));
    if (figures.some(Number.isNaN)) throw new UnreadableAnswer(PROGRAM, values.join(", "));
    const [clockMhz, temperatureC, powerW, used = 0, bits = 0, ...slowedUs] = figures;
    if (used >= IN_USE_MEBIBYTES) isMemoryExplained ??= await hasOtherUses(gpu);
    const totals = { slowed: sum(slowedUs.map((time) => time ?? 0)) / 1000, elapsed: performance.now() };
    const usedMebibytes = isMemoryExplained ? undefined : used;
    return { clockMhz, temperatureC, powerW, throttling: throttlingOfNvidia(bits), totals, pids, usedMebibytes };
  }
  return { read };
}

async function openProbe({ id, toolIndex }: Gpu): Promise<GpuProbe> {
  return (id === undefined ? undefined : await openNvml(id)) ?? smiProbe(id ?? String(toolIndex));
}

export const NVIDIA_SMI: VendorTool = {
  program: PROGRAM,
  list: async () => parseNvidiaList(await toolOutput([PROGRAM, "-L"])),
  describe,
  openProbe,
};
