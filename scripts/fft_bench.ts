#!/usr/bin/env -S deno run --no-prompt --allow-ffi --allow-sys=systemMemoryInfo
import { main } from "../lib/cli/main.ts";
import { USAGE_STATUS } from "../lib/fft/fft_bench/arguments.ts";
import { fftBench } from "../lib/fft/fft_bench/command.ts";
import { SCRIPT_NAMES } from "../lib/subjects/script_names.ts";

await main("fft_bench", fftBench, { sections: SCRIPT_NAMES, usage: USAGE_STATUS, error: 1, needsConfigFlag: true });
