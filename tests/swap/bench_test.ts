import assert from "node:assert/strict";
import { read, test, waitFor, writeFiles } from "../support/harness.ts";
import { cutShort } from "../support/stored_runs.ts";
import { BUILDS, kernel, makeProject } from "./project.ts";
import { recordsIn, resultsIn } from "../support/journals.ts";

const recordsOf = (project) => recordsIn(project.at(".kernel_swap/bench"));
const resultsOf = (project) => resultsIn(project.at(".kernel_swap/bench"));
const rankOf = (stdout) => [...stdout.matchAll(/^(\d=?|-) +(\w+) /gm)].map(([, place, name]) => `${place} ${name}`);

// The binaries print their kernel's name, so these stand-ins report a fixed rate.
const RATES = {
  "kernels/k.cuh": kernel("rate: 10"),
  "kernels_a/k.cuh": kernel("rate: 30"),
  "kernels_b/k.cuh": kernel("rate: 2e1"),
};

test("variants are ranked in interleaved rounds, and none that fails can win", async (folder) => {
  const project = makeProject(folder, {
    ...RATES,
    "kernels_broken/k.cuh": "#error no\n",
    "kernels_wrong/k.cuh": kernel("rate: 99 wrong"),
    "kernels_silent/k.cuh": kernel("nothing"),
    "check.sh": '#!/bin/sh\n! "$KERNEL_SWAP_ARTIFACT" | grep wrong\n',
    "kernel_swap.yaml": "check: ./check.sh\nbench: '{artifact}'\nmetric: 'rate:'\nunit: GB/s\nhigher_is_better: true\n",
  });
  const { code, stdout, stderr } = await project.swap(["--all", "--bench", "--json", "-"]);
  assert.equal(code, 1);
  assert.deepEqual(rankOf(stderr), ["1 a", "2 b", "3 baseline", "- broken", "- silent", "- wrong"]);
  assert.match(stderr, /^BEST: a, 1\.500 times as fast as the next, b\.$/m);
  assert.match(stderr, /^1 +a +30\.00 GB\/s +3\.000 .* faster$/m);
  assert.match(stderr, /broken .* its build failed\n.*silent .* its benchmark failed\n.*wrong .* its test failed/);
  assert.ok(JSON.parse(stdout).comparisons.every(({ settings }) => settings.candidates === 5));
  assert.equal(JSON.parse(stdout).comparisons.length, 5);
  const records = recordsOf(project);
  assert.deepEqual(records.map(({ round }) => round), Array.from({ length: 40 }, (_, i) => i >> 2));
  assert.ok(new Set(records.filter((_, i) => i % 4 === 0).flatMap(({ sides }) => sides)).size === 4);
}, BUILDS);

test("a metric that looks like a rate is refused before any build, until it has a direction", async (folder) => {
  const project = makeProject(folder, { "kernels/k.cuh": kernel("GB/s: 10"), "kernels_a/k.cuh": kernel("GB/s: 30") });
  const args = ["a", "--bench", "{artifact}", "--metric", "GB/s:", "--rounds", 2];
  const { code, stdout, stderr } = await project.swap(args);
  assert.deepEqual([code, stdout], [1, ""]);
  assert.match(stderr, /looks like a rate\. Say which way is better/);
  assert.deepEqual(rankOf((await project.swap([...args, "--no-higher-is-better"])).stdout), ["1 baseline", "2 a"]);
}, BUILDS);

test("the figure is wall time where none is printed, on the GPU that was asked for", async (folder) => {
  const script = `#!/bin/sh\necho $HIP_VISIBLE_DEVICES >> ${folder}/gpus\n[ "$($1)" = a ] || sleep 0.4\n`;
  const project = makeProject(folder, { "time.sh": script }, { CUDA_VISIBLE_DEVICES: "4,7" });
  // By its full path, a program of the project still comes from the frozen copy.
  const bench = `${project.at("time.sh")} {artifact}`;
  const { code, stdout } = await project.swap(["a", "--bench", bench, "--rounds", "3", "--gpus", "1"]);
  assert.equal(code, 0);
  // Load can make either the slower, but never a sleep shorter.
  assert.match(stdout, /^rank +variant +wall time /m);
  for (const { results: [{ side, samples: [figure] }], wallMs } of recordsOf(project)) {
    assert.ok(
      Math.abs(figure - wallMs) < 0.01 && (side === "a" || figure >= 400),
      `${side}: ${figure} of ${wallMs} ms`,
    );
  }
  assert.equal(read(folder, "gpus"), "7\n".repeat(6));
}, BUILDS);

