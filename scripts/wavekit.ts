#!/usr/bin/env -S deno run --no-prompt --allow-read --allow-write --allow-run --allow-env --allow-ffi --allow-sys=hostname,osRelease,systemMemoryInfo,uid
import { dispatch } from "../lib/cli/dispatch.ts";

await dispatch({
  versus: ["run benchmarks, and say whether one is faster than another", () => import("./versus.ts")],
  duel: ["check Python functions against a reference, and say whether they are faster", () => import("./duel.ts")],
  compare: ["judge results that are already stored", () => import("./compare.ts")],
  bisect: ["find the commit that made a benchmark slower or faster", () => import("./bisect.ts")],
  trend: ["find where each case changed in a history of results", () => import("./trend.ts")],
  why: ["show what changed in the kernels of two builds, with no GPU", () => import("./why.ts")],
  kernel_swap: ["build kernel variants, test them and rank them", () => import("./kernel_swap.ts")],
  rocfft_perf: ["time suites of FFT problems, and report on them", () => import("./rocfft_perf.ts")],
  fft_bench: ["time one FFT with FFTW, cuFFT, hipFFT or a built-in one", () => import("./fft_bench.ts")],
  batch_exec: ["time a list of MIOpenDriver or ckProfiler commands", () => import("./batch_exec.ts")],
  miopen_to_ck: ["convert MIOpenDriver commands to ckProfiler's", () => import("./miopen_to_ck.ts")],
  patch_dispatcher: ["give AMDGPU kernels the registers of their callees", () => import("./patch_dispatcher.ts")],
}, ["fft_bench"]);
