// `post`, `test` and `run` beside the original. MAKE_RUNS writes synthetic run directories; the original needs scipy.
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
const ours = (...args: string[]): Contender => ({ argv: [...script("rocfft_perf"), ...args], cwd, statuses: [0, 1] });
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

// A stand-in that exits at once, so that only the driver's cost is left.
Deno.writeTextFileSync(
  `${cwd}/instant.c`,
  `#include <stdio.h>
  int main(int argc, char **argv) {
    printf("Token: t_%s_%s\\nExecution gpu time:", argv[3], argv[7]);
    for (int i = 0; i < 20; i++) printf(" 1.%d", i);
    puts(" ms");
  }`,
);
measure({ argv: ["cc", "-O2", "-o", "instant", "instant.c"], cwd });
const SIZES = [1, 1000, 10000] as const;
Deno.writeTextFileSync(
  `${cwd}/jobs.py`,
  "from perflib.generators import Problem\n" +
    SIZES.map((size) => `def n${size}(): return (Problem([n + 2], tag="t%d" % (n // 100)) for n in range(${size}))\n`)
      .join(""),
);
function running(driver: typeof ours, size: number): Contender {
  const prepare = (): void => void measure({ argv: ["rm", "-rf", "out0", "rocfft-perf.log"], cwd });
  return {
    ...driver("run", "-w", "./instant", "-S", `jobs.py:n${size}`, "--specs_type", "device"),
    statuses: [0],
    prepare,
  };
}
const costs = race({
  ...{ idle: running(ours, 1), some: running(ours, 1000), many: running(ours, 10000) },
  ...{ theirIdle: running(theirs, 1), theirSome: running(theirs, 1000) },
}, 3);
const each = (cost: Cost, idle: Cost, size: number): Cost => ({
  ...cost,
  wallMs: (cost.wallMs - idle.wallMs) / (size - 1),
});
const some = each(costs.some, costs.idle, 1000);
addRatio("run, each process: ours / original", some, each(costs.theirSome, costs.theirIdle, 1000), { atMost: 1 });
addRatio("run, each process: at 10,000 jobs / at 1,000", each(costs.many, costs.idle, 10000), some, { atMost: 1.1 });
conclude(figures);
