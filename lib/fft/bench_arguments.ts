import type { Spread } from "./bricks.ts";
import type { Transform } from "./problem.ts";

/** What every call of a program that speaks rocfft-bench's protocol has. */
export interface BenchSetup {
  /** The program and any arguments of its own. */
  bench: readonly string[];
  libraries: readonly string[];
  /** The order of several libraries' trials. */
  sequence?: number;
  /** Whether a failed HIP call skips the problem rather than fails it. */
  hipskip: boolean;
  trials: number;
  verbose: boolean;
}

/** A call for one problem. */
export interface BenchCall extends BenchSetup {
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

function programArguments({ bench, libraries, sequence }: BenchSetup): Words {
  const loads = libraries.flatMap((library) => ["--lib", library]);
  return [...bench, ...loads, ...option("--sequence", libraries.length > 1 ? sequence : undefined)];
}

function failureFlag({ hipskip }: BenchSetup): string {
  return hipskip ? "--ignore_runtime_failures" : "--no-ignore_runtime_failures";
}

/** The command line, in the original driver's order. */
export function benchArguments(call: BenchCall, device: string | undefined): string[] {
  const { token, launcher, spread = { ranks: 1, gpus: 1 } } = call;
  const hasRanks = spread.ranks > 1;
  const deviceWords = hasRanks ? [] : option("--device", device);
  const problem = token === undefined
    ? problemArguments(call, spread, deviceWords)
    : ["--token", token, "-N", call.trials, ...deviceWords];
  // The benches' flag takes a level, and the MPI worker's takes none.
  const verbose = launcher ? ["--verbose"] : ["--verbose", 1];
  return [
    hasRanks ? [...launcher ?? [], "-n", spread.ranks] : [],
    programArguments(call),
    hasRanks ? [] : failureFlag(call),
    problem,
    call.verbose ? verbose : [],
    hasRanks ? "--benchmark" : [],
  ].flat().map(String);
}

/** The command line of fft_bench for a list of problems. */
export function listArguments(setup: BenchSetup, tokens: readonly string[], device: string | undefined): string[] {
  return [
    programArguments(setup),
    [failureFlag(setup), "-N", setup.trials],
    option("--device", device),
    setup.verbose ? ["--verbose", 1] : [],
    tokens.flatMap((token) => ["--token", token]),
  ].flat().map(String);
}
