import type { GpuReading, Throttling } from "../../core/gpu_state.ts";
import { isRecord } from "../../core/json.ts";
import type { Gpu, GpuFacts } from "../../core/machine.ts";
import { sum } from "../../core/numbers.ts";
import { toolOutput, UnreadableAnswer } from "../tools.ts";
import type { VendorTool } from "./vendor_tool.ts";

const PROGRAM = "amd-smi";

type GpuAnswer = Record<string, unknown>;

/** The JSON documents in an answer. Each starts a line, and a warning about the user's groups can come first. */
function parseDocuments(text: string): unknown[] {
  const documents: unknown[] = [];
  for (const document of text.slice(text.search(/^[[{]/m)).split(/(?<=[\]}])\s*\n(?=[[{])/)) {
    try {
      documents.push(JSON.parse(document));
    } catch {
      throw new UnreadableAnswer(PROGRAM, text);
    }
  }
  return documents;
}

/** Network cards and switches are listed too: in documents of their own, or among the GPUs. */
function isOtherDevice(entry: unknown): boolean {
  return isRecord(entry) && !("gpu" in entry) &&
    Object.keys(entry).some((key) => /(^|_)(nic|switch)(_data)?$/.test(key));
}

/** The object of each GPU in an answer: versions give a list, a list under `gpu_data`, or one bare object. */
function parseEntries(text: string): Record<string, unknown>[] {
  const listed = parseDocuments(text).flatMap((document) => valueAt(document, "gpu_data") ?? document);
  const entries = listed.filter((entry) => !isOtherDevice(entry));
  if (entries.every((entry): entry is Record<string, unknown> => isRecord(entry) && typeof entry.gpu === "number")) {
    return entries;
  }
  throw new UnreadableAnswer(PROGRAM, text);
}

/** Follows a path such as `clock.gfx_0.clk`. */
function valueAt(start: unknown, path: string): unknown {
  return path.split(".").reduce((value, key) => isRecord(value) ? value[key] : undefined, start);
}

function textAt(entry: unknown, path: string): string | undefined {
  const value = valueAt(entry, path);
  return typeof value === "string" && value !== "N/A" ? value : undefined;
}

/** A figure is `{value, unit}` from ROCm 6.1, and a number or a text such as `500 MHz` before. */
function numberAt(entry: unknown, path: string): number | undefined {
  const figure = Number.parseFloat(String(valueAt(entry, `${path}.value`) ?? valueAt(entry, path)));
  return Number.isFinite(figure) ? figure : undefined;
}

/** amd-smi spreads the chip's serial number over its UUID, and a mask names the GPU by that number. */
function maskNameOf(uuid: string | undefined): string | undefined {
  const serial = /^(\w\w)\w{6}-\w{4}-\w{4}-\w\w(\w\w)-(\w{12})$/.exec(uuid ?? "")?.slice(1).join("");
  return serial && /[^0]/.test(serial) ? `GPU-${serial}` : undefined;
}

export function parseAmdList(text: string): Gpu[] {
  // The runtime counts GPUs in the order of the driver's nodes, and amd-smi in that of their addresses.
  const entries = parseEntries(text).sort((a, b) => (numberAt(a, "node_id") ?? 0) - (numberAt(b, "node_id") ?? 0));
  return entries.map((entry) => {
    const uuid = textAt(entry, "uuid");
    // The partitions of one card can share a UUID.
    const isUnique = entries.filter((other) => other.uuid === uuid).length === 1;
    const id = isUnique ? uuid : textAt(entry, "bdf");
    return { vendor: "amd", toolIndex: Number(entry.gpu), id, maskName: maskNameOf(uuid) };
  });
}

async function askAbout(gpu: string, command: string, ...flags: string[]): Promise<GpuAnswer> {
  const text = await toolOutput([PROGRAM, command, "--gpu", gpu, ...flags, "--json"]);
  const entry = parseEntries(text).find((candidate) => String(candidate.gpu) === gpu);
  if (!entry) throw new UnreadableAnswer(PROGRAM, text);
  return entry;
}

async function describe(gpu: string): Promise<GpuFacts> {
  const [fixed, current] = await Promise.all([askAbout(gpu, "static"), askAbout(gpu, "metric")]);
  const mebibytes = numberAt(fixed, "vram.size") ?? numberAt(current, "mem_usage.total_vram");
  return {
    model: textAt(fixed, "asic.market_name"),
    // ROCm 7 renamed the section.
    vbios: textAt(fixed, "vbios.part_number") ?? textAt(fixed, "ifwi.part_number"),
    memoryBytes: mebibytes && mebibytes * 2 ** 20,
    performanceLevel: textAt(current, "perf_level")?.replace("AMDSMI_DEV_PERF_LEVEL_", "").toLowerCase(),
    clockMhz: numberAt(current, "clock.gfx_0.clk"),
    memoryClockMhz: numberAt(current, "clock.mem_0.clk"),
  };
}

/** With no process, `process_info` is a sentence. Before ROCm 6.2 it stood in the GPU's own object. */
function pidsOf(entry: GpuAnswer): number[] {
  const listed = [entry.process_list ?? entry].flat();
  const infos = listed.map((item) => isRecord(item) ? item.process_info : item);
  const running = infos.filter((info) => typeof info !== "string");
  return running.flatMap((info) => {
    const pid = numberAt(info, "pid");
    if (pid === undefined) throw new UnreadableAnswer(PROGRAM, JSON.stringify(entry));
    // A process that has opened the driver is listed on every GPU, with no memory on those that it does not use.
    return numberAt(info, "memory_usage.vram_mem") === 0 ? [] : [pid];
  });
}

const SLOWDOWNS = ["prochot", "socket_thermal", "vr_thermal", "hbm_thermal"];

/** Cards before the MI300 have no violation counters, and say only whether anything holds the clock down. */
function throttlingOf(metrics: unknown, hasCounters: boolean): Throttling[] {
  if (textAt(metrics, "throttle.ppt_violation_status") === "ACTIVE") return ["power cap"];
  return !hasCounters && textAt(metrics, "power.throttle_status") === "THROTTLED" ? ["power or thermal"] : [];
}

async function read(gpu: string): Promise<GpuReading> {
  // Asking for every metric works on the versions that lack `--throttle` too.
  const [metrics, processes] = await Promise.all([askAbout(gpu, "metric"), askAbout(gpu, "process")]);
  const elapsed = numberAt(metrics, "throttle.accumulation_counter");
  const counters = SLOWDOWNS.flatMap((cause) => numberAt(metrics, `throttle.${cause}_accumulated`) ?? []);
  const totals = elapsed === undefined || counters.length === 0 ? undefined : { slowed: sum(counters), elapsed };
  return {
    clockMhz: numberAt(metrics, "clock.gfx_0.clk"),
    temperatureC: numberAt(metrics, "temperature.hotspot"),
    powerW: numberAt(metrics, "power.socket_power"),
    throttling: throttlingOf(metrics, totals !== undefined),
    totals,
    pids: pidsOf(processes),
  };
}

export const AMD_SMI: VendorTool = {
  program: PROGRAM,
  list: async () => parseAmdList(await toolOutput([PROGRAM, "list", "--json"])),
  describe,
  openProbe: ({ toolIndex }) => Promise.resolve({ read: () => read(String(toolIndex)) }),
};
