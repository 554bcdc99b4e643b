import { distinct } from "../../core/collections.ts";
import type { Gpu, GpuFacts } from "../../core/machine.ts";
import { parseNumber } from "../../core/numbers.ts";
import { splitLines } from "../../core/text.ts";
import { toolOutput, UnreadableAnswer } from "../tools.ts";
import type { VendorTool } from "./vendor_tool.ts";

const PROGRAM = "rocm-smi";

/** What `pattern` captures in one GPU's lines, which look like `GPU[0] : Card series: MI210`. */
function findValue(text: string, gpu: string, pattern: string): string | undefined {
  const lines = splitLines(text).filter((line) => line.startsWith(`GPU[${gpu}]`));
  return new RegExp(`: ${pattern}`, "im").exec(lines.join("\n"))?.[1]?.trim();
}

export function parseRocmList(text: string): Gpu[] {
  const numbers = distinct([...text.matchAll(/^GPU\[(\d+)\]/gm)].map(([, number = ""]) => number));
  // With no driver it complains on stderr, and exits with 0.
  if (numbers.length === 0 && !/^\s*$|No AMD GPUs/.test(text)) throw new UnreadableAnswer(PROGRAM, text);
  const gpus = numbers.map((number) => {
    const serial = findValue(text, number, "Unique ID: 0x(0*[1-9a-f][0-9a-f]*)");
    const maskName = serial && `GPU-${serial.padStart(16, "0")}`;
    const id = findValue(text, number, "PCI Bus:(.*)")?.toLowerCase() ?? maskName;
    const node = Number(findValue(text, number, "Node ID:\\s*(\\d+)") ?? 0);
    return { node, gpu: { vendor: "amd", toolIndex: Number(number), id, maskName } satisfies Gpu };
  });
  // The runtime counts GPUs in the order of the driver's nodes.
  return gpus.sort((a, b) => a.node - b.node || a.gpu.toolIndex - b.gpu.toolIndex).map(({ gpu }) => gpu);
}

async function list(): Promise<Gpu[]> {
  return parseRocmList(await toolOutput([PROGRAM, "--showid", "--showuniqueid", "--showbus", "--showproductname"]));
}

async function describe(gpu: string): Promise<GpuFacts> {
  const flags = ["--showvbios", "--showid", "--showproductname", "--showperflevel", "--showclocks"];
  const text = await toolOutput([PROGRAM, ...flags, "--showmeminfo", "vram"]);
  if (!text.includes(`GPU[${gpu}]`)) throw new UnreadableAnswer(PROGRAM, text);
  const find = (pattern: string): string | undefined => findValue(text, gpu, pattern);
  return {
    model: find("Card series:(.*)"),
    vbios: find("VBIOS version:(.*)"),
    memoryBytes: parseNumber(find("VRAM Total Memory \\(B\\):(.*)") ?? ""),
    performanceLevel: find("Performance Level:(.*)"),
    clockMhz: parseNumber(find("sclk.*\\((\\d+)Mhz\\)") ?? ""),
    memoryClockMhz: parseNumber(find("mclk.*\\((\\d+)Mhz\\)") ?? ""),
  };
}

export const ROCM_SMI: VendorTool = { program: PROGRAM, list, describe, openProbe: () => Promise.resolve(undefined) };
