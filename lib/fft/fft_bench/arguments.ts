import { inGroup, type Values } from "../../cli/command.ts";
import { UserError } from "../../core/errors.ts";
import { typable } from "../../system/invocation.ts";
import { BACKEND_NAMES, PLAN_NAMES } from "../backends/names.ts";
import { PRECISIONS } from "../problem.ts";
import { TIMINGS } from "../timing.ts";

const COUNT = { type: "integer", min: 1, metavar: "N" } as const;
const COUNTS = { ...COUNT, many: "list" } as const;
const ARRAY_TYPE = { type: "integer", choices: [0, 1, 2, 3, 4] } as const;
const KIND = { type: "integer", choices: [0, 1, 2, 3] } as const;
const KINDS = "0 complex forward, 1 complex inverse, 2 real forward, 3 real inverse";
const TOKENS = { type: "text", many: "repeat", metavar: "TOKEN" } as const;
const SKIPS = "accepted from drivers; the problem is skipped";

/** The flags that a token stands for. They have no defaults, so that one given beside `--token` is noticed. */
export const PROBLEM_ARGUMENTS = inGroup("the problem", {
  length: { ...COUNTS, flags: ["--length"], help: "1 to 3 lengths, slowest axis first" },
  batch: { ...COUNT, flags: ["-b", "--batchSize"], help: "transforms in the batch [1]" },
  transformType: { ...KIND, flags: ["-t", "--transformType"], help: `${KINDS} [0]` },
  outOfPlace: { type: "switch", flags: ["-o", "--notInPlace"], help: "out of place" },
  precision: { type: "text", choices: PRECISIONS, flags: ["--precision"], help: "half is skipped [single]" },
  double: { type: "switch", flags: ["--double"], help: "the same as --precision double" },
  itype: { ...ARRAY_TYPE, flags: ["--itype"], help: "0 complex, 2 real, 3 Hermitian; planar (1, 4) is skipped" },
  otype: { ...ARRAY_TYPE, flags: ["--otype"], help: "the same for the output" },
  istride: { ...COUNTS, flags: ["--istride"], help: "input strides in elements, one for each length [dense]" },
  ostride: { ...COUNTS, flags: ["--ostride"], help: "output strides" },
  idist: { ...COUNT, min: 0, flags: ["--idist"], help: "elements from one input of the batch to the next [dense]" },
  odist: { ...COUNT, min: 0, flags: ["--odist"], help: "the same for the output" },
  ngpus: { ...COUNT, flags: ["--ngpus"], help: "more than 1 is skipped" },
  ingrid: { ...COUNTS, flags: ["--ingrid"], help: "how --ngpus share the input" },
  outgrid: { ...COUNTS, flags: ["--outgrid"], help: "how --ngpus share the output" },
  imgrid: { ...COUNTS, flags: ["--imgrid"], help: `for MPI: ${SKIPS}` },
  omgrid: { ...COUNTS, flags: ["--omgrid"], help: `for MPI: ${SKIPS}` },
});

export const ARGUMENTS = inGroup("timing", {
  backend: { type: "text", choices: BACKEND_NAMES, flags: ["--backend"], help: "the FFT [builtin, or that of --lib]" },
  libraries: {
    type: "text",
    many: "repeat",
    flags: ["--lib"],
    metavar: "PATH",
    help: "a build of FFTW, cuFFT or hipFFT; each one given gets a line of times",
  },
  plan: {
    type: "text",
    choices: PLAN_NAMES,
    flags: ["--plan"],
    help: "FFTW: the planner's effort [estimate]. GPU: one launch for the batch, or one for each transform [batched]",
  },
  trials: { ...COUNT, max: 1_000_000, default: 1, flags: ["-N", "--ntrial"], help: "times to print for each library" },
  sequence: {
    type: "integer",
    choices: [0, 1, 2],
    default: 0,
    flags: ["--sequence"],
    help: "the order of the libraries' trials: 0 shuffled, 1 alternating, 2 one library after another",
  },
  warmupMs: {
    type: "number",
    min: 0,
    max: 60_000,
    flags: ["--warmup"],
    metavar: "MS",
    help: "warm up until the best time has stood this long [builtin 40, FFTW 10, GPU 10 once]",
  },
  timing: {
    type: "text",
    choices: TIMINGS,
    default: "queued",
    flags: ["--timing"],
    help: "a GPU's time: queued leaves out the launch, launch includes it, cold is queued with a flushed cache",
  },
  verify: { type: "switch", flags: ["--verify"], help: "check the output with a plain DFT; print no times if wrong" },
  device: { ...COUNT, min: 0, max: 2 ** 31 - 1, default: 0, flags: ["--device"], help: "the GPU; a CPU ignores it" },
  ignoreFailures: {
    type: "toggle",
    flags: ["--ignore_runtime_failures"],
    help: "report a failed call to the GPU's runtime on stdout, and exit with 0",
  },
  verbose: { type: "text", bare: "1", flags: ["--verbose"], metavar: "LEVEL", help: "also print the warm-up's length" },
  tokens: { ...TOKENS, flags: ["--token"], help: "a problem, in place of the flags from --length on; may be repeated" },
  benchmark: { type: "switch", flags: ["--benchmark"], help: `for MPI: ${SKIPS}` },
  ...PROBLEM_ARGUMENTS,
});

export type BenchOptions = Values<typeof ARGUMENTS>;

/** rocfft-bench exits with 100 to 114 for bad arguments; this is its status for a value that it refuses. */
export const USAGE_STATUS = 105;

export function usageError(message: string): UserError {
  return new UserError(`${message}. See \`${typable("fft_bench --help")}\`.`, { exitCode: USAGE_STATUS });
}
