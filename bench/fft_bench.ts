// The times that fft_bench reports for FFTW, over those of a C loop that makes the same calls. Needs cc and FFTW.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { formatMs } from "../lib/core/units.ts";
import { median } from "../lib/stats/summary.ts";
import { conclude, type Figure, requirePaths, scratchFolder, script } from "./support.ts";

const ROUNDS = 41;
const TRIALS = 50;

// The first takes a little over 40 µs, where the cost of the call and the clock weighs most.
const PROBLEMS = [
  { length: [4096], batch: 6, type: 0, inplace: true, precision: "single" },
  { length: [1000], batch: 32, type: 1, inplace: false, precision: "double" },
  { length: [10007], batch: 1, type: 0, inplace: true, precision: "double" },
  { length: [200, 256], batch: 1, type: 2, inplace: true, precision: "single" },
  { length: [48, 48, 48], batch: 1, type: 3, inplace: false, precision: "double" },
] as const;

function outputOf(argv: readonly (string | number)[]): string {
  const [program, ...args] = argv.map(String);
  const { success, stdout } = new Deno.Command(program!, { args, stderr: "inherit" }).outputSync();
  if (!success) throw new Error(`${argv.join(" ")} failed`);
  return new TextDecoder().decode(stdout);
}

function medianTime(argv: readonly (string | number)[]): number {
  return median(/gpu time: (.*) ms/.exec(outputOf(argv))![1]!.split(" ").map(Number));
}

requirePaths();
const folder = scratchFolder();
const source = fileURLToPath(new URL("fft_bench.c", import.meta.url));
outputOf(["cc", "-O2", source, "-lfftw3", "-o", join(folder, "double")]);
outputOf(["cc", "-O2", "-DSINGLE", source, "-lfftw3f", "-o", join(folder, "single")]);

conclude(PROBLEMS.map(({ length, batch, type, inplace, precision }): Figure => {
  const flags = ["--length", ...length, "-b", batch, "-t", type, ...inplace ? [] : ["-o"], "--precision", precision];
  const rounds = Array.from({ length: ROUNDS }, () => ({
    ours: medianTime([...script("fft_bench"), "--backend", "fftw", "-N", TRIALS, ...flags]),
    c: medianTime([join(folder, precision), type, Number(inplace), batch, TRIALS, ...length]),
  }));
  return {
    name: `fft_bench over C: ${flags.join(" ")}`,
    value: median(rounds.map(({ ours, c }) => ours / c)),
    unit: "x",
    atLeast: 0.95,
    atMost: 1.05,
    detail: `C takes ${formatMs(median(rounds.map(({ c }) => c)))}`,
  };
}));
