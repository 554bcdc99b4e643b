// Which GPUs a program sees, by the rules of the CUDA, ROCr and HIP runtimes.
import type { Gpu } from "./machine.ts";

export const MASK_VARIABLES = [
  "CUDA_VISIBLE_DEVICES",
  "HIP_VISIBLE_DEVICES",
  "ROCR_VISIBLE_DEVICES",
  "CUDA_DEVICE_ORDER",
] as const;

export type Masks = { readonly [name in typeof MASK_VARIABLES[number]]?: string };

/** One of the GPUs that a program sees. */
export interface VisibleGpu {
  /** Its number on the machine, or the UUID that a mask gave where that cannot be turned into a number. */
  number: string;
  /** What picks it in the mask that the runtime applies last. */
  entry: string;
  /** Absent where we cannot tell which GPU of the machine it is. */
  gpu?: Gpu;
}

/** `undefined` stands for all the GPUs of a machine on which no tool lists them. */
type View = readonly VisibleGpu[] | undefined;

interface MaskRules {
  /** Matches an entry that is a number, and captures the number. */
  number: RegExp;
  onRepeat: "skip it" | "end the list" | "hide all";
}

const CUDA: MaskRules = { number: /^\s*\+?(\d+)/, onRepeat: "hide all" };
const ROCR: MaskRules = { number: /^\s*(\d+)\s*$/, onRepeat: "end the list" };
const HIP: MaskRules = { number: /^(0|[1-9]\d*)$/, onRepeat: "skip it" };

/** A mask may give just the start of a UUID, if only one GPU begins so. */
function findByUuid(uuid: string, view: View): VisibleGpu | undefined {
  const unresolved = { number: uuid, entry: uuid };
  // A MIG instance is part of a GPU, and a tool may list GPUs without their UUIDs.
  if (uuid.startsWith("MIG-") || !view?.some(({ gpu }) => gpu?.maskName)) return unresolved;
  const matches = view.filter(({ gpu }) => gpu?.maskName?.toLowerCase().startsWith(uuid.toLowerCase()));
  const [match] = matches;
  return match && matches.length === 1 ? { ...match, entry: uuid } : undefined;
}

function findEntry(text: string, rules: MaskRules, view: View): VisibleGpu | undefined {
  if (/^\s*(GPU|MIG)-./.test(text)) return findByUuid(text.trim(), view);
  const digits = rules.number.exec(text)?.[1];
  if (digits === undefined) return undefined;
  const entry = String(Number(digits));
  if (!view) return { number: entry, entry };
  const found = view[Number(entry)];
  return found && { ...found, entry };
}

/** A list ends at its first entry that names no GPU, so `0,-1,1` leaves one. */
function applyMask(mask: string | undefined, rules: MaskRules, view: View): View {
  if (mask === undefined) return view?.map((visible, i) => ({ ...visible, entry: String(i) }));
  const chosen: VisibleGpu[] = [];
  for (const text of mask.split(",")) {
    const found = findEntry(text, rules, view);
    if (!found) break;
    if (!chosen.some(({ number }) => number === found.number)) chosen.push(found);
    else if (rules.onRepeat === "hide all") return [];
    else if (rules.onRepeat === "end the list") break;
  }
  return chosen;
}

function wholeMachine(gpus: readonly Gpu[]): View {
  return gpus.length === 0 ? undefined : gpus.map((gpu, i) => ({ number: String(i), entry: String(i), gpu }));
}

function seenByCuda(masks: Masks, gpus: readonly Gpu[]): View {
  const view = applyMask(masks.CUDA_VISIBLE_DEVICES, CUDA, wholeMachine(gpus));
  // CUDA numbers the fastest model first, and nvidia-smi cannot tell us which that is.
  const isOrderKnown = masks.CUDA_DEVICE_ORDER === "PCI_BUS_ID" || gpus.every(({ model }) => model === gpus[0]?.model);
  if (isOrderKnown) return view;
  return view?.map(({ number, entry, gpu }) => /^\d+$/.test(entry) ? { number, entry } : { number, entry, gpu });
}

/** HIP picks among what ROCr leaves, and uses CUDA's mask where its own is unset or empty. */
function seenByHip(masks: Masks, gpus: readonly Gpu[]): View {
  const left = applyMask(masks.ROCR_VISIBLE_DEVICES, ROCR, wholeMachine(gpus));
  if (left?.length === 0) return left;
  return applyMask(masks.HIP_VISIBLE_DEVICES || masks.CUDA_VISIBLE_DEVICES, HIP, left);
}

/**
 * The GPUs that a program sees, in the order in which it counts them. `gpus` are the machine's, in the runtime's order.
 * Gives `undefined` where neither they nor a mask tell.
 */
export function visibleGpus(masks: Masks, gpus: readonly Gpu[]): readonly VisibleGpu[] | undefined {
  const vendor = gpus[0]?.vendor;
  if (vendor === "nvidia") return seenByCuda(masks, gpus);
  const byHip = seenByHip(masks, gpus);
  if (vendor === "amd") return byHip;
  // The vendor is unknown. Slurm sets AMD's mask on NVIDIA's nodes too, where it means nothing.
  const looksLikeAmd = Boolean(masks.HIP_VISIBLE_DEVICES || masks.ROCR_VISIBLE_DEVICES) && byHip?.length !== 0;
  return looksLikeAmd ? byHip : seenByCuda(masks, gpus) ?? byHip;
}

/** The masks that show a program just one of the GPUs that we see. ROCr's mask stays, since HIP's counts within it. */
export function maskForOne(device: number, masks: Masks, gpus: readonly Gpu[]): Record<string, string> {
  const entryIn = (view: View): string => view ? view[device]?.entry ?? "-1" : String(device);
  const entry = entryIn(visibleGpus(masks, gpus));
  // Some programs insist that both masks agree, so they differ only where either runtime might be the one in use.
  const isOneRuntime = gpus.length > 0 || masks.CUDA_VISIBLE_DEVICES === undefined;
  return {
    HIP_VISIBLE_DEVICES: isOneRuntime ? entry : entryIn(seenByHip(masks, gpus)),
    CUDA_VISIBLE_DEVICES: isOneRuntime ? entry : entryIn(seenByCuda(masks, gpus)),
  };
}
