// The outputs here are made up, in the layouts of the programs' sources.
import assert from "node:assert/strict";
import { parseResults } from "../../../lib/results/mod.ts";
import { figures, figuresOf, lines, reading, sample } from "./support.ts";

Deno.test("rocblas-bench: names leave out clocks and counts, and a bad norm is a wrong result", async () => {
  const header = "M,alpha,cold_iters,hot_iters,lowest-avg-freq,avg-MCLK,rocblas-GB/s,us,CPU-us,norm_error_1";
  const norms = ["1e-07", "nan", "0.8", "inf", ""];
  const found = await reading(
    lines(...norms.flatMap((norm, m) => [header, `${m},(1: 0),2,10,1700,1600, 5, 250,9,${norm}`])),
  );
  assert.equal(found.cases[0].name, "M=0 alpha=(1: 0)");
  assert.deepEqual(Object.values(figuresOf(found)), ["0.25", ...Array(4).fill("failed wrong_result")]);
});

Deno.test("rocblas-bench: cases that look alike stay apart, and changed arguments are reported", async () => {
  const pair = (us) => ["N,rocblas-Gflops,us,CPU-Gflops,us", `8, 1, ${us},1,77`];
  const found = await reading(lines("rocblas-bench INFO: lda < min_lda, set lda = 8", ...pair(1000), ...pair(2000)));
  assert.deepEqual(figuresOf(found), { "N=8": "1", "N=8 (2)": "2" });
  assert.match(found.warnings.join("\n"), /set lda = 8\n.*--log_function_name --log_datatype/);
  assert.equal((await reading(lines(...pair(1)), { value: "rocblas-Gflops" })).cases[0].higherIsBetter, true);
});

Deno.test("hipblaslt-bench: a problem is its winner, or its best solution so far", async () => {
  const solution = (rank, m, us, atol = "1e-05") => [
    `[${rank}]:m,splitK,hipblaslt-Gflops,us,norm_error,atol,rtol`,
    `    ${m},${rank + 1},1,${us},0.001,${atol},${atol}`,
    `    --Solution name:  kernel${rank}`,
  ];
  const problem = "Is supported 2 / Total solutions: 2";
  const found = await reading(lines(
    problem,
    ...solution(0, 1, 3000, "failed"),
    ...solution(1, 1, 2000),
    "Winner: ",
    ...solution(1, 1, 2000),
    problem,
    ...solution(0, 2, 1000, "failed"),
    problem,
    ...solution(1, 3, 4000),
    ...solution(2, 3, 5000),
  ));
  assert.deepEqual(figuresOf(found), { "m=1": "2", "m=2": "failed wrong_result", "m=3": "4" });
  assert.equal(found.cases[0].observations[0].solver, "kernel1");
  assert.match(found.warnings[0], /not the fastest gave a wrong result/);
  assert.deepEqual(
    await figures(lines("[0]m,hipblaslt-Gflops,us", "4, 1, 500", "[0]m,hipblaslt-Gflops,us", "8, 1, 750")),
    {
      "m=4": "0.5",
      "m=8": "0.75",
    },
  );
  await assert.rejects(reading(lines("hipBLASLt version: 1000", "error: NO solution found!")), /NO solution found/);
});

const NCCL_HALF = "time algbw busbw #wrong";
const ncclHeader = (half = NCCL_HALF, keys = "redop root") => `#  size count type ${keys} ${half} ${half}`;
const BOTH = { "8 B float sum out-of-place": "1", "8 B float sum in-place": "2" };

