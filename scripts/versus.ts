#!/usr/bin/env -S deno run --no-prompt --allow-read --allow-write --allow-run --allow-env --allow-ffi --allow-sys=hostname,osRelease,systemMemoryInfo,uid
import { runnerMain } from "../lib/cli/runner_main.ts";
import { versus } from "../lib/versus/command.ts";
import { SCRIPT_NAMES } from "../lib/subjects/script_names.ts";

await runnerMain("versus", versus, {
  sections: SCRIPT_NAMES,
  loadProtocol: async (jobs) => (await import("../lib/run/profile/protocol.ts")).protocolOfCommands(jobs),
});
