import { UserError } from "../core/errors.ts";
import { plural, quoted } from "../core/text.ts";
import { runProcess } from "./process.ts";
import { findProgram } from "./programs.ts";

// Device numbers count the GPUs that this process can see, as the runtimes do.

/** What a vendor's tool prints, or `undefined` if it is absent or fails. */
export async function askTool(argv: readonly [string, ...string[]]): Promise<string | undefined> {
  if (!findProgram(argv[0])) return undefined;
  const { code, stdout } = await runProcess(argv, { timeoutMs: 30_000 });
  return code === 0 ? stdout : undefined;
}

function maskOf(...names: string[]): string[] | undefined {
  const mask = names.map((name) => Deno.env.get(name)).find((value) => value !== undefined);
  return mask?.split(",").map((entry) => entry.trim()).filter((entry) => entry !== "" && entry !== "-1");
}

/** The GPU's number or UUID on the machine, for vendors' tools, which ignore the masks. */
export function physicalGpu(device: number): string {
  return maskOf("ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES")?.[device] ?? String(device);
}

/** How many GPUs this process can see; 0 where none is found. */
async function countGpus(): Promise<number> {
  const mask = maskOf("HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES");
  if (mask) return mask.length;
  const listing = await askTool(["nvidia-smi", "-L"]) ?? await askTool(["rocm-smi", "--showid"]) ?? "";
  return new Set([...listing.matchAll(/^GPU[ []?(\d+)/gm)].map((match) => match[1])).size;
}

/** The devices that `--gpus` names: `all`, or numbers such as `0,2`. `all` gives none where no GPU is found. */
export async function selectGpus(selection: string): Promise<string[]> {
  const count = await countGpus();
  if (selection === "all") return Array.from({ length: count }, (_, device) => String(device));
  const devices = selection.split(",").map((entry) => entry.trim());
  if (!devices.every((entry) => /^(0|[1-9]\d{0,3})$/.test(entry)) || new Set(devices).size < devices.length) {
    throw new UserError(`--gpus: cannot read ${quoted(selection)}. Give \`all\`, or each number once, as in 0,1.`, {
      exitCode: 2,
    });
  }
  const absent = devices.find((device) => count > 0 && Number(device) >= count);
  if (absent === undefined) return devices;
  throw new UserError(`--gpus: there is no GPU ${absent}. ${plural(count, "GPU")} can be seen, counted from 0.`, {
    exitCode: 2,
  });
}

/** The environment that shows a CUDA or HIP program just one of our GPUs. ROCR's mask stays: these two index into it. */
export function gpuMask(device: string | undefined): Record<string, string> {
  if (device === undefined) return {};
  const entry = maskOf("HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES")?.[Number(device)] ?? device;
  return { HIP_VISIBLE_DEVICES: entry, CUDA_VISIBLE_DEVICES: entry };
}
