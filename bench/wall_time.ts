// The wall times that `versus` measures, beside those of `hyperfine -N`.
import { join } from "node:path";
import { zip } from "../lib/core/collections.ts";
import { joinSamples } from "../lib/core/samples.ts";
import { parseResults } from "../lib/results/mod.ts";
import { median } from "../lib/stats/summary.ts";
import { conclude, type Figure, measure, scratchFolder, script } from "./support.ts";

const cwd = scratchFolder();
const TURNS = 25;
const RUNS = "5";
const COMMANDS = ["true", "sleep 0.01", "sleep 0.2", "awk 'BEGIN { for (i = 0; i < 1000000; i++) total += i }'"];

/** Runs a timer, and gives the median of the times that it wrote to `file`. */
async function usualMs(argv: readonly string[], file: string): Promise<number> {
  measure({ argv, cwd });
  const sets = await parseResults(Deno.readTextFileSync(join(cwd, file)), file);
  return median(joinSamples(sets.flatMap(({ cases }) => cases).flatMap(({ observations }) => observations)));
}

const figures: Figure[] = [];
for (const command of COMMANDS) {
  const ours: number[] = [];
  const theirs: number[] = [];
  // They take short turns, and each turn is compared by itself, since the machine's speed drifts.
  for (let turn = 0; turn < TURNS; turn++) {
    ours.push(await usualMs([...script("versus"), command, "--rounds", RUNS, "-o", "out"], "out/journal.jsonl"));
    theirs.push(await usualMs(["hyperfine", "-N", "--runs", RUNS, "--export-json", "h.json", command], "h.json"));
  }
  const oursMs = median(ours);
  const theirsMs = median(theirs);
  const differences = zip(ours, theirs).map(([own, other]) => own - other);
  figures.push({
    name: `${command.slice(0, 12)}: difference`,
    value: Math.abs(median(differences)),
    unit: "ms",
    atMost: Number(Math.max(1.5, 0.03 * theirsMs).toFixed(1)),
    detail: `${oursMs.toFixed(2)} ms, and ${theirsMs.toFixed(2)} ms in hyperfine`,
  });
}
conclude(figures);