Deno.test("nccl-tests: every layout gives the same names", async () => {
  for (
    const text of [
      lines(ncclHeader(), " 8 2 float sum -1 1000 0.00 0.00 0 2000 0.00 0.00 N/A"),
      lines(ncclHeader("time algbw busbw error", "redop"), " 8 2 float sum 1000 0.00 0.00 2e-07 2000 0.00 0.00 0e+00"),
      lines(
        ncclHeader(`${NCCL_HALF} i_min i_max i_p99 i_cv%`),
        " 8 2 float sum -1 1000 0 0 0 5 6 7 8 2000 0 0 0 5 6 7 8",
      ),
      lines(
        `${ncclHeader("cputime algbw busbw #wrong")} timestamp`,
        " 8 2 float sum -1 1000 0 0 0 2000 0 0 0 2026-01-02 03:04:05",
      ),
      lines(
        ncclHeader(),
        " 8 2 float sum -1node7:11:12 [0] NCCL INFO Connected",
        "  1000.0 0.00 0.00 0 2000 0.00 0.00 0",
      ),
      JSON.stringify({
        nccl_version: 22803,
        results: [{
          size: 8,
          type: "float",
          redop: "sum",
          root: "    -1",
          out_of_place: { time: 1000, nwrong: 0 },
          in_place: { time: 2000, nwrong: null },
        }],
      }),
    ]
  ) assert.deepEqual(await figures(text), BOTH, text);
  const inPlace = lines(`#  size count type redop root ${NCCL_HALF}`, " 8 2 half none 0 3000 0.00 0.00 0");
  assert.deepEqual(await figures(inPlace), { "8 B half root=0 in-place": "3" });
});

Deno.test("nccl-tests: wrong values fail their half, and repeated rows are samples", async () => {
  const failure = "# Out of bounds values : 1 FAILED";
  const values = async (...rows) => Object.values(await figures(lines(...rows)));
  const row = (first, second) => ` 8 2 float sum -1 1000 1 1 ${first} 2000 1 1 ${second}`;
  assert.deepEqual(await values(ncclHeader(), row(0, "3.1e+06"), failure), ["1", "failed wrong_result"]);
  assert.deepEqual(await values(ncclHeader(), row(0, 0), failure), Array(2).fill("failed wrong_result"));
  const old = ncclHeader("time algbw busbw error");
  assert.deepEqual(await values(old, row("1e+00", "0e+00"), failure), ["failed wrong_result", "2"]);
  assert.deepEqual(await values(old, row("nan", "2e-07")), ["failed wrong_result", "2"]);
  assert.deepEqual(await values(ncclHeader(), row(0, 0), row(0, 0)), ["1 1", "2 2"]);
});

Deno.test("nccl-tests: several collectives in one log stay apart", async () => {
  const log = sample("nccl_tests.txt");
  const found = await figures(log + log.replaceAll("all_reduce", "reduce_scatter"), { value: "busbw" });
  assert.equal(found["reduce_scatter 1048576 B float sum in-place"], "65.62");
  assert.equal(Object.keys(found).length, 16);
  assert.match((await reading(sample("rccl_tests.txt").repeat(2))).warnings[0], /look alike/);
});

Deno.test("CUTLASS: the disposition decides, and tags and the counter are no part of a name", async () => {
  const rows = ["passed", "not_verified", "incorrect", "failed", "not_supported", "not_run", "invalid_problem"]
    .map((disposition, m) => `v2,${m + 1},CUTLASS,gemm,op,${disposition},success,${m},9,9,9,0.5,1,1`);
  const found = await figures(lines(
    "CSV Results:",
    "tag,Problem,Provider,OperationKind,Operation,Disposition,Status,m,Bytes,Flops,Flops/Byte,Runtime,GB/s,GFLOPs",
    ...rows,
    "v2,8,cuBLAS,gemm,op,passed,success,0,9,9,9,0,,",
  ));
  assert.deepEqual(Object.values(found), [
    "0.5",
    "0.5",
    "failed wrong_result",
    "failed error",
    ...Array(3).fill("skipped skipped"),
    "failed no_time",
  ]);
  assert.deepEqual([Object.keys(found)[0], Object.keys(found)[7]], ["CUTLASS op m=0", "cuBLAS op m=0"]);
});

Deno.test("Triton: several tables among other text, with spaces in names and figures that are none", async () => {
  const text = lines(
    "compiling",
    "attention:",
    "     N  causal  Flash 2 (Time (us))  Torch (jit) (Time (us))",
    "0  1.5    True               2000.0                      NaN",
    "1  2.0   False                  inf                    500.0",
    "copy:",
    "        N  Mine (GB/s)",
    "0  1024.0         10.0",
  );
  assert.deepEqual(await figures(text), {
    "attention N=1.5 causal=True Flash 2": "2",
    "attention N=1.5 causal=True Torch (jit)": "failed no_time",
    "attention N=2 causal=False Flash 2": "failed no_time",
    "attention N=2 causal=False Torch (jit)": "0.5",
    "copy N=1024 Mine": "10",
  });
  assert.deepEqual(await figures(lines('N,"a, b (ms)",c (ms)', "8.000000,1.500000,")), {
    "N=8 a, b": "1.5",
    "N=8 c": "failed no_time",
  });
});

