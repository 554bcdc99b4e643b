// Counts instructions with nvdisasm or llvm-objdump, where one is installed.
import { join } from "node:path";
import { distinct } from "../core/collections.ts";
import { UserError } from "../core/errors.ts";
import { countInstructions, type InstructionCounts, type Kernel } from "../kernels/facts.ts";
import { removeIfPresent, writeAtomic } from "../system/files.ts";
import { attempt } from "../system/file_errors.ts";
import { findProgram } from "../system/programs.ts";
import { askTool } from "../system/tools.ts";
import { type InstructionChange, MOST_DETAILED, type Review, type ReviewedKernel, sidesOf } from "./review.ts";

const MOST_INSTRUCTIONS = 6;

interface Disassembler {
  name: string;
  /** Tried in this order, until one knows the processor. */
  programs: readonly string[];
  args(kernel: Kernel): string[];
  /** Finds the instructions' names. */
  pattern: RegExp;
}

const NVIDIA: Disassembler = {
  name: "nvdisasm",
  programs: ["nvdisasm", "/usr/local/cuda/bin/nvdisasm"],
  args: ({ symbol }) => ["--print-code", "--no-dataflow", "--cuda-function-index", String(symbol)],
  // A load's width matters. Other suffixes would split the counts into noise.
  pattern: /^\s+\/\*[\da-f]+\*\/\s+(?:\{\s+)?(?:@\S+\s+)?([A-Z]\w*)(?:\S*?(\.(?:64|128|256))\b)?/gm,
};

const AMD: Disassembler = {
  name: "llvm-objdump",
  // Debian puts the version in the name.
  programs: [
    "/opt/rocm/llvm/bin/llvm-objdump",
    ...Array.from({ length: 12 }, (_, i) => `llvm-objdump-${26 - i}`),
    "llvm-objdump",
  ],
  args: ({ name }) => [`--disassemble-symbols=${name}`],
  pattern: /^\t([a-z]\w*)/gm,
};

/** They only fill the room between functions. */
const PADDING = ["NOP", "s_code_end"];

async function countsOf(kernel: Kernel, file: string): Promise<InstructionCounts> {
  if (kernel.instructions || !kernel.image) return kernel.instructions ?? new Map();
  const { name, programs, args, pattern } = kernel.target.startsWith("sm_") ? NVIDIA : AMD;
  const found = programs.filter((program) => findProgram(program));
  if (found.length === 0) throw new UserError(`Install ${name} to see which instructions changed.`);
  writeAtomic(file, kernel.image(), { durable: false });
  for (const program of found) {
    const listing = await askTool([program, ...args(kernel), file]) ?? "";
    const instructions = Array.from(listing.matchAll(pattern), ([, word = "", width = ""]) => word + width);
    if (instructions.length > 0) return countInstructions(instructions);
  }
  throw new UserError(`${name} cannot read code for ${kernel.target}. A newer one may show its instructions.`);
}

function largestChanges(reference: InstructionCounts, now: InstructionCounts): InstructionChange[] {
  const sizeOf = (change: InstructionChange): number => Math.abs(change.new - change.reference);
  return distinct([...reference.keys(), ...now.keys()])
    .map((name) => ({ name, reference: reference.get(name) ?? 0, new: now.get(name) ?? 0 }))
    .filter((change) => sizeOf(change) > 0 && !PADDING.includes(change.name))
    .sort((a, b) => sizeOf(b) - sizeOf(a) || (a.name < b.name ? -1 : 1))
    .slice(0, MOST_INSTRUCTIONS);
}

function mayDiffer(kernel: ReviewedKernel): boolean {
  const { change, outcome } = kernel;
  return change?.sameCode !== true && change !== undefined && outcome !== "same" &&
    sidesOf(kernel).every(({ code }) => code);
}

/** Adds the instructions whose counts changed most to the first kernels. What stands in the way becomes a note. */
export async function withInstructions(review: Review): Promise<Review> {
  if (!review.kernels.slice(0, MOST_DETAILED).some(mayDiffer)) return review;
  const kernels = [...review.kernels];
  const notes = new Set(review.notes);
  const folder = attempt("make", "a temporary folder", () => Deno.makeTempDirSync({ prefix: "wavekit-why-" }));
  try {
    for (const [i, kernel] of kernels.slice(0, MOST_DETAILED).entries()) {
      if (!mayDiffer(kernel)) continue;
      const counting = sidesOf(kernel).map((side, n) => countsOf(side, join(folder, `code${n}`)));
      const counts: InstructionCounts[] = [];
      for (const end of await Promise.allSettled(counting)) {
        if (end.status === "fulfilled") counts.push(end.value);
        else if (end.reason instanceof UserError) notes.add(end.reason.message);
        else throw end.reason;
      }
      const [reference, now] = counts;
      if (reference && now) kernels[i] = { ...kernel, instructions: largestChanges(reference, now) };
    }
  } finally {
    removeIfPresent(folder, { recursive: true });
  }
  return { ...review, kernels, notes: [...notes] };
}
