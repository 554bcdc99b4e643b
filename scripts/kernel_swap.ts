#!/usr/bin/env -S deno run --no-prompt --allow-read --allow-write --allow-run --allow-env --allow-ffi --allow-sys=hostname,osRelease,systemMemoryInfo,uid
import { runnerMain } from "../lib/cli/runner_main.ts";
import { kernelSwap } from "../lib/swap/command.ts";
import { SCRIPT_NAMES } from "../lib/subjects/script_names.ts";

await runnerMain("kernel_swap", kernelSwap, {
  sections: SCRIPT_NAMES,
  // The original exits with 1 on a mistake in its arguments.
  usage: 1,
  error: 1,
  loadProtocol: async () => (await import("../lib/run/command/protocol.ts")).commandProtocol,
});
