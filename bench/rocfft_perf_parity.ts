// Runs the original and ours against one stand-in bench, and counts what differs in their arguments, stdout and files.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { BENCH, MPI_ENV } from "../tests/fft/multi_gpu/stand_in.ts";
import { conclude, type Figure, requirePaths, scratchFolder, script } from "./support.ts";

const [python, original] = requirePaths("PYTHON", "ORIGINAL_ROCFFT_PERF");

// Any two files serve as libraries, since the stand-in loads none.
const DYNA = `-i ${python} -i ${original}`;
const RUNS: Readonly<Record<string, string>> = {
  "static, radix": "-X 27 -r 3 -x 3 -b 4 -g 1",
  "static, suites": "-S qa -S short_test -N 5",
  "dyna": `-S misc3d ${DYNA} --sequence 1 -o a -o b`,
  "4 GPUs": "-S mgpu --ngpus 4",
  "2 GPUs, given grids": "-S mgpu -d 3 --ngpus 2 --ingrid 2 1 1 --outgrid 1 1 2",
  "scaling on 8 GPUs": "-S strongScaling -S weakScaling --ngpus 8",
  "4 ranks, given grids": "-S mpi -D -1 -O --mp_size 4 --ingrid 4 1 1 --outgrid 1 1 4",
  "2 ranks, dyna": `-S mpi -D 1 -I --mp_size 2 ${DYNA}`,
  "scaling on 4 ranks": "-S weakScaling -d 2 --mp_size 4",
};

/** The calls, stdout and each `.dat` file of one run, by name. */
function observe([program = "", ...driver]: readonly string[], flags: string): Map<string, string> {
  const cwd = scratchFolder();
  const calls = join(cwd, "calls");
  // The original takes a bench for dyna by its name.
  const bench = join(cwd, flags.includes(DYNA) ? "dyna-bench" : "bench");
  Deno.symlinkSync(BENCH, bench);
  const args = [...driver, "run", "-w", bench, "--specs_type", "device", ...flags.split(" ")];
  const { success, stdout, stderr } = new Deno.Command(program, { args, cwd, env: { CALLS: calls, ...MPI_ENV } })
    .outputSync();
  if (!success) throw new Error(new TextDecoder().decode(stderr));
  const names = readdirSync(cwd, { recursive: true, encoding: "utf8" }).filter((name) =>
    /^calls$|\.dat$|specs\.txt$/.test(name)
  );
  const files = names.map((name): [string, string] => [name, readFileSync(join(cwd, name), "utf8")]);
  return new Map([["stdout", new TextDecoder().decode(stdout)], ...files]);
}

conclude(
  Object.entries(RUNS).map(([name, flags]): Figure => {
    const theirs = observe([python, "-B", original], flags);
    const ours = observe(script("rocfft_perf"), flags);
    const differing = [...new Set([...theirs.keys(), ...ours.keys()])].filter((key) =>
      theirs.get(key) !== ours.get(key)
    );
    const size = `${theirs.get("calls")!.split("\n").length - 1} calls, ${theirs.size - 2} files`;
    return { name, value: differing.length, unit: "differences", atMost: 0, detail: [size, ...differing].join("; ") };
  }),
);