test("leaders that cannot be told apart share the first rank, and equal binaries are pointed out", async (folder) => {
  const project = makeProject(folder, { ...RATES, "kernels_b/k.cuh": RATES["kernels_a/k.cuh"] });
  const args = ["a", "b", "--bench", "{artifact}", "--metric", "rate: (\\d+)", "--higher-is-better", "--rounds", "4"];
  const { code, stdout, stderr } = await project.swap(args);
  assert.equal(code, 0);
  assert.deepEqual(rankOf(stdout), ["1= a", "1= b", "3 baseline"]);
  assert.match(stdout, /^TIE: a cannot be told apart from b\./m);
  assert.match(stderr, /a and b have the same binary/);
}, BUILDS);

test("benchmarking a program that no variant's build made draws a warning", async (folder) => {
  const project = makeProject(folder);
  await project.run(["cc", "-o", "old", "main.c"]);
  const { stderr } = await project.swap(["a", "--bench", "./old", "--rounds", "1"]);
  assert.match(stderr, /\.\/old is your own file in every variant's folder/);
}, BUILDS);

test("--resume goes on with the same binaries, which --clean spares, and refuses changed sources", async (folder) => {
  const script = `#!/bin/sh\necho >> ${folder}/calls\n[ $(wc -l < ${folder}/calls) = 3 ] && sleep 600\n$1\n`;
  const project = makeProject(folder, { ...RATES, "bench.sh": script });
  const args = ["a", "--bench", "./bench.sh {artifact}", "--metric", "rate:", "--unit", "us", "--rounds", "3"];
  const { child, done } = project.start(args);
  await waitFor(() => read(folder, "calls").length === 3);
  child.kill("SIGINT");
  assert.equal((await done).code, 130);
  assert.match((await project.swap(["--clean", "--older-than", "0"])).stderr, /its benchmark is not finished/);

  project.write({ "kernels_a/k.cuh": kernel("rate: 1") });
  const refused = await project.swap([...args, "--resume"]);
  assert.equal(refused.code, 1);
  assert.match(refused.stderr, /the sources or the build command of a have changed/);
  project.write(RATES);
  const { code, stdout } = await project.swap([...args, "--resume"]);
  assert.deepEqual([code, rankOf(stdout), read(folder, "calls").length], [0, ["1 baseline", "2 a"], 7]);
  assert.match(stdout, /30\.00 µs/);
  assert.doesNotMatch(stdout, /Building/);

  assert.equal((await project.swap(["--list"])).stdout.match(/benchmark$/gm).length, 2);
  assert.match((await project.swap(["--clean"])).stderr, /Kept 2 folders newer than 7 days/);
  await project.swap(["--clean", "--older-than", "0"]);
  assert.deepEqual([...Deno.readDirSync(project.at(".kernel_swap/runs"))], []);
  assert.equal(resultsOf(project).length, 6);
}, BUILDS);

test("each variant is benchmarked with its own shared library, also when built in place", async (folder) => {
  const project = makeProject(folder, {
    ...RATES,
    "main.c": "void say(void);\nint main(void) { say(); }\n",
    "lib.c": '#include <stdio.h>\n#include "kernels/k.cuh"\nvoid say(void) { puts(NAME); }\n',
    "Makefile":
      "app: main.c libk.so\n\tcc -o $@ main.c -L. -lk -Wl,-rpath,$(CURDIR)\nlibk.so: lib.c\n\tcc -shared -fPIC -o $@ lib.c\n",
  });
  await project.run(["make"]);
  const args = [
    "--build",
    "make",
    "--artifact",
    "app",
    "--in-place",
    "--bench",
    "./app",
    "--metric",
    "rate:",
    "--rounds",
    "1",
  ];
  assert.equal((await project.swap(["a", ...args])).code, 0);
  const figures = resultsOf(project).map(({ side, samples }) => [side, samples[0]]);
  assert.deepEqual(Object.fromEntries(figures), { baseline: 10, a: 30 });
}, BUILDS);

test("what would fail a benchmark later is refused before the first build", async (folder) => {
  const project = makeProject(folder);
  const cases = [
    [["--bench"], /--bench needs a command/],
    [["--bench", "no-such-program"], /Cannot run the benchmark "no-such-program"/],
    [["--bench", "{artifact} | tail"], /no shell runs it/],
    [["--bench", "true", "--metric", "time ("], /no regular expression/],
    [["--bench", "true", "--html", "no/such/folder.html"], /Cannot write no\/such/],
    [["--bench", "true", "--shards", "2"], /--shards needs --slurm/],
    [["--html", "page.html"], /--html needs --bench/],
  ];
  await Promise.all(cases.map(async ([args, message]) => {
    const { code, stdout, stderr } = await project.swap(["a", ...args]);
    assert.deepEqual([code > 0, stdout], [true, ""]);
    assert.match(stderr, message);
  }));
}, BUILDS);

test("several benchmarks, a metric's case group and a format's cases are each ranked apart", async (folder) => {
  // a is twice as fast as the baseline at the small size, and 13 times as slow at the large one.
  const script = `#!/bin/sh\n[ $KERNEL_SWAP_SUFFIX = a ] && set -- $1 1.000 1300 || set -- $1 2.000 100\ncase $1 in
small) echo "time $2";; large) echo "time $3";; both) echo "n=1 time $2"; echo "n=9 time $3";;
table) printf 'case,value,unit\\nsmall,%s,ms\\nlarge,%s,ms\\n' $2 $3;; esac\n`;
  const project = makeProject(folder, { "t.sh": script });
  const bench = (...args) => project.swap(["a", "--rounds", "3", "--bench", ...args]);
  for (
    const args of [
      ["./t.sh small", "--bench", "./t.sh large", "--metric", "time"],
      ["./t.sh {S}", "--case", "S=small,large", "--metric", "time"],
      ["./t.sh both", "--metric", "n=(?<case>\\d) time (?<value>\\d+)"],
      ["./t.sh table"],
    ]
  ) {
    const { code, stdout, stderr } = await bench(...args);
    assert.equal(code, 0, stderr);
    assert.match(stdout, /^== .+\nBEST: a, 2\.000 times[^]*^== .+\nBEST: baseline, 13\.0+ times/m);
  }
  assert.match((await bench("./t.sh both", "--metric", "time")).stdout, /plainly different problems/);
  const unread = await bench("./t.sh small");
  assert.deepEqual([unread.code, /prints "time .* add --metric time\b/.test(unread.stderr)], [1, true], unread.stderr);
  assert.match((await bench("./t.sh table", "--format", "wall")).stdout, /^rank +variant +wall time/m);
}, BUILDS);

test("--rounds auto goes on until the leader is told from the next, not only from the baseline", async (folder) => {
  const script =
    "#!/bin/sh\ncase $KERNEL_SWAP_SUFFIX in a) t=100;; b) t=$((103 + WAVEKIT_ROUND % 3 * 4));; *) t=900;; esac\n";
  const project = makeProject(folder, { "t.sh": script + "echo time $t\n" });
  const { stdout } = await project.swap(["a", "b", "--bench", "./t.sh", "--metric", "time", "--rounds", "auto"]);
  assert.deepEqual(rankOf(stdout), ["1 a", "2 b", "3 baseline"]);
  const count = (name) => resultsOf(project).filter(({ side }) => side === name).length;
  assert.ok(count("baseline") < count("b") && count("b") === count("a") && count("a") < 30);
}, BUILDS);

test(
  "--resume refuses another build of a program outside the project, or measures a finished run again",
  async (folder) => {
    const project = makeProject(folder);
    const args = ["a", "--bench", `${folder}/outside {artifact} '>5'`, "--metric", "time", "--rounds", "2"];
    writeFiles(folder, { outside: "#!/bin/sh\n[ \"$2\" = '>5' ] && echo time 1\n" });
    assert.equal((await project.swap(args)).code, 0);
    writeFiles(folder, { outside: "#!/bin/sh\necho time 2\n" });
    assert.match((await project.swap([...args, "--resume"])).stderr, /measured again/);
    cutShort(project.at(".kernel_swap/bench/journal.jsonl"));
    writeFiles(folder, { outside: "#!/bin/sh\necho time 3\n" });
    const { code, stderr } = await project.swap([...args, "--resume"]);
    assert.equal(code, 1);
    assert.match(stderr, /outside changed, and two builds must not be pooled/);
  },
  BUILDS,
);
