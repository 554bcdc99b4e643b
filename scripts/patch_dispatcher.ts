#!/usr/bin/env -S deno run --no-prompt --allow-read --allow-write
import { patchPlainly } from "../lib/asm/patch_dispatcher/patching.ts";
import { exitAfter } from "../lib/cli/exit.ts";
import { commandLine } from "../lib/system/invocation.ts";
import { SCRIPT_NAMES } from "../lib/subjects/script_names.ts";

// Builds call this without flags, and the argument parser would take longer to load than a small file takes to patch.
if (commandLine().some((word) => word.startsWith("-") && word !== "-")) {
  const { main } = await import("../lib/cli/main.ts");
  const { patchDispatcher } = await import("../lib/asm/patch_dispatcher/command.ts");
  await main("patch_dispatcher", patchDispatcher, {
    sections: SCRIPT_NAMES,
    usage: 1,
    error: 1,
    needsConfigFlag: true,
  });
} else {
  await exitAfter("patch_dispatcher", () => patchPlainly(commandLine()), 1);
}
