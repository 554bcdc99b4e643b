import { benchArguments, type BenchCall } from "../../fft/bench_arguments.ts";
import { readBenchOutput } from "../../fft/bench_output.ts";
import type { Protocol } from "../../run/plan.ts";

export const benchProtocol: Protocol<BenchCall> = {
  launch: (call, device) => ({ argv: benchArguments(call, device) }),
  read: (call, result) => readBenchOutput(result, call),
};
