import { formatSpecs, type GpuFacts, type HostFacts } from "../core/machine.ts";
import { findGpu, machineGpus } from "./gpus.ts";
import { warn } from "./terminal.ts";
import { askTool } from "./tools.ts";
import { installedTools, isToolProblem } from "./vendors/inventory.ts";

export type SpecsPart = "default" | "host" | "device";

// Deno reads /proc and /sys only with all permissions.
async function systemFile(path: string): Promise<string | undefined> {
  return (await askTool(["cat", path]))?.trim();
}

async function readHost(): Promise<HostFacts> {
  const rocm = `${Deno.env.get("ROCM_PATH") ?? "/opt/rocm"}/.info/version`;
  const dmi = "/sys/class/dmi/id/bios";
  const paths = ["/proc/cpuinfo", `${dmi}_vendor`, `${dmi}_version`, "/etc/os-release", `${rocm}-utils`, rocm];
  const [cpus = "", vendor = "", bios = "", release = "", utils, version] = await Promise.all(paths.map(systemFile));
  return {
    name: Deno.hostname(),
    cpu: /^model name\s*: (.*)$/m.exec(cpus)?.[1],
    bios: vendor + bios,
    memoryBytes: Deno.systemMemoryInfo().total,
    distribution: /^PRETTY_NAME="?([^"\n]*)/m.exec(release)?.[1],
    kernel: Deno.osRelease(),
    rocmVersion: utils ?? version,
  };
}

async function readGpu(device: number): Promise<GpuFacts | "none"> {
  const { tool: lister } = await machineGpus();
  const found = await findGpu(String(device));
  if (!found) return "none";
  const name = found.gpu ? String(found.gpu.toolIndex) : found.number;
  for (const tool of lister ? [lister] : installedTools()) {
    try {
      return await tool.describe(name);
    } catch (error) {
      if (!isToolProblem(error)) throw error;
      // A tool that listed no GPU is expected to fail.
      if (!lister) continue;
      warn(`${error.message} The GPU is described as unknown.`);
      return {};
    }
  }
  return "none";
}

/** The text of `specs.txt` for this machine and the GPU that is our number `device`. */
export async function describeMachine(device: number, part: SpecsPart): Promise<string> {
  const [host, gpu] = await Promise.all([
    part === "device" ? undefined : readHost(),
    part === "host" ? undefined : readGpu(device),
  ]);
  return formatSpecs({ host, gpu });
}
