import { joinLines } from "../core/text.ts";
import { askTool, physicalGpu } from "./gpus.ts";

export type SpecsPart = "default" | "host" | "device";

const HOST_FIELDS = ["hostname", "cpu info", "sbios info", "ram", "distro", "kernel version", "rocm version"];
const DEVICE_FIELDS = ["device", "vbios version", "vram", "performance level", "system clock", "memory clock"];

type Facts = readonly (string | undefined)[];

function gibibytes(bytes: number): string | undefined {
  return Number.isFinite(bytes) ? `${(bytes / 2 ** 30).toFixed(2)} GiB` : undefined;
}

// Deno reads /proc and /sys only with all permissions.
async function systemFile(path: string): Promise<string | undefined> {
  return (await askTool(["cat", path]))?.trim();
}

async function hostFacts(): Promise<Facts> {
  const rocm = `${Deno.env.get("ROCM_PATH") ?? "/opt/rocm"}/.info/version`;
  const dmi = "/sys/class/dmi/id/bios";
  const paths = ["/proc/cpuinfo", `${dmi}_vendor`, `${dmi}_version`, "/etc/os-release", `${rocm}-utils`, rocm];
  const [cpus = "", vendor = "", bios = "", release = "", utils, version] = await Promise.all(paths.map(systemFile));
  return [
    Deno.hostname(),
    /^model name\s*: (.*)$/m.exec(cpus)?.[1],
    vendor + bios,
    gibibytes(Deno.systemMemoryInfo().total),
    /^PRETTY_NAME="?([^"\n]*)/m.exec(release)?.[1],
    Deno.osRelease(),
    utils ?? version ?? "rocm info not available",
  ];
}

async function amdFacts(gpu: string): Promise<Facts | undefined> {
  const flags = ["--showvbios", "--showid", "--showproductname", "--showperflevel", "--showclocks"];
  const text = await askTool(["rocm-smi", ...flags, "--showmeminfo", "vram"]);
  const lines = text?.split("\n").filter((line) => line.startsWith(`GPU[${gpu}]`)).join("\n");
  if (!lines) return undefined;
  const find = (pattern: string): string | undefined => new RegExp(`: ${pattern}`, "im").exec(lines)?.[1]?.trim();
  return [
    find("Card series:(.*)"),
    find("VBIOS version:(.*)"),
    gibibytes(Number(find("VRAM Total Memory \\(B\\):(.*)"))),
    find("Performance Level:(.*)"),
    find("sclk.*\\((.*)\\)"),
    find("mclk.*\\((.*)\\)"),
  ];
}

async function nvidiaFacts(gpu: string): Promise<Facts | undefined> {
  const query = "--query-gpu=name,vbios_version,memory.total,pstate,clocks.sm,clocks.mem";
  const text = await askTool(["nvidia-smi", query, "--format=csv,noheader,nounits", "-i", gpu]);
  if (!text) return undefined;
  const [name, vbios, mebibytes, state, system, memory] = text.trim().split(/,\s*/);
  return [
    name,
    vbios,
    gibibytes(Number(mebibytes) * 2 ** 20),
    state,
    system && `${system}Mhz`,
    memory && `${memory}Mhz`,
  ];
}

async function deviceFacts(device: number): Promise<Facts> {
  const gpu = physicalGpu(device);
  const none = "no rocm-smi";
  return await amdFacts(gpu) ?? await nvidiaFacts(gpu) ?? [none, none, gibibytes(0), none, "0", "0"];
}

function section(title: string, fields: readonly string[], width: number, facts: Facts | undefined): string[] {
  const value = (i: number): string => facts ? facts[i] || "unknown" : "None";
  return [`${title} info:`, ...fields.map((field, i) => `    ${`${field}:`.padEnd(width)}${value(i)}`)];
}

/** The text of `specs.txt` for this machine and one of its GPUs. */
export async function describeMachine(device: number, part: SpecsPart): Promise<string> {
  const [host, gpu] = await Promise.all([
    part === "device" ? undefined : hostFacts(),
    part === "host" ? undefined : deviceFacts(device),
  ]);
  return joinLines([...section("Host", HOST_FIELDS, 16, host), ...section("Device", DEVICE_FIELDS, 19, gpu)]);
}
