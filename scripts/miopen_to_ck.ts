#!/usr/bin/env -S deno run --no-prompt --allow-read --allow-write
import { main } from "../lib/cli/main.ts";
import { miopenToCk } from "../lib/conv/miopen_to_ck/command.ts";

await main("miopen_to_ck", miopenToCk, { error: 1 });
