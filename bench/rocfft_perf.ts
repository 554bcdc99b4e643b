// `post` and `test` beside the original. MAKE_RUNS writes synthetic run directories; the original needs scipy.
import {
  conclude,
  type Contender,
  type Cost,
  type Figure,
  helper,
  measure,
  race,
  requirePaths,
  scratchFolder,
  script,
} from "./support.ts";

const [python, original, makeRuns] = requirePaths("PYTHON", "ORIGINAL_ROCFFT_PERF", "MAKE_RUNS");
const cwd = scratchFolder();
const ours = (...args: string[]): Contender => ({
  argv: [...script("rocfft_perf"), ...args],
  cwd,
  statuses: [0, 1, 3],
});
const theirs = (...args: string[]): Contender => ({
  argv: [python, original, ...args],
  cwd,
  statuses: args[0] === "test" ? [1] : [0],
});
const figures: Figure[] = [];

function addRatio(name: string, top: Cost, bottom: Cost, target: Partial<Figure>): void {
  const detail = `${top.wallMs.toPrecision(3)} ms / ${bottom.wallMs.toPrecision(3)} ms`;
  figures.push({ name, value: top.wallMs / bottom.wallMs, unit: "x", detail, ...target });
}

for (const tokens of ["1000", "10000"]) {
  measure({ argv: [...helper(makeRuns, python), tokens, "--tokens", tokens, "--samples", "20"], cwd });
}
for (const [command, atLeast, rounds] of [[["post", "doc"], 100, 1], [["test"], 5, 5]] as const) {
  const on = (tokens: string): string[] => [...command, `${tokens}/ref`, `${tokens}/new`];
  const { small, large } = race({ small: ours(...on("1000")), large: ours(...on("10000")) }, 5);
  const { before } = race({ before: theirs(...on("1000")) }, rounds);
  addRatio(`${command[0]}, 1,000 tokens: original / ours`, before, small, { atLeast });
  addRatio(`${command[0]}: 10,000 tokens / 1,000`, large, small, { atMost: 12 });
  figures.push({ name: `${command[0]}, 10,000 tokens: memory`, value: large.peakMb, unit: "MB", atMost: 300 });
}

conclude(figures);
