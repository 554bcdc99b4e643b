// An entry of Triton's cache is a folder with NAME.cubin or NAME.hsaco, NAME.json, and the stages in between.
import { fieldsOf, parseJson } from "../../core/json.ts";
import { product } from "../../core/numbers.ts";
import { plural } from "../../core/text.ts";
import type { Kernel } from "../facts.ts";

/** The files beside the code. */
export interface TritonEntry {
  file: string;
  json: string;
  ttir?: string;
}

/** A kernel's constants are stored nowhere, but its tile sizes show in the shapes of its tensors. */
function tilesOf(ttir: string): string[] {
  const shapes = new Set(Array.from(ttir.matchAll(/tensor<((?:\d+x)+)/g), ([, shape = ""]) => shape.slice(0, -1)));
  const sizeOf = (shape: string): number => product(shape.split("x").map(Number));
  const whole = [...shapes].filter((shape) => !shape.split("x").includes("1"));
  const planes = whole.filter((shape) => shape.includes("x"));
  return (planes.length > 0 ? planes : whole).sort((a, b) => sizeOf(b) - sizeOf(a) || (a < b ? -1 : 1)).slice(0, 3);
}

/** Adds what only Triton knows: the shared memory of the launch, and the configuration that the kernel was built for. */
export function withTritonEntry(kernel: Kernel, { file, json, ttir = "" }: TritonEntry): Kernel {
  const metadata = parseJson(json, file);
  const { shared, num_warps: warps, num_stages: stages } = fieldsOf(metadata);
  if (typeof shared !== "number" || typeof warps !== "number") return kernel;
  const settings = [
    tilesOf(ttir).join(" "),
    plural(warps, "warp"),
    typeof stages === "number" && plural(stages, "stage"),
  ];
  return {
    ...kernel,
    variant: settings.filter(Boolean).join(", "),
    sharedBytes: kernel.sharedBytes + shared,
    requiredThreads: kernel.requiredThreads ?? kernel.mostThreads ?? warps * (kernel.waveSize ?? 32),
  };
}
