#!/usr/bin/env -S deno run --no-prompt --allow-read --allow-write --allow-run --allow-env
import { main } from "../lib/cli/main.ts";
import { why } from "../lib/why/command.ts";
import { SCRIPT_NAMES } from "../lib/subjects/script_names.ts";

await main("why", why, { sections: SCRIPT_NAMES });
