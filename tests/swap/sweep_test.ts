import assert from "node:assert/strict";
import { join } from "node:path";
import { read, run, runScript, test, writeFiles } from "../support/harness.ts";
import { parseChoices } from "./choices.ts";
import { BUILDS, snapshot } from "./project.ts";

// Counts the steps of a blocked loop, so that its figure is the same on any machine: the best T is the root of N.
const MAIN = `#include <stdio.h>
#include <stdlib.h>
#include "kernels/k.cuh"
#if T == 64
#error the tile is too large
#endif
int main(int argc, char** argv) {
  if (argc < 2) return T == 2 && puts("wrong sum");
  printf("steps: %d\\n", WEIGHT * (T + atoi(argv[1]) / T));
}
`;
// As most do, it knows nothing of a change in DEFS.
const MAKEFILE = "mm: main.o\n\tcc -o mm main.o\nmain.o: main.c\n\t@echo >> $(LOG)\n\tcc $(DEFS) -c main.c\n";
const YAML = `build: make DEFS="-DT={T} -DU={U}"
artifact: mm
check: "{artifact}"
bench: "{artifact} {N}"
metric: "steps:"
param:
  T: [2, 4, 16, 64]
  U: 1..2
case: { N: [16, 256] }
`;

function makeSweep(folder) {
  const root = join(folder, "project");
  const env = { LOG: join(folder, "builds"), XDG_STATE_HOME: join(folder, "state") };
  writeFiles(root, {
    "main.c": MAIN,
    "Makefile": MAKEFILE,
    "kernel_swap.yaml": YAML,
    "kernels/k.cuh": "#define WEIGHT 30\n",
    "kernels_light/k.cuh": "#define WEIGHT 10\n",
  });
  return {
    root,
    swap: (...args) => runScript("kernel_swap", args, { cwd: root, env }),
    countBuilds: () => read(env.LOG).length,
    winners: () => JSON.parse(read(root, "best.json")),
  };
}

test(
  "a sweep with a real compiler finds each size's tile, times equal builds once, and lists what failed",
  async (folder) => {
    const { root, swap, countBuilds, winners } = makeSweep(folder);
    await run(["make", "DEFS=-DT=8", "LOG=/dev/null"], { cwd: root });
    const before = snapshot(root);
    const args = ["--bench", "-j", "2", "--winners", "best.json", "--html", "map.html"];
    const { code, stdout, stderr } = await swap(...args);
    assert.equal(code, 1);
    assert.deepEqual(winners().cases.map(({ name, best, tied }) => [name, best, tied]), [
      ["N=16", { T: "4", U: "1" }, [{ T: "4", U: "2" }]],
      ["N=256", { T: "16", U: "1" }, [{ T: "16", U: "2" }]],
    ]);
    assert.match(stderr, /build to the same bytes, so U does nothing\. 2 combinations are not timed again/);
    assert.doesNotMatch(read(root, ".kernel_swap/bench/journal.jsonl").replace(/.*\n/, ""), /U=2/);
    assert.match(stdout, /^T=2 U=1: its test failed: .*wrong sum/m);
    assert.match(stdout, /^T=64 U=2: its build failed: .*the tile is too large/m);
    assert.deepEqual(snapshot(root, { skip: /^(best.json|map.html)$/ }), before);

    // Only what failed is built again, though the reports are now in the project. An edit makes every build stale.
    assert.equal(countBuilds(), 8);
    await swap(...args);
    assert.equal(countBuilds(), 8 + 2);
    assert.match((await swap(...args, "--resume")).stdout, /^N=256 +T=16 U=1 +960\.0 /m);
    assert.equal(countBuilds(), 8 + 2 + 2, "a finished sweep is measured again");
    writeFiles(root, { "kernels/k.cuh": "#define WEIGHT 20\n" });
    assert.match((await swap(...args, "--where", "T == 16")).stdout, /^N=256 +T=16 U=1 +640\.0 /m);
    await swap("--clean", "--older-than", "0");
    assert.deepEqual([...Deno.readDirSync(join(root, ".kernel_swap/builds"))], []);
  },
  BUILDS,
);

