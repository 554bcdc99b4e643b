#!/usr/bin/env -S deno run --no-prompt --allow-read --allow-write
import { main } from "../lib/cli/main.ts";
import { miopenToCk } from "../lib/conv/miopen_to_ck/command.ts";
import { SCRIPT_NAMES } from "../lib/subjects/script_names.ts";

await main("miopen_to_ck", miopenToCk, { sections: SCRIPT_NAMES, error: 1 });
