#!/usr/bin/env -S deno run --no-prompt --allow-read --allow-write
import { main } from "../lib/cli/main.ts";
import { compare } from "../lib/commands/compare.ts";

await main("compare", compare);
