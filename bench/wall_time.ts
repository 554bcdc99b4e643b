// The wall times that `versus` measures, beside those of `hyperfine -N`.
import { join } from "node:path";
import { parseResults } from "../lib/results/detect.ts";
import { median } from "../lib/stats/summary.ts";
import { conclude, type Figure, measure, scratchFolder, script } from "./support.ts";

const cwd = scratchFolder();
const TURNS = 5;
const RUNS = "10";
const COMMANDS = ["true", "sleep 0.01", "sleep 0.2", "awk 'BEGIN { for (i = 0; i < 1000000; i++) total += i }'"];

async function timesOf(argv: readonly string[], file: string): Promise<number[]> {
  measure({ argv, cwd });
  const sets = await parseResults(Deno.readTextFileSync(join(cwd, file)), file);
  return sets.flatMap(({ cases }) => cases).flatMap(({ observations }) => observations).flatMap(({ samples }) =>
    samples
  );
}

const figures: Figure[] = [];
for (const command of COMMANDS) {
  const ours: number[] = [];
  const theirs: number[] = [];
  // They take turns, so that drift in the machine meets both.
  for (let turn = 0; turn < TURNS; turn++) {
    ours.push(...await timesOf([...script("versus"), command, "--rounds", RUNS, "-o", "out"], "out/journal.jsonl"));
    theirs.push(...await timesOf(["hyperfine", "-N", "--runs", RUNS, "--export-json", "h.json", command], "h.json"));
  }
  const oursMs = median(ours);
  const theirsMs = median(theirs);
  figures.push({
    name: `${command.slice(0, 12)}: difference`,
    value: Math.abs(oursMs - theirsMs),
    unit: "ms",
    atMost: Number(Math.max(1.5, 0.03 * theirsMs).toFixed(1)),
    detail: `${oursMs.toFixed(2)} ms, and ${theirsMs.toFixed(2)} ms in hyperfine`,
  });
}
conclude(figures);
