#!/usr/bin/env -S deno run --no-prompt --allow-read --allow-write --allow-run --allow-env --allow-ffi --allow-sys=hostname,osRelease,systemMemoryInfo,uid
import { bisect } from "../lib/bisect/command.ts";
import { runnerMain } from "../lib/cli/runner_main.ts";

await runnerMain("bisect", bisect, {
  loadProtocol: async () => (await import("../lib/run/command/protocol.ts")).commandProtocol,
});