for (const flags of [[], ["--in-place"]]) {
  test(
    `a variant is swept against the kernels as they are, with one copy of the project on disk ${flags}`,
    async (folder) => {
      const { root, swap, winners } = makeSweep(folder);
      const bytes = 2 ** 21;
      writeFiles(root, {
        "table.bin": crypto.getRandomValues(new Uint8Array(2 ** 16)).join().repeat(9).slice(0, bytes),
      });
      const sweep = ["--param", "T=4..32:4", "--param", "U=1", "--case", "N=256"];
      const { code, stderr } = await swap("light", "--bench", ...sweep, "--winners", "best.json", ...flags);
      assert.equal(code, 0, stderr);
      const [{ best, overBaseline }] = winners().cases;
      assert.deepEqual([best, overBaseline.over], [{ T: "16", U: "1" }, { suffix: "baseline", T: "4", U: "1" }]);
      assert.ok(Math.abs(overBaseline.speedup - 30 * 68 / (10 * 32)) < 1e-6);
      // The baseline has a copy of its own.
      const usedKib = Number.parseInt((await run(["du", "-sk", join(root, ".kernel_swap")])).stdout);
      assert.ok(usedKib * 1024 < 3.5 * bytes, `${usedKib} KiB`);
    },
    BUILDS,
  );
}

test("-j builds side by side, and a value that only the benchmark takes needs no build of its own", async (folder) => {
  // Each build waits for the other to have started.
  const build = `#!/bin/sh\ntouch ${folder}/$1; echo >> ${folder}/builds
for i in $(seq 600); do [ -e ${folder}/1 -a -e ${folder}/2 ] && echo "echo time \\$(($1 * \\$1))" > prog && exit; sleep 0.1; done\n`;
  const cwd = join(folder, "project");
  writeFiles(cwd, { "build.sh": build });
  const args = ["--param", "T=1,2", "--param", "B=9,3", "--build", "./build.sh {T}", "--artifact", "prog", "-j", "2"];
  const { stdout } = await runScript("kernel_swap", [...args, "--bench", "sh prog {B}", "--metric", "time"], { cwd });
  assert.match(stdout, /^BEST: T=1 B=3, 2\.000 times as fast as the next, T=2 B=3\./m);
  assert.equal(read(folder, "builds").length, 2);
});

test("a slip in a sweep is one message before anything is built", async (folder) => {
  const { root, swap } = makeSweep(folder);
  assert.match((await swap("--dry-run")).stdout, /^8 combinations, 2 cases\. Nothing was built or run\.$/m);
  const slips = [
    [["--bench", "{artifact} {M}"], /\{M\} has no values/],
    [["--bench", "{artifact} 4"], /no command holds \{N\}/],
    [["--bench", "--build", "make {T} {U} {N}"], /all cases share one build/],
    [["--bench", "--where", "T > 64"], /keeps none of the 8 combinations/],
    [["--bench", "--in-place", "-j", "2"], /only one at a time/],
  ];
  for (const [args, message] of slips) {
    const { code, stdout, stderr } = await swap(...args);
    assert.deepEqual([code, stdout, stderr.trim().split("\n").length], [1, "", 1], stderr);
    assert.match(stderr, message);
  }
  assert.throws(() => Deno.statSync(join(root, ".kernel_swap")));
}, BUILDS);

Deno.test("the YAML file's values stay as they were written", () => {
  const { param, where } = parseChoices("param:\n  A: [1.50, 010, true, 'x,y']\n  B: 1..4\nwhere: A != B\n", "f");
  assert.deepEqual([param, where], [["A=1.50,010,true,x\\,y", "B=1..4"], ["A != B"]]);
  assert.throws(() => parseChoices("case:\n  N: { a: 1 }\n", "f"), /f:1: case is no list of names and values/);
});
