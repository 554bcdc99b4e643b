#!/usr/bin/env -S deno run --no-prompt --allow-read --allow-write --allow-run --allow-env --allow-ffi --allow-sys=hostname,osRelease,systemMemoryInfo,uid
import { runnerMain } from "../lib/cli/runner_main.ts";
import { rocfftPerf } from "../lib/commands/rocfft_perf/group.ts";

await runnerMain("rocfft_perf", rocfftPerf, {
  loadProtocol: async () => (await import("../lib/workloads/fft/run/protocol.ts")).benchProtocol,
});
