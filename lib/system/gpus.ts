// Device numbers count the GPUs that this process can see, as the runtimes do.
import { UserError } from "../core/errors.ts";
import { MASK_VARIABLES, maskForOne, type Masks, type VisibleGpu, visibleGpus } from "../core/gpu_masks.ts";
import type { Gpu } from "../core/machine.ts";
import { plural, printable, quoted } from "../core/text.ts";
import { warn } from "./terminal.ts";
import { UnreadableAnswer } from "./tools.ts";
import { type Inventory, takeInventory } from "./vendors/inventory.ts";

/** A job's changes to our environment; `undefined` removes a variable. */
type Changes = Readonly<Record<string, string | undefined>>;

let inventory: Promise<Inventory> | undefined;
let listedGpus: readonly Gpu[] = [];
let ownMasks: Masks | undefined;
const warnings = new Set<string>();

function warnOnce(message: string): void {
  if (!warnings.has(message)) warn(message);
  warnings.add(message);
}

/** The machine's GPUs. The tools are asked only once. */
export function machineGpus(): Promise<Inventory> {
  inventory ??= takeInventory().then((found) => {
    listedGpus = found.gpus;
    return found;
  });
  return inventory;
}

function masksWith(changes: Changes = {}): Masks {
  ownMasks ??= Object.fromEntries(MASK_VARIABLES.map((name) => [name, Deno.env.get(name)]));
  return { ...ownMasks, ...changes };
}

/** The GPU that a job gets when it is told to use our number `device`, or else the first that it sees. */
export async function findGpu(device: string | undefined, env: Changes = {}): Promise<VisibleGpu | undefined> {
  const { gpus, problems } = await machineGpus();
  for (const problem of problems) {
    if (problem instanceof UnreadableAnswer) warnOnce(`${problem.message} So it is not known which GPU is used.`);
  }
  const visible = visibleGpus(masksWith(env), gpus);
  if (!visible) return device === undefined ? undefined : { number: device, entry: device };
  // A job is told either by an argument, or by a mask of its own that leaves it just that GPU.
  const hasOwnMask = Object.keys(env).some((name) => name.endsWith("_VISIBLE_DEVICES"));
  return hasOwnMask && visible.length === 1 ? visible[0] : visible[Number(device ?? 0)];
}

/** The UUID or PCI address of the GPU that {@link findGpu} finds, where a tool or a mask tells it. */
export async function identifyGpu(device: string | undefined, env?: Changes): Promise<string | undefined> {
  const found = await findGpu(device, env);
  return found?.gpu?.id ?? (found && /^(GPU|MIG)-/.test(found.number) ? found.number : undefined);
}

function refusal(message: string): UserError {
  return new UserError(`--gpus: ${message}`, { exitCode: 2 });
}

function parseSelection(selection: string): string[] {
  const devices = selection.split(",").map((entry) => entry.trim());
  const areNumbers = devices.every((entry) => /^(0|[1-9]\d{0,3})$/.test(entry));
  if (areNumbers && new Set(devices).size === devices.length) return devices;
  throw refusal(`cannot read ${quoted(selection)}. Give \`all\`, or each number once, as in 0,1.`);
}

function describeMasks(): string {
  const set = Object.entries(masksWith()).filter(([name, value]) => name.endsWith("_DEVICES") && value !== undefined);
  return printable(set.map(([name, value]) => `${name}=${value}`).join(" "));
}

/** The devices that `--gpus` names: `all`, or numbers such as `0,2`. `all` gives none, and warns, if it finds no GPU. */
export async function selectGpus(selection: string): Promise<string[]> {
  const asked = selection === "all" ? undefined : parseSelection(selection);
  const { gpus, problems } = await machineGpus();
  const visible = visibleGpus(masksWith(), gpus);
  if (!visible) {
    if (asked) return asked;
    const advice = "Name the GPUs, as in --gpus 0,1.";
    if (problems.length > 0) throw refusal(`${problems.map(({ message }) => message).join(" ")} ${advice}`);
    warnOnce(`--gpus all found no GPU with nvidia-smi, amd-smi or rocm-smi, so jobs run one at a time. ${advice}`);
    return [];
  }
  if (visible.length === 0) {
    throw refusal(`no GPU can be seen under ${describeMasks()}. Mend that mask, or leave out --gpus.`);
  }
  const absent = asked?.find((device) => Number(device) >= visible.length);
  if (absent === undefined) return asked ?? visible.map((_, device) => String(device));
  throw refusal(`there is no GPU ${absent}. ${plural(visible.length, "GPU")} can be seen, counted from 0.`);
}

/** The environment that shows a CUDA or HIP program just one of the devices that {@link selectGpus} gave. */
export function gpuMask(device: string | undefined): Record<string, string> {
  return device === undefined ? {} : maskForOne(Number(device), masksWith(), listedGpus);
}