Deno.test("Triton: a table without a unit asks for one, and says which columns it took", async () => {
  const early = lines(
    "mm:",
    "       M      N  cuBLAS  Torch (jit)",
    "0  256.0  512.0     1.5          2.5",
    "..   ...    ...     ...          ...",
    "97 512.0  512.0     3.5          4.5",
  );
  await assert.rejects(reading(early), /out:2: "cuBLAS" has no unit\. Name it with --unit/);
  await assert.rejects(reading(lines("p:", "     N  Mine ()", "0  1.0      2.5")), /has no unit/);
  await assert.rejects(reading(lines("p:", "     N  Mine (gain)", "0  1.0          2.5")), /whether more is better/);
  const found = await reading(early, { unit: "TFLOPS" });
  assert.equal(figuresOf(found)["mm M=512 N=512 Torch (jit)"], "4.5");
  assert.match(found.warnings.join("\n"), /pandas left part of a table out.*\n.*all but M, N were taken/);
  const saved = lines("M,N,Mine,Theirs", "1.0,2.0,3.0,4.5");
  await assert.rejects(parseResults(saved, "f"), /--unit/);
  const [set] = await parseResults(saved, "f", { unit: "ms", value: "Mine,Theirs" });
  assert.deepEqual(figuresOf(set), { "M=1 N=2 Mine": "3", "M=1 N=2 Theirs": "4.5" });
});

Deno.test("rocprof: the older names, the trace's launches, and a warning for API calls", async () => {
  const header = '"Name","Calls","TotalDurationNs","AverageNs","Percentage"';
  const old = await reading(lines(header, '"axpy(int, float*) [clone .kd]",2,4000,2000,60', "scan.kd,1,1000,1000,40"));
  assert.deepEqual([figuresOf(old), old.warnings], [{
    "GPU time": "0.005",
    "axpy(int, float*)": "0.002",
    scan: "0.001",
  }, []]);
  assert.match((await reading(lines(header, "hipMemcpy,2,8,4,100"))).warnings[0], /API calls/);
  const trace = lines(
    "Kind,Kernel_Name,Start_Timestamp,End_Timestamp",
    "KERNEL_DISPATCH,k,1700000000000000001,1700000000000001002",
    "KERNEL_DISPATCH,k,1700000000000002000,1700000000000005000",
  );
  assert.deepEqual(await figures(trace), { "GPU time": "0.004001", k: "0.0020005" });
});

Deno.test("nsys: the kernels' report is chosen among several, and its header gives the unit", async () => {
  const api = lines("Time (%),Total Time (ns),Num Calls,Avg (ns),Name", "100,9000,3,3000,cudaMalloc");
  const ranges = lines("Time (%),Total Time (us),Instances,Avg (us),Style,Range", "100,9,3,3,PushPop,step");
  const all = await reading(`Processing [r.sqlite]...\n${api}\n${sample("nsys.csv")}\n${ranges}`);
  assert.deepEqual([all.cases[0].observations[0].parts.map(({ launches }) => launches), all.warnings], [
    [50, 50, 150],
    [],
  ]);
  for (const text of [api, ranges]) {
    const found = await reading(text);
    assert.deepEqual(Object.values(figuresOf(found)), ["0.003"]);
    assert.match(found.warnings[0], /not kernels/);
  }
  assert.deepEqual(
    await figures(lines("Time(%),Total Time (ns),Instances,Average,Name", '100,"4,000",2,"2,000.0",k')),
    {
      "GPU time": "0.004",
      k: "0.002",
    },
  );
  assert.equal((await figures(sample("nsys.csv"), { value: "Med" })).ampere_sgemm_128x64_nn, "1.22372");
  assert.deepEqual(await figures(lines("Start (ns),Duration (ns),GrdX,Name", "1,1000,4,k", "9,2000,4,k")), {
    "GPU time": "0.003",
    k: "0.0015",
  });
});
