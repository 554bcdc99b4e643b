#!/usr/bin/env -S deno run --no-prompt --allow-read --allow-write --allow-run --allow-env --allow-ffi --allow-sys=hostname,osRelease,systemMemoryInfo,uid
import { runnerMain } from "../lib/cli/runner_main.ts";
import { duel } from "../lib/duel/command.ts";
import { SCRIPT_NAMES } from "../lib/subjects/script_names.ts";

await runnerMain("duel", duel, {
  sections: SCRIPT_NAMES,
  loadProtocol: async () => (await import("../lib/duel/protocol.ts")).duelProtocol,
});
