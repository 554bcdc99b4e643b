// Runs `duel` and `versus` for the benchmarks that need a real GPU.
import { join } from "node:path";
import { median } from "../lib/stats/summary.ts";
import { readText } from "../lib/system/text_files.ts";
import { scriptIn, timed } from "./fft_runs.ts";
import { scratchFolder } from "./support.ts";

export interface Case {
  name: string;
  verdict: string;
  speedup?: number;
  addedMs?: number;
  reference: { value: number };
}

export interface Judged {
  seconds: number;
  /** The median cost of a process. */
  roundSeconds: number;
  cases: readonly Case[];
}

/** Runs a script of `wavekit`, which is a checkout or an unpacked portable archive, and shows what it prints. */
export function judge(wavekit: string, [script = "", ...args]: readonly string[], cwd: string): Judged {
  const out = scratchFolder();
  const report = join(out, "report.json");
  const { seconds, stdout } = timed([...scriptIn(wavekit, script), ...args, "-o", out, "--json", report], cwd, 3);
  console.log(stdout);
  const lines = readText(join(out, "journal.jsonl")).trim().split("\n").map((line) => JSON.parse(line));
  // In the first rounds every case is still open.
  const costs = lines.flatMap(({ wallMs, round }) => wallMs && round < 5 ? wallMs / 1000 : []);
  const json = JSON.parse(readText(report));
  const cases = (json.comparisons ?? [json]).flatMap(({ cases }: Judged) => cases);
  return { seconds, roundSeconds: median(costs), cases };
}

export function count({ cases }: Pick<Judged, "cases">, ...verdicts: string[]): number {
  return cases.filter(({ verdict }) => verdicts.includes(verdict)).length;
}
