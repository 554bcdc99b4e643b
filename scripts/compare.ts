#!/usr/bin/env -S deno run --no-prompt --allow-read --allow-write
import { main } from "../lib/cli/main.ts";
import { compare } from "../lib/compare_files/command.ts";

await main("compare", compare);
