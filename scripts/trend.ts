#!/usr/bin/env -S deno run --no-prompt --allow-read --allow-write
import { main } from "../lib/cli/main.ts";
import { trend } from "../lib/trend/command.ts";
import { VERSUS } from "../lib/versus/parent.ts";
import { SCRIPT_NAMES } from "../lib/subjects/script_names.ts";

await main("trend", trend, { sections: SCRIPT_NAMES, parent: VERSUS });
