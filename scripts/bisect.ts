#!/usr/bin/env -S deno run --no-prompt --allow-read --allow-write --allow-run --allow-env --allow-ffi --allow-sys=hostname,osRelease,systemMemoryInfo,uid
import { runnerMain } from "../lib/cli/runner_main.ts";
import { bisect } from "../lib/commands/bisect.ts";

await runnerMain("bisect", bisect, {
  loadProtocol: async () => (await import("../lib/workloads/command/protocol.ts")).commandProtocol,
});
