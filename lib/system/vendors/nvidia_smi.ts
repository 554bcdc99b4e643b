import type { Gpu, GpuFacts } from "../../core/machine.ts";
import { parseNumber } from "../../core/numbers.ts";
import { splitLines } from "../../core/text.ts";
import { toolOutput, UnreadableAnswer } from "../tools.ts";
import type { VendorTool } from "./vendor_tool.ts";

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

async function describe(gpu: string): Promise<GpuFacts> {
  const fields = ["name", "vbios_version", "memory.total", "pstate", "clocks.sm", "clocks.mem"];
  const [model, vbios, memory = "", performanceLevel, clock = "", memoryClock = ""] = await queryGpu(gpu, fields);
  const mebibytes = parseNumber(memory);
  return {
    model,
    vbios,
    memoryBytes: mebibytes && mebibytes * 2 ** 20,
    performanceLevel,
    clockMhz: parseNumber(clock),
    memoryClockMhz: parseNumber(memoryClock),
  };
}

export const NVIDIA_SMI: VendorTool = {
  program: PROGRAM,
  list: async () => parseNvidiaList(await toolOutput([PROGRAM, "-L"])),
  describe,
};
