import { cpSync } from "node:fs";
import { ALL_FORMATS as formats, pin } from "../support/golden.ts";
import { fixture, test, writeFiles } from "../support/harness.ts";

// Stand-ins. Their figures are made up, and move a little with the round.
const BENCH = `#!/bin/sh
row() { echo "$1,$2.0$(( (WAVEKIT_ROUND * $3) % 7 )),ms"; }
echo case,value,unit
case $1 in
  old) row gemm 10 3; row copy 20 2; row scan 30 5; row sort 8 1 ;;
  new) row gemm 12 2; row copy 15 3; row scan 30 4; row fresh 5 1 ;;
  best) row gemm 5 4; row copy 20 5; row scan 30 3; row sort 8 2 ;;
esac
`;
// The best tile is the root of N. A tile of 64 fails.
const TILED = `#!/bin/sh
[ $1 != 64 ] || { echo "the tile is too large" >&2; exit 3; }
echo "time: $(($1 + $3 / $1)).0$(( (WAVEKIT_ROUND * ($1 + $2)) % 7 ))"
`;

test("versus: two sides", async (cwd) => {
  writeFiles(cwd, { bench: BENCH });
  await pin("versus", "two_sides", ["./bench old", "./bench new"], { cwd, formats });
  await pin("compare", "journal", ["versus-results"], { cwd, formats: ["markdown"] });
});

test("versus: three sides", async (cwd) => {
  writeFiles(cwd, { bench: BENCH });
  await pin("versus", "three_sides", ["./bench old", "./bench new", "./bench best", "--rounds", 5], { cwd, formats });
});

test("versus: one side", async (cwd) => {
  writeFiles(cwd, { bench: BENCH });
  await pin("versus", "one_side", ["./bench old", "--rounds", 3], { cwd, formats });
});

test("versus: a sweep", async (cwd) => {
  writeFiles(cwd, { mm: TILED });
  const sweep = ["--param", "T=4,16,64", "--param", "U=1,2", "--case", "N=16,256", "--max-rounds", 12];
  const args = ["./mm {T} {U} {N}", ...sweep, "--metric", "time:", "--unit", "ms", "--winners", "winners.json"];
  await pin("versus", "sweep", args, { cwd, formats: ["markdown", "json", "csv"], files: ["winners.json"] });
});

/** Google Benchmark's JSON, from `{ name: ms }`. A case without a time failed. */
function benchmarkJson(times, round) {
  const benchmarks = Object.entries(times).map(([name, ms]) => {
    const time = ms * (100 + (round * ms) % 7 / 10) / 100;
    const outcome = ms ? { real_time: time, cpu_time: time } : { error_occurred: true, error_message: "wrong sum" };
    return { name, run_type: "iteration", iterations: 1, time_unit: "ms", ...outcome };
  });
  return JSON.stringify({ context: {}, benchmarks });
}

test("compare: cases that are slower, faster, the same, failed and unmatched", async (cwd) => {
  for (const round of [0, 1, 2, 3, 4, 5]) {
    writeFiles(cwd, {
      [`old/${round}.json`]: benchmarkJson({ gemm: 10, copy: 20, scan: 30, sum: 4, gone: 8 }, round),
      [`new/${round}.json`]: benchmarkJson({ gemm: 12, copy: 15, scan: 30, sum: 0, fresh: 5 }, round + 1),
    });
  }
  await pin("compare", "paired", ["--paired", "old", "new", "-l", "main", "-l", "patched"], { cwd, formats });
  await pin("compare", "one_process", ["old/0.json", "new/0.json"], { cwd, formats: ["markdown", "json"] });
});

test("compare: folders of .dat files", async (cwd) => {
  for (const side of ["ref", "new"]) cpSync(fixture("fft/golden", side), `${cwd}/${side}`, { recursive: true });
  await pin("compare", "fft", ["ref", "new", "--filter", "2D"], { cwd, formats });
});

test("compare: batch_exec's CSVs", async (cwd) => {
  const stored = (name) => fixture("formats/batch_exec-1-half-done", name);
  cpSync(stored("results.csv"), `${cwd}/old.csv`);
  cpSync(stored("results.new.csv"), `${cwd}/new.csv`);
  await pin("compare", "conv", ["old.csv", "new.csv"], { cwd, formats });
});
