import { type Command, defineCommand } from "../../cli/command.ts";
import { ARGUMENTS } from "./arguments.ts";

export const fftBench: Command = defineCommand({
  description: "Times one FFT with a built-in FFT, FFTW, cuFFT or hipFFT. The arguments and output are rocfft-bench's.",
  examples: [
    "fft_bench --length 4096 -b 16 -N 20",
    "fft_bench --backend fftw --plan measure --length 64 52 -t 2 --precision double --verify",
    "fft_bench --lib old/libcufft.so --lib new/libcufft.so --length 256 256 256 -o -N 20",
    'rocfft_perf run -w "fft_bench --backend cufft" -o out --rounds 10',
  ],
  arguments: ARGUMENTS,
  run: async (options) => (await import("./run.ts")).runBench(options),
});
