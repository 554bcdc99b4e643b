import type { Transform } from "./problem.ts";

/** One call of a program that speaks rocfft-bench's protocol. */
export interface BenchCall {
  /** The program and any arguments of its own. */
  bench: readonly string[];
  libraries: readonly string[];
  /** The order of several libraries' trials. */
  sequence?: number;
  /** Whether a failed HIP call skips the problem rather than fails it. */
  hipskip: boolean;
  trials: number;
  verbose: boolean;
  transform: Transform;
}

function typeArguments({ real, direction }: Transform): (string | number)[] {
  if (!real) return ["-t", direction < 0 ? 0 : 1];
  return direction < 0 ? ["-t", 2, "--itype", 2, "--otype", 3] : ["-t", 3, "--itype", 3, "--otype", 2];
}

/** The command line, in the original driver's order. */
export function benchArguments(call: BenchCall, device: string | undefined): string[] {
  const { libraries, sequence, transform } = call;
  return [
    call.bench,
    libraries.flatMap((library) => ["--lib", library]),
    libraries.length > 1 && sequence !== undefined ? ["--sequence", sequence] : [],
    call.hipskip ? "--ignore_runtime_failures" : "--no-ignore_runtime_failures",
    ["--length", ...transform.length],
    ["-N", call.trials, "-b", transform.batch],
    transform.inplace ? [] : "-o",
    ["--precision", transform.precision],
    device === undefined ? [] : ["--device", device],
    typeArguments(transform),
    call.verbose ? ["--verbose", 1] : [],
  ].flat().map(String);
}
