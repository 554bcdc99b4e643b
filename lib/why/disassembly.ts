// Counts instructions with nvdisasm or llvm-objdump, where one is installed.
import { join } from "node:path";
import { distinct, groupBy } from "../core/collections.ts";
import { countInstructions, type InstructionCounts, type Kernel } from "../kernels/facts.ts";
import { attempt } from "../system/file_errors.ts";
import { removeIfPresent, writeAtomic } from "../system/files.ts";
import { runProcess } from "../system/process.ts";
import { findProgram } from "../system/programs.ts";
import { type InstructionChange, MOST_DETAILED, type Review, type ReviewedKernel, sidesOf } from "./review.ts";

const MIB = 2 ** 20;
const MOST_INSTRUCTIONS = 6;
/** What one side may cost, in bytes of code objects: a few seconds. nvdisasm's start costs as much as `RUN_BYTES`. */
const BUDGET_BYTES = 10 * MIB;
const RUN_BYTES = 3 * MIB;
const RUN_LIMITS = { timeoutMs: 60_000, maxOutputBytes: 256 * MIB };
/** They only fill the room between functions. */
const PADDING = ["NOP", "s_code_end"];

interface Disassembler {
  name: string;
  /** Tried in this order, until one knows the processor. */
  programs: readonly string[];
  args(kernels: readonly Kernel[]): string[];
  /** The line over a function, with its name as the only group. */
  heading: RegExp;
  instruction: RegExp;
}

const NVIDIA: Disassembler = {
  name: "nvdisasm",
  programs: ["nvdisasm", "/usr/local/cuda/bin/nvdisasm"],
  args: (
    kernels,
  ) => ["--print-code", "--no-dataflow", "--cuda-function-index", kernels.map(({ symbol }) => symbol).join()],
  heading: /^\.text\.(\S+):$/m,
  // A load's width matters. Other suffixes would split the counts into noise.
  instruction: /^\s+\/\*[\da-f]+\*\/\s+(?:\{\s+)?(?:@\S+\s+)?([A-Z]\w*)(?:\S*?(\.(?:64|128|256))\b)?/gm,
};

const AMD: Disassembler = {
  name: "llvm-objdump",
  // Debian puts the version in the name.
  programs: [
    "/opt/rocm/llvm/bin/llvm-objdump",
    ...Array.from({ length: 12 }, (_, i) => `llvm-objdump-${26 - i}`),
    "llvm-objdump",
  ],
  args: (kernels) => [`--disassemble-symbols=${kernels.map(({ name }) => name).join()}`],
  heading: /^[\da-f]+ <(\S+)>:$/m,
  instruction: /^\t([a-z]\w*)/gm,
};

/** What is known so far, and what stood in the way. */
interface Tally {
  counts: Map<Kernel, InstructionCounts | undefined>;
  notes: Set<string>;
}

/** The counts of each function, by its name. */
function readListing(listing: string, { heading, instruction }: Disassembler): Map<string, InstructionCounts> {
  const parts = listing.split(heading);
  const functions = new Map<string, InstructionCounts>();
  for (let i = 1; i < parts.length; i += 2) {
    const names = Array.from(parts[i + 1]!.matchAll(instruction), ([, word = "", width = ""]) => word + width);
    if (names.length > 0) functions.set(parts[i]!, countInstructions(names));
  }
  return functions;
}

/** `kernels` all lie in the code object at `file`. */
async function disassemble(kernels: readonly [Kernel, ...Kernel[]], file: string, tally: Tally): Promise<void> {
  const [{ target }] = kernels;
  const tool = target.startsWith("sm_") ? NVIDIA : AMD;
  const programs = tool.programs.filter((program) => findProgram(program));
  for (const program of programs) {
    const { code, stdout } = await runProcess([program, ...tool.args(kernels), file], RUN_LIMITS);
    const functions = readListing(code === 0 ? stdout : "", tool);
    for (const kernel of kernels) tally.counts.set(kernel, functions.get(kernel.name));
    if (functions.size > 0) return;
  }
  tally.notes.add(
    programs.length === 0
      ? `Install ${tool.name} to see which instructions changed.`
      : `${tool.name} cannot read code for ${target}. A newer one may show its instructions.`,
  );
}

/** One run for each code object, while the budget lasts. The first is always read, so that `--filter` reaches any. */
async function countSide(kernels: readonly Kernel[], file: string, tally: Tally): Promise<void> {
  let spent = 0;
  for (const [image, inImage] of groupBy(kernels, (kernel) => kernel.image)) {
    if (!image) continue;
    const bytes = image();
    if (spent > 0 && spent + bytes.length > BUDGET_BYTES) {
      tally.notes.add("Only the first kernels were disassembled. --filter reaches the others.");
      return;
    }
    spent += RUN_BYTES + bytes.length;
    writeAtomic(file, bytes, { durable: false });
    await disassemble(inImage, file, tally);
  }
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
  const { change } = kernel;
  return change !== undefined && change.differs && !change.sameCode && sidesOf(kernel).every(({ code }) => code);
}

/** Adds the instructions whose counts changed most to the first kernels. What stands in the way becomes a note. */
export async function withInstructions(review: Review): Promise<Review> {
  const wanted = review.kernels.slice(0, MOST_DETAILED).filter(mayDiffer);
  if (wanted.length === 0) return review;
  const tally: Tally = {
    counts: new Map(wanted.flatMap(sidesOf).map((side) => [side, side.instructions])),
    notes: new Set(),
  };
  const folder = attempt("make", "a temporary folder", () => Deno.makeTempDirSync({ prefix: "wavekit-why-" }));
  try {
    await Promise.all(
      (["reference", "new"] as const).map((side) =>
        countSide(wanted.flatMap((kernel) => kernel[side] ?? []), join(folder, side), tally)
      ),
    );
  } finally {
    removeIfPresent(folder, { recursive: true });
  }
  const kernels = review.kernels.map((kernel) => {
    const [reference, now] = sidesOf(kernel).map((side) => tally.counts.get(side));
    return reference && now ? { ...kernel, instructions: largestChanges(reference, now) } : kernel;
  });
  return { ...review, kernels, notes: [...tally.notes] };
}
