// The memory of `versus --rounds auto` on 10,000 cases that stay open for 100 rounds, of resuming that run, and of
// `compare` on its journal. The figures are made up.
import { join } from "node:path";
import { conclude, measure, scratchFolder, script } from "./support.ts";

const cwd = scratchFolder();
const CASES = 10_000;
const ROUNDS = 100;

// The noise is too large for any case to be settled.
Deno.writeTextFileSync(
  join(cwd, "table.awk"),
  `BEGIN {
    srand(2 * ENVIRON["WAVEKIT_ROUND"] + side)
    print "case,value,unit"
    for (i = 0; i < ${CASES}; i++) printf "gemm/f16/m%d_n1024_k4096,%.5f,ms\\n", i, 1 + rand()
  }`,
);

const sides = [1, 2].map((side) => `awk -v side=${side} -f table.awk`);
const versus = [...script("versus"), ...sides, "--rounds", "auto", "--max-time", "36000", "-o", "out"];
const statuses = [0, 1, 3];
const fresh = measure({ argv: [...versus, "--max-rounds", String(ROUNDS)], cwd, statuses });
const compared = measure({ argv: [...script("compare"), "out"], cwd, statuses });
const resumed = measure({ argv: [...versus, "--max-rounds", String(ROUNDS + 1), "--resume"], cwd, statuses });
const journal = Deno.readTextFileSync(join(cwd, "out/journal.jsonl"));

conclude([
  { name: "memory", value: fresh.peakMb, unit: "MB", atMost: 600 },
  { name: "memory, resumed", value: resumed.peakMb, unit: "MB", atMost: 600 },
  { name: "memory of compare", value: compared.peakMb, unit: "MB", atMost: 600 },
  { name: "processes", value: journal.split('"type":"process"').length - 1, unit: "", atLeast: 2 * (ROUNDS + 1) },
  { name: "time", value: fresh.wallMs / 1000, unit: "s" },
]);
