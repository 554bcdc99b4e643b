#!/usr/bin/env -S deno run --no-prompt --allow-read --allow-write --allow-run --allow-env --allow-ffi --allow-sys=hostname,osRelease,systemMemoryInfo,uid
import { runnerMain } from "../lib/cli/runner_main.ts";
import { batchExec } from "../lib/conv/batch_exec/command.ts";
import { SCRIPT_NAMES } from "../lib/subjects/script_names.ts";

await runnerMain("batch_exec", batchExec, {
  sections: SCRIPT_NAMES,
  loadProtocol: async () => (await import("../lib/conv/batch_exec/jobs.ts")).convProtocol,
});
