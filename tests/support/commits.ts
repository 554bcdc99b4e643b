import { ROOT, runScript, test as plainTest } from "./harness.ts";

export { commit, git } from "../fft/autoperf/repository.ts";

export const test = (name, body) => plainTest(name, body, { needs: ["git", "make", "cc"] });

/** A C program that counts the comparisons of a search, so that its figure does not depend on the machine's load. */
export const PROJECT = {
  "Makefile": "bench: bench.c find.h\n\tcc -o bench bench.c\n",
  "bench.c": `int printf(const char *, ...);
static long steps;
#include "find.h"
int main(void) {
  for (int key = 0; key < 100; key++) if (find(key, 100) != key) return 1;
  printf("case,value,unit\\nfind,%ld,us\\nsetup,7.000,us\\n", steps);
  return 0;
}
`,
  "find.h": `static int find(int key, int high) {
  int low = 0;
  while (high - low > 1) { int middle = (low + high) / 2; steps++; if (key < middle) high = middle; else low = middle; }
  return low;
}
`,
};

export const LINEAR = {
  "find.h": "static int find(int key, int high) { int i = 0; while (steps++, i < key) i++; return i; }\n",
};

export const buildsOf = ({ stderr }) => stderr.match(/^Building /gm)?.length ?? 0;

/** A search starts hundreds of processes, and their namespaces would take most of a test's time. */
export const WITHOUT_NAMESPACES = { PATH: `${ROOT}/tests/support/no_namespaces:${Deno.env.get("PATH")}` };

export async function bisect(cwd, args, env) {
  const result = await runScript("bisect", [...args, "--json", "-"], { cwd, env });
  if (/internal error/.test(result.stderr)) throw new Error(result.stderr);
  return { ...result, json: JSON.parse(result.stdout || "{}") };
}

/** A stand-in benchmark that needs no build. Its time is the product of the numbers in the files `*.cost`. */
export const COSTS = {
  bench: `#!/bin/sh
time=1; for file in *.cost; do read factor <$file; time=$((time * factor)); done
echo case,value,unit; echo "gemm,$((time * \${1:-1})).000,ms"
`,
  "base.cost": "10\n",
};
