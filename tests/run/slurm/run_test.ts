import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { groupBy } from "../../../lib/core/collections.ts";
import { read, ROOT, run, scriptArgv, scriptPath, writeFiles } from "../../support/harness.ts";
import { slurmTests } from "../../support/slurm.ts";
import { assertExit, assertWhole, BENCH, datRows, PROBLEMS, standIn, user } from "./support.ts";

const test = slurmTests(["MaxArraySize=3"]);

test("a run on Slurm gives the files of a local run, with each case on one GPU", async (folder, cluster) => {
  const there = join(folder, "100%j $(touch x) 'q");
  const here = join(folder, "here");
  for (const place of [there, here]) Deno.mkdirSync(place);
  const hook =
    'echo "$length $SLURM_JOB_ID $SLURMD_NODENAME $CUDA_VISIBLE_DEVICES ${HIP_VISIBLE_DEVICES-unset}" >>seen';
  const me = user(there, cluster, { hook, env: { HIP_VISIBLE_DEVICES: "5", CUDA_VISIBLE_DEVICES: "5" } });
  assertExit(
    await me.run("--slurm"),
    0,
    /Submitted 4 cases in 4 shards: Slurm jobs \d+, \d+\.\n[^]*16\/16 processes done/,
  );
  assertWhole(there, me);
  assertExit(await user(here, cluster).run(), 0);
  for (const side of ["a", "b"]) {
    assert.deepEqual(readdirSync(join(there, side)).sort(), readdirSync(join(here, side)).sort());
    assert.deepEqual(datRows(join(there, side)), datRows(join(here, side)));
  }

  const seen = [...new Set(read(there, "seen").trim().split("\n"))].map((line) => line.split(" "));
  assert.equal(seen.length, 4);
  assert.equal(new Set(seen.map(([, job]) => job)).size, 4);
  for (const [length, , node, gpu, hipMask] of seen) {
    assert.equal(hipMask, "unset");
    const ofCase = me.records().filter(({ results }) => results[0].name.startsWith(`len_${length}_`));
    assert.deepEqual(ofCase.map(({ host, device }) => [host, device]), Array(4).fill([node, gpu]));
  }
  assert.deepEqual(new Set(me.calls().map((call) => /--device (\S+)/.exec(call)?.[1])), new Set(["0"]));
});

test("a small MaxArraySize cuts the shards into arrays that start at 0", async (folder, cluster) => {
  standIn(folder, "sbatch", 'echo "$*" | grep -e --parsable | grep -o -e "--array=[^ ]*" >>arrays; exec $real "$@"');
  const me = user(folder, cluster);
  assertExit(await me.startWith("-w", BENCH, "-o", "a", "-X", 256, "--slurm", "--shards", 7).done, 0, /in 7 shards/);
  assert.equal(read(folder, "arrays"), "--array=0-2\n--array=0-2\n--array=0-0\n");
  assert.equal(new Set(me.calls()).size, 8);
  assert.equal(me.journal("a").length, 8);
});

test("one case with many rounds is one shard, and a process with two sides fills both", async (folder, cluster) => {
  writeFiles(folder, { "one.so": "", "two.so": "" });
  const me = user(folder, cluster);
  const libraries = ["-i", "one.so", "-o", "a", "-i", "two.so", "-o", "b"];
  const result = await me.startWith("-w", BENCH, ...libraries, "-X", 2, "--rounds", 12, "--slurm", "--shards", 4).done;
  assertExit(result, 0, /1 case in 1 shard: .*stay on one GPU\.\n[^]*12\/12 processes done/);
  assert.deepEqual([...groupBy(me.results(), ({ samples }) => samples[0])].map(([ms, all]) => [ms, all.length]), [[
    1,
    12,
  ], [2, 12]]);
});

test("a failed process has its log in its own output, and can be retried", async (folder, cluster) => {
  const me = user(folder, cluster, { hook: "[ -e go ] || [ $length$scale != 82 ] || { echo no memory >&2; exit 3; }" });
  assertExit(
    await me.run("--slurm"),
    1,
    /failed: len_8\S* \(b, round 1\): exit: exit status 3: no memory; log: b\/logs/,
  );
  const failed = me.records().filter(({ results }) => results[0].status === "failed");
  assert.deepEqual(failed.map(({ sides, unfinished }) => [...sides, unfinished]), Array(2).fill(["b", undefined]));
  for (const { log } of failed) assert.match(read(folder, "b", log), /--length 8 [^]*no memory/);

  me.release();
  assertExit(await me.run("--slurm", "--resume"), 1);
  assert.equal(me.calls().length, 16);
  assertExit(await me.run("--slurm", "--resume", "--retry-failed"), 0, /1 case in 1 shard/);
  assert.equal(me.calls().length, 18);
  assertWhole(folder, me);
});

