// What `rocfft_perf run` adds to each process, beside the original, without start-up.
import {
  conclude,
  type Contender,
  type Cost,
  type Figure,
  measure,
  race,
  requirePaths,
  scratchFolder,
  script,
} from "./support.ts";

const theirs = requirePaths("PYTHON", "ORIGINAL_ROCFFT_PERF");
const ours = script("rocfft_perf");
const cwd = scratchFolder();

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
function running(driver: readonly string[], size: number): Contender {
  const prepare = (): void => void measure({ argv: ["rm", "-rf", "out0", "rocfft-perf.log"], cwd });
  return {
    argv: [...driver, "run", "-w", "./instant", "-S", `jobs.py:n${size}`, "--specs_type", "device"],
    cwd,
    prepare,
  };
}
const costs = race({
  idle: running(ours, 1),
  some: running(ours, 1000),
  many: running(ours, 10000),
  theirIdle: running(theirs, 1),
  theirSome: running(theirs, 1000),
}, 3);
const eachMs = (cost: Cost, idle: Cost, size: number): number => (cost.wallMs - idle.wallMs) / (size - 1);
const some = eachMs(costs.some, costs.idle, 1000);
const ratio = (name: string, top: number, bottom: number, atMost: number): Figure => (
  { name, value: top / bottom, unit: "x", atMost, detail: `${top.toFixed(2)} ms / ${bottom.toFixed(2)} ms` }
);
conclude([
  ratio("each process: ours / original", some, eachMs(costs.theirSome, costs.theirIdle, 1000), 1.25),
  ratio("each process: at 10,000 jobs / at 1,000", eachMs(costs.many, costs.idle, 10000), some, 1.1),
]);
