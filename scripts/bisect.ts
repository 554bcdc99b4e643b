#!/usr/bin/env -S deno run --no-prompt --allow-read --allow-write --allow-run --allow-env --allow-ffi --allow-sys=hostname,osRelease,systemMemoryInfo,uid
import { bisect } from "../lib/bisect/command.ts";
import { runnerMain } from "../lib/cli/runner_main.ts";
import { VERSUS } from "../lib/versus/parent.ts";
import { SCRIPT_NAMES } from "../lib/subjects/script_names.ts";

await runnerMain("bisect", bisect, {
  sections: SCRIPT_NAMES,
  parent: VERSUS,
  loadProtocol: async (jobs) => (await import("../lib/run/profile/protocol.ts")).protocolOfCommands(jobs),
});