test("specs.txt describes the nodes and never the login node", async (folder, cluster) => {
  // A stand-in for the vendor's tool, which names the machine that it is asked on.
  writeFiles(folder, { "bin/nvidia-smi": '#!/bin/sh\necho "card of ${SLURMD_NODENAME-login}, 1, 1024, P0, $$, 1"\n' });
  const me = user(folder, cluster);
  assertExit(await me.run("--slurm", "--detach"), 0);
  assert.match(read(folder, "b/specs.txt"), /^The run was submitted to Slurm/);
  assertExit(await me.run("--slurm", "--resume"), 0);
  const nodes = [...new Set(me.records().map(({ host }) => `card of ${host}`))].sort();
  assert.deepEqual(read(folder, "b/specs.txt").match(/card of \w+/g).sort(), nodes);
});

test("workers start from a URL, with only PATH and SLURM_CONF set", async (folder, cluster) => {
  const server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    (request) =>
      new Response(Deno.readFileSync(join(ROOT, new URL(request.url).pathname)), {
        headers: { "content-type": "text/plain" },
      }),
  );
  try {
    const url = `http://127.0.0.1:${server.addr.port}/scripts/rocfft_perf.ts`;
    const cache = Deno.env.has("DENO_DIR") ? [`DENO_DIR=${Deno.env.get("DENO_DIR")}`] : [];
    const bare = ["env", "-i", "PATH=/usr/bin:/bin", `SLURM_CONF=${cluster.env.SLURM_CONF}`, ...cache];
    const script = [...scriptArgv("rocfft_perf").slice(0, -1), "--quiet", "--reload=" + new URL(url).origin, url];
    const args = ["run", ...PROBLEMS, "-X", 4, "-w", BENCH, "-o", "a", "--slurm", "--sbatch=--export=NONE"];
    assertExit(await run([...bare, ...script, ...args], { cwd: folder }), 0, /2\/2 processes done/);
    assert.equal(datRows(join(folder, "a")).length, 2);
  } finally {
    await server.shutdown();
  }
});

test("options that Slurm refuses leave the earlier results in place", async (folder, cluster) => {
  const me = user(folder, cluster);
  assertExit(await me.run(), 0);
  const before = read(folder, "a/journal.jsonl");
  assertExit(
    await me.run("--slurm", "--sbatch=-p", "--sbatch=none"),
    2,
    /did not accept the jobs: .*Invalid partition/,
  );
  assertExit(await me.run("--slurm", "--sbatch=--gres=gpu:9"), 2, /Requested node configuration is not available/);
  assert.equal(read(folder, "a/journal.jsonl"), before);
  assertWhole(folder, me);
});

test("flags that contradict each other are refused before anything is written", async (folder, cluster) => {
  const mistakes = [
    [["--shards", 2], /--shards needs --slurm/],
    [["--detach"], /--detach needs --slurm/],
    [["--slurm", "--gpus", "0,1"], /Slurm chooses each job's GPU/],
    [["--slurm", "-g", 1], /Slurm chooses each job's GPU/],
    [["--slurm", "--sbatch=--array=0-9"], /the runner decides that itself/],
    [["--slurm", "--sbatch=time=30"], /that is no option/],
  ];
  for (const [flags, message] of mistakes) assertExit(await user(folder, cluster).run(...flags), 2, message);
  assertExit(await user(folder, cluster, { env: { PATH: folder } }).run("--slurm"), 2, /sbatch is not on the PATH/);
  assertExit(await user(folder, cluster).run("--cancel"), 0, /no Slurm jobs/);
  assert.ok(!readdirSync(folder).includes("a"));
});

test("fft_bench's problems are cut into a list for each shard", async (folder, cluster) => {
  const me = user(folder, cluster);
  const args = ["-w", `${scriptPath("fft_bench")} --warmup 0`, "-o", "a", "-X", 64, "--slurm", "--shards", 2];
  assertExit(await me.startWith(...args).done, 0, /Submitted 6 cases in 2 shards[^]*2\/2 processes done/);
  assert.deepEqual(me.journal("a").map(({ status }) => status), Array(6).fill("ok"));
});

test("a worker stores its GPU's UUID and state, and repeats a disturbed round", async (folder, cluster) => {
  // A stand-in for the vendor's tool, whose GPUs always have a neighbour that a container hides.
  const tool = `#!/bin/sh
case $1 in
  -L) printf 'GPU %s: Stand-in (UUID: GPU-%s)\\n' 0 a 1 b ;;
  --query-compute-apps=*) ;;
  *=name,*) echo "Stand-in, 1, 1024, P0, 1, 1" ;;
  *=display_active) echo Disabled ;;
  *) echo "1980, 41, 90, 900, 0x0, 0, 0, 0" ;;
esac
`;
  writeFiles(folder, { "bin/nvidia-smi": tool });
  assertExit(await user(folder, cluster).startWith("-w", BENCH, "-o", "a", "-X", 2, "--slurm").done, 0);
  const lines = read(folder, "a/journal.jsonl").trim().split("\n").map((line) => JSON.parse(line));
  const records = lines.filter(({ results }) => results);
  assert.deepEqual(records.map(({ repeat = 0 }) => repeat), [0, 1, 2]);
  for (const { device, gpu, gpuState, disturbed } of records) {
    assert.deepEqual([gpu, gpuState.clockMhz, disturbed], [`GPU-${"ab"[device]}`, 1980, "another process on the GPU"]);
  }
});
