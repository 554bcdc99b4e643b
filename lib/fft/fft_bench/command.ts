import { type Command, defineCommand } from "../../cli/command.ts";
import { ARGUMENTS, PROBLEM_ARGUMENTS, usageError } from "./arguments.ts";

export const fftBench: Command = defineCommand({
  description: "Times FFTs with a built-in FFT, FFTW, cuFFT or hipFFT. The arguments and output are rocfft-bench's.",
  examples: [
    "fft_bench --length 4096 -b 16 -N 20",
    "fft_bench --backend fftw --plan measure --length 64 52 -t 2 --precision double --verify",
    "fft_bench --lib old/libcufft.so --lib new/libcufft.so --length 256 256 256 -o -N 20",
    'rocfft_perf run -w "fft_bench --backend cufft" -o out --rounds 10',
  ],
  arguments: ARGUMENTS,
  usual: ["length", "batch", "tokens", "backend", "libraries", "trials", "verify"],
  async run(options) {
    const values: Record<string, unknown> = options;
    const isGiven = (name: string): boolean => [values[name]].flat().some((one) => one !== undefined && one !== false);
    const clash = Object.entries(PROBLEM_ARGUMENTS).find(([name]) => isGiven(name));
    if (clash && options.tokens.length > 0) {
      throw usageError(`--token holds the whole problem, so leave out ${clash[1].flags[0]}`);
    }
    return (await import("./main.ts")).runBench(options);
  },
});
