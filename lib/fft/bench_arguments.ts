import type { Spread } from "./bricks.ts";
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
  spread?: Spread;
  /** Sent in place of the transform and its grids. */
  token?: string;
  /** The command that starts ranks. Present whenever the bench is an MPI worker. */
  launcher?: readonly string[];
}

type Words = readonly (string | number)[];

function option(flag: string, value: string | number | Words | undefined): Words {
  return value === undefined ? [] : [flag, value].flat();
}

function gridArguments({ ranks, ingrid, outgrid }: Spread): Words {
  return [
    ...option(ranks > 1 ? "--imgrid" : "--ingrid", ingrid),
    ...option(ranks > 1 ? "--omgrid" : "--outgrid", outgrid),
  ];
}

function typeArguments({ real, direction }: Transform): Words {
  if (!real) return ["-t", direction < 0 ? 0 : 1];
  return direction < 0 ? ["-t", 2, "--itype", 2, "--otype", 3] : ["-t", 3, "--itype", 3, "--otype", 2];
}

function problemArguments({ transform, trials }: BenchCall, spread: Spread, device: Words): Words {
  return [
    option("--length", transform.length),
    spread.slabs ? [] : gridArguments(spread),
    spread.gpus > 1 ? ["--ngpus", spread.gpus] : [],
    ["-N", trials, "-b", transform.batch],
    transform.inplace ? [] : "-o",
    ["--precision", transform.precision],
    device,
    spread.slabs ? gridArguments(spread) : [],
    typeArguments(transform),
    ...(["istride", "ostride", "idist", "odist"] as const).map((name) =>
      option(`--${name}`, transform[name] || undefined)
    ),
  ].flat();
}

/** The command line, in the original driver's order. */
export function benchArguments(call: BenchCall, device: string | undefined): string[] {
  const { libraries, token, launcher, spread = { ranks: 1, gpus: 1 } } = call;
  const hasRanks = spread.ranks > 1;
  const deviceWords = hasRanks ? [] : option("--device", device);
  return [
    hasRanks ? [...launcher!, "-n", spread.ranks] : [],
    call.bench,
    libraries.flatMap((library) => ["--lib", library]),
    libraries.length > 1 ? option("--sequence", call.sequence) : [],
    hasRanks ? [] : call.hipskip ? "--ignore_runtime_failures" : "--no-ignore_runtime_failures",
    token === undefined
      ? problemArguments(call, spread, deviceWords)
      : ["--token", token, "-N", call.trials, ...deviceWords],
    // The benches' flag takes a level, and the MPI worker's takes none.
    !call.verbose ? [] : launcher ? "--verbose" : ["--verbose", 1],
    hasRanks ? "--benchmark" : [],
  ].flat().map(String);
}
