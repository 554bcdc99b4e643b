import type { FormatName } from "../format_names.ts";
import type { Reader } from "./reader.ts";

export interface Format {
  name: FormatName;
  /** For people. */
  title: string;
  /** A text must match all of these for the reader to be loaded and asked. */
  marks: readonly RegExp[];
  load(): Promise<Reader>;
}

/** The formats of other programs, in the order in which they are tried. */
export const FORMATS: readonly Format[] = [
  {
    name: "torch-profiler",
    title: "a trace of PyTorch's profiler",
    marks: [/"traceEvents"\s*:/],
    load: async () => (await import("../profile/trace.ts")).readTrace,
  },
  {
    name: "rocprof",
    title: "rocprofv3's JSON",
    marks: [/"rocprofiler-sdk-tool"\s*:/],
    load: async () => (await import("../profile/trace.ts")).readTrace,
  },
  {
    name: "nvbench",
    title: "nvbench's JSON",
    marks: [/"benchmarks"\s*:\s*\[|"nvbench"\s*:/, /"(states|sm_version|nvbench)"\s*:/],
    load: async () => (await import("./nvbench.ts")).readNvbench,
  },
  {
    name: "pytest-benchmark",
    title: "pytest-benchmark's JSON",
    marks: [/"machine_info"\s*:/, /"(benchmarks|commit_info)"\s*:/],
    load: async () => (await import("./pytest_benchmark.ts")).readPytestBenchmark,
  },
  {
    name: "google-benchmark",
    title: "Google Benchmark's JSON",
    marks: [/"benchmarks"\s*:\s*\[/, /"(real_time|num_cpus|run_type)"\s*:/],
    load: async () => (await import("./google_benchmark_json.ts")).readGoogleBenchmarkJson,
  },
  {
    name: "google-benchmark",
    title: "Google Benchmark's table",
    marks: [/Benchmark +Time +CPU +Iterations/],
    load: async () => (await import("./google_benchmark_text.ts")).readGoogleBenchmarkConsole,
  },
  {
    name: "google-benchmark",
    title: "Google Benchmark's CSV",
    marks: [/real_time"?[,;\t]/, /time_unit/],
    load: async () => (await import("./google_benchmark_text.ts")).readGoogleBenchmarkCsv,
  },
  {
    name: "llama-bench",
    title: "llama-bench's JSON",
    marks: [/"n_prompt"\s*:/, /"(avg_ts|build_commit)"\s*:/],
    load: async () => (await import("./llama_bench.ts")).readLlamaBench,
  },
  {
    name: "nccl-tests",
    title: "the JSON of nccl-tests",
    marks: [/"nccl_version"\s*:/, /"results"\s*:/],
    load: async () => (await import("./nccl_json.ts")).readNcclJson,
  },
  {
    name: "nccl-tests",
    title: "the table of nccl-tests",
    marks: [/algbw\s+busbw/],
    load: async () => (await import("./nccl_table.ts")).readNcclTable,
  },
  {
    name: "hipblaslt-bench",
    title: "hipblaslt-bench's output",
    marks: [/hipblaslt-Gflops|^hipBLASLt version:/m],
    load: async () => (await import("./blas_bench.ts")).readHipblasltBench,
  },
  {
    name: "rocblas-bench",
    title: "rocblas-bench's output",
    marks: [/rocblas-(Gflops|GB\/s)/],
    load: async () => (await import("./blas_bench.ts")).readRocblasBench,
  },
  {
    name: "cutlass",
    title: "the CUTLASS profiler's CSV",
    marks: [/Provider\W{1,4}OperationKind/],
    load: async () => (await import("./cutlass.ts")).readCutlass,
  },
  {
    name: "rocprof",
    title: "rocprof's CSV",
    marks: [/TotalDurationNs|Start_Timestamp/],
    load: async () => (await import("./rocprof.ts")).readRocprof,
  },
  {
    name: "ncu",
    title: "a report of ncu",
    marks: [/Kernel Name|Metric Unit/i, /Metric Name|\w__\w/i],
    load: async () => (await import("./ncu.ts")).readNcu,
  },
  {
    name: "nsys",
    title: "a report of nsys",
    marks: [/Total Time|Duration \(/],
    load: async () => (await import("./nsys.ts")).readNsys,
  },
  {
    name: "hyperfine",
    title: "hyperfine's JSON",
    marks: [/"results"\s*:\s*\[/, /"command"\s*:/, /"(times|exit_codes|time_wall_clock|stddev)"\s*:/],
    load: async () => (await import("./hyperfine.ts")).readHyperfine,
  },
  {
    name: "nvbench",
    title: "nvbench's CSV",
    marks: [/Device Name/i, /Skipped/i],
    load: async () => (await import("./nvbench_csv.ts")).readNvbenchCsv,
  },
  {
    name: "llama-bench",
    title: "llama-bench's CSV",
    marks: [/n_prompt/i, /avg_ts/i],
    load: async () => (await import("./llama_bench_text.ts")).readLlamaBenchCsv,
  },
  {
    name: "table",
    title: "a case,value,unit table",
    marks: [/(^|[,;\t])[ "]{0,9}(case|name|benchmark|kernel|test)[ "]{0,9}([,;\t]|$)|"(case|unit)"\s*:/im],
    load: async () => (await import("./table.ts")).readTable,
  },
  {
    name: "triton",
    title: "Triton's table",
    marks: [/^0 /m],
    load: async () => (await import("./triton_text.ts")).readTritonPrinted,
  },
  // A script may pass on what these print, and sum it up in one of the formats above.
  {
    name: "nvbench",
    title: "nvbench's table",
    marks: [/\| *Samples *\|.*[CG]PU|^Run: +\[\d+\/\d+\] .* \[/m],
    load: async () => (await import("./nvbench_table.ts")).readNvbenchTable,
  },
  {
    name: "llama-bench",
    title: "llama-bench's table",
    marks: [/\| *test *\| *t\/s *\|/],
    load: async () => (await import("./llama_bench_text.ts")).readLlamaBenchTable,
  },
  {
    name: "pytest-benchmark",
    title: "pytest-benchmark's table",
    marks: [/^Name \(time in /m],
    load: async () => (await import("./pytest_benchmark_text.ts")).readPytestBenchmarkTable,
  },
  {
    name: "hyperfine",
    title: "hyperfine's text",
    marks: [/^Benchmark #?\d+: /m, /Time \((mean|abs) /],
    load: async () => (await import("./hyperfine_text.ts")).readHyperfineText,
  },
  {
    name: "torch-benchmark",
    title: "the text of torch.utils.benchmark",
    marks: [/\d threads: -|<torch\.utils\.benchmark\./],
    load: async () => (await import("./torch_benchmark.ts")).readTorchBenchmark,
  },
  {
    name: "torch-profiler",
    title: "the table of PyTorch's profiler",
    marks: [/# of Calls/, /Self (CUDA|XPU|HIP)/],
    load: async () => (await import("../profile/torch_table.ts")).readTorchTable,
  },
  {
    name: "vllm",
    title: "vLLM's text",
    marks: [/Serving Benchmark Result|^Avg latency: \S+ seconds|^Throughput: \S+ requests\/s, /m],
    load: async () => (await import("./vllm.ts")).readVllmText,
  },
  {
    name: "vllm",
    title: "vLLM's JSON",
    marks: [/"(request_throughput|avg_latency|requests_per_second)"\s*:/, /"(completed|latencies|elapsed_time)"\s*:/],
    load: async () => (await import("./vllm.ts")).readVllmJson,
  },
  {
    name: "go",
    title: "the text of Go's benchmarks",
    marks: [/Benchmark/, /\d \w+\/op\b|goos: |--- (FAIL|SKIP): Benchmark/],
    load: async () => (await import("./go_bench.ts")).readGoBench,
  },
  {
    name: "criterion",
    title: "criterion's text",
    marks: [/time: +\[/],
    load: async () => (await import("./criterion.ts")).readCriterion,
  },
  {
    name: "catch2",
    title: "Catch2's table",
    marks: [/^benchmark name +samples/m],
    load: async () => (await import("./catch2.ts")).readCatch2,
  },
  // This has no mark of its own, so it comes last.
  {
    name: "triton",
    title: "Triton's CSV",
    marks: [/\d\.\d|\)"?\s*$/m, /[,;\t]/],
    load: async () => (await import("./triton_text.ts")).readTritonCsv,
  },
];
