// Runs of a stand-in bench that exits at once, so that only the driver's cost is left.
import { type Contender, measure } from "../support.ts";

const STAND_IN = `#include <stdio.h>
int main(int argc, char **argv) {
  printf("Token: t_%s_%s\\nExecution gpu time:", argv[3], argv[7]);
  for (int i = 0; i < 20; i++) printf(" 1.%d", i);
  puts(" ms");
}`;

function suiteOf(size: number): string {
  return `def n${size}(): return (Problem([n + 2], tag="t%d" % (n // 100)) for n in range(${size}))\n`;
}

/** Builds the stand-in in `cwd`, and writes a suite for each number of jobs. */
export function prepareInstantJobs(cwd: string, sizes: readonly number[]): void {
  Deno.writeTextFileSync(`${cwd}/instant.c`, STAND_IN);
  measure({ argv: ["cc", "-O2", "-o", "instant", "instant.c"], cwd });
  Deno.writeTextFileSync(`${cwd}/jobs.py`, "from perflib.generators import Problem\n" + sizes.map(suiteOf).join(""));
}

/** `driver` is a rocfft-perf, ours or the original. */
export function instantJobs(driver: readonly string[], size: number, cwd: string): Contender {
  const prepare = (): void => void measure({ argv: ["rm", "-rf", "out0", "rocfft-perf.log"], cwd });
  const argv = [...driver, "run", "-w", "./instant", "-S", `jobs.py:n${size}`, "--specs_type", "device"];
  return { argv, cwd, prepare };
}
