// What a compiler decided for a kernel. All of it is known without a GPU.

export interface Facts {
  /** The symbol, which is mangled unless the kernel is `extern "C"`. */
  name: string;
  /** The processor, as `sm_90` or `gfx942`. */
  target: string;
  /** Tells builds of one kernel for one processor apart, as Triton's `4 warps, 3 stages` does. */
  variant?: string;
  /** For each thread. On AMD these are the VGPRs, with the AGPRs. */
  registers: number;
  /** For each thread: spills, local arrays and the frames of calls. */
  stackBytes: number;
  /** For each block. What is asked for at the launch is known only of Triton's kernels. */
  sharedBytes: number;
  /** The most threads that a block may have, if the kernel says. */
  mostThreads?: number;
  /** The only size of block that it may be launched with. */
  requiredThreads?: number;
  /** A hash of its code and that of its callees, after `bin:` or `asm:`. Only those of one form can be compared. */
  code?: string;

  /** NVIDIA, as `ptxas -v` counts them. Absent where a cubin does not tell spills from the rest of the stack. */
  spillStoreBytes?: number;
  spillLoadBytes?: number;
  barriers?: number;

  /** AMD. */
  scalarRegisters?: number;
  spilledRegisters?: number;
  spilledScalarRegisters?: number;
  /** What the descriptor asks for, which may be more than the code uses. */
  allocatedRegisters?: number;
  waveSize?: number;
  /** A block may spread over the two compute units of a work-group processor. */
  usesWgp?: boolean;
}

/** How often each instruction stands in a kernel's code. */
export type InstructionCounts = ReadonlyMap<string, number>;

export interface Kernel extends Facts {
  /** Relocatable code, whose figures leave out its callees'. */
  isUnlinked?: boolean;
  /** Reads the cubin or code object again, for a disassembler. */
  image?: () => Uint8Array;
  /** Its index in the symbol table of the image. */
  symbol?: number;
  /** Known without a disassembler where assembly was read. */
  instructions?: InstructionCounts;
}

/** What a file holds. */
export interface Contents {
  kernels: Kernel[];
  /** How many modules are only PTX or bitcode, which has no registers yet. */
  uncompiled: number;
}

export function joinContents(parts: readonly Contents[]): Contents {
  return {
    kernels: parts.flatMap(({ kernels }) => kernels),
    uncompiled: parts.reduce((count, { uncompiled }) => count + uncompiled, 0),
  };
}

/** Without what cannot be stored. */
export function factsOf(kernel: Kernel): Facts {
  const { isUnlinked: _unlinked, image: _image, symbol: _symbol, instructions: _instructions, ...facts } = kernel;
  return facts;
}

export function countInstructions(names: Iterable<string>): InstructionCounts {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts;
}
