import { joinLines } from "./text.ts";

export type Vendor = "nvidia" | "amd";

/** A GPU as its vendor's tool lists it. */
export interface Gpu {
  vendor: Vendor;
  /** The number by which that tool knows it, which need not be the runtime's. */
  toolIndex: number;
  /** Its UUID, or else its PCI address. No mask changes it. */
  id?: string;
  /** How a mask names it other than by number, such as `GPU-4b2c...`. */
  maskName?: string;
  model?: string;
}

export interface HostFacts {
  name: string;
  cpu?: string;
  bios?: string;
  memoryBytes?: number;
  distribution?: string;
  kernel?: string;
  rocmVersion?: string;
}

export interface GpuFacts {
  model?: string;
  vbios?: string;
  memoryBytes?: number;
  performanceLevel?: string;
  clockMhz?: number;
  memoryClockMhz?: number;
  driverVersion?: string;
}

/** A machine and one of its GPUs. A part that was not asked for is left out; `none` says that no tool found a GPU. */
export interface Machine {
  host?: HostFacts;
  gpu?: GpuFacts | "none";
}

const HOST_FIELDS = ["hostname", "cpu info", "sbios info", "ram", "distro", "kernel version", "rocm version"];
const GPU_FIELDS = ["device", "vbios version", "vram", "performance level", "system clock", "memory clock"];

type Values = readonly (string | undefined)[];

function gibibytes(bytes: number | undefined): string | undefined {
  return bytes === undefined ? undefined : `${(bytes / 2 ** 30).toFixed(2)} GiB`;
}

function megahertz(clock: number | undefined): string | undefined {
  return clock === undefined ? undefined : `${clock}Mhz`;
}

function hostValues(host: HostFacts): Values {
  const rocm = host.rocmVersion ?? "rocm info not available";
  return [host.name, host.cpu, host.bios, gibibytes(host.memoryBytes), host.distribution, host.kernel, rocm];
}

function gpuValues(gpu: GpuFacts | "none"): Values {
  // These words are part of the format, and people's scripts may look for them.
  if (gpu === "none") return ["no rocm-smi", "no rocm-smi", gibibytes(0), "no rocm-smi", "0", "0"];
  const clocks = [gpu.clockMhz, gpu.memoryClockMhz].map(megahertz);
  return [gpu.model, gpu.vbios, gibibytes(gpu.memoryBytes), gpu.performanceLevel, ...clocks];
}

function section(title: string, fields: readonly string[], width: number, values: Values | undefined): string[] {
  const lines = fields.map((field, i) => {
    const value = values ? values[i] || "unknown" : "None";
    return `    ${`${field}:`.padEnd(width)}${value}`;
  });
  return [`${title} info:`, ...lines];
}

/** The text of `specs.txt`. */
export function formatSpecs({ host, gpu }: Machine): string {
  // The original format has no such line, so it stands last, and only where a tool tells the version.
  const driver = gpu === "none" ? undefined : gpu?.driverVersion;
  return joinLines([
    ...section("Host", HOST_FIELDS, 16, host && hostValues(host)),
    ...section("Device", GPU_FIELDS, 19, gpu && gpuValues(gpu)),
    ...driver ? [`    driver version:    ${driver}`] : [],
  ]);
}
