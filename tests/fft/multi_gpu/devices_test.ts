import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { isAlive, read, waitFor, writeFiles } from "../../support/harness.ts";
import { perf, refuses, succeeds, test, tokensIn } from "./support.ts";
import { resultsIn } from "../../support/journals.ts";

const ONE_3D = "-d 3 -O -D -1 -x 128 -X 128 -N 3";

function assertTokensForeseen(folder, count) {
  const results = resultsIn(folder);
  assert.equal(new Set(results.map((item) => item.case)).size, count);
  for (const { case: id, group, name, status } of results) {
    assert.deepEqual([id, status], [`${group}/${name}`, "ok"]);
  }
}

function tracked(folder, tag) {
  const [header, ...rows] = read(folder, `${tag}.ptsdat`).trim().split("\n").filter((line) => line[0] !== "#");
  return rows.map((row) => Object.fromEntries(header.split(",").map((name, i) => [name, row.split(",")[i]])));
}

test("static and dyna benches get the original's arguments", async (folder) => {
  writeFiles(folder, { "A.so.1": "a", "B.so": "b" });
  Deno.symlinkSync("A.so.1", join(folder, "A.so"));
  const one = "-S short_test -f single -D -1 -I -X 8";
  const tail = "--length 8 -N 20 -b 1 --precision single --device 0 -t 0";
  assert.deepEqual((await succeeds(folder, `run -w BENCH ${one}`)).args, [`--ignore_runtime_failures ${tail}`]);
  assert.deepEqual((await succeeds(folder, `run -w BENCH -i A.so -i B.so ${one}`)).args, [
    `--lib ${folder}/A.so.1 --lib ${folder}/B.so --sequence 0 --ignore_runtime_failures ${tail}`,
  ]);
});

test("--ngpus sends the grids, and post reads them from the brick token", async (folder) => {
  const { args } = await succeeds(folder, `run -w BENCH -S mgpu ${ONE_3D} -ngpus 2 --ingrid 2 1 1 --outgrid 1 1 2`);
  assert.deepEqual(args, [
    "--ignore_runtime_failures --length 128 256 512 --ingrid 2 1 1 --outgrid 1 1 2 --ngpus 2 -N 3 -b 1 -o " +
    "--precision single --device 0 -t 0",
  ]);
  await succeeds(folder, "post doc out0");
  const [row] = tracked(join(folder, "out0"), "mgpu_3D_single_forward_complex_out-of-place");
  assert.deepEqual([row.ngpus_per_node, row.nnodes, row.input_split_type, row.ingrid_x, row.outgrid_z], [
    "2",
    "1",
    "SLOW_IN",
    "2",
    "2",
  ]);
});

test("each device count and grid is a case of its own, named as the bench names it", async (folder) => {
  writeFiles(folder, { "s.yaml": "s: {length: [50, 30x21, 12x50x9], precision: single, inplace: true}" });
  await succeeds(folder, "run -w BENCH -N 1 -S s.yaml --ngpus 4");
  await succeeds(folder, "run -w BENCH -N 1 -S s.yaml --ngpus 3 -d 2 -R");
  await succeeds(folder, "run -w BENCH -N 1 -S s.yaml --ngpus 3 -d 2 -R --ingrid 3 1");
  assertTokensForeseen(join(folder, "out0"), 16);
  await refuses(folder, "run -w BENCH -N 1 -S s.yaml --ngpus 3 -d 2 -R --resume", /--ingrid was \[3,1\]/);
});

test("scaling suites run on 1, 2, 4 ... GPUs, and weak ones grow", async (folder) => {
  const strong = await succeeds(folder, "run -w BENCH -N 3 -S strongScaling -d 3 -X 64 --ngpus 6");
  assert.deepEqual(strong.args.map((args) => args.replace("--ignore_runtime_failures --length 64 64 64 ", "")), [
    "-N 3 -b 1 -o --precision double --device 0 -t 0",
    "--ngpus 2 -N 3 -b 1 -o --precision double --device 0 --ingrid 1 1 2 --outgrid 2 1 1 -t 0",
    "--ngpus 4 -N 3 -b 1 -o --precision double --device 0 --ingrid 1 1 4 --outgrid 4 1 1 -t 0",
  ]);
  assert.match(strong.stdout, /^Timing 1 problems in 1 groups\n\n.*: 1 problems\n\.\.\.\n$/);
  const weak = await succeeds(folder, "run -w BENCH -N 3 -S weakScaling -d 2 -X 128 --ngpus 4");
  assert.deepEqual(weak.args.map((args) => /--length ([\d ]+) /.exec(args)[1]), ["128 128", "256 256", "512 512"]);
  assert.match(weak.args[2], /--ingrid 1 4 --outgrid 4 1/);
  assert.match(
    read(folder, "out0/weakScaling128x128_1D_double_forward_complex_out-of-place.dat"),
    /^# scaling: weak$/m,
  );
  assertTokensForeseen(join(folder, "out0"), 6);
});

test("a grid that fits only some problems is warned of, and the others fail by name", async (folder) => {
  const { code, stderr, stdout } = await perf(
    folder,
    "run -w BENCH -N 1 -S mgpu -O -D -1 -X 256 --ngpus 2 --ingrid 2 1 1",
  );
  assert.equal(code, 1);
  assert.match(stderr, /will refuse 2 problems/);
  assert.match(stdout, /failed tokens:\ncomplex_forward_len_256_single.*\ncomplex_forward_len_256_256_single/);
  assert.equal(tokensIn(folder, "out0/mgpu_3D_single_forward_complex_out-of-place.dat").length, 2);
});

test("flags for devices that cannot work together are refused before any bench starts", async (folder) => {
  const refusals = {
    "-S mpi --ingrid 1 1 1": /--ingrid spreads.*--ngpus/,
    "-S mpi --ngpus 4 --outgrid 2 1 1": /makes 2 bricks, but --ngpus is 4/,
    "-S mpi --ngpus 2 --ingrid 2 1": /one number for each axis/,
    "-S mpi --ngpus 2 --gpus 0,1": /--gpus runs problems side by side/,
    "-S mpi --mp_size 2 --gpus 0,1": /--gpus runs problems side by side/,
    "-S mpi --mp_size 2 -g 1": /no --device/,
    "-S mpi --mp_size 2 --mp_exec no-such-launcher": /MPI launcher.*not on the PATH/,
    "-S strongScaling -d 3 --ngpus 2 --ingrid 2 1 1": /chooses its own grids/,
    "-S strongScaling --ngpus 2 --mp_size 2 --mp_exec env": /not both/,
    "-S batched_1d --ngpus 2": /has strides/,
  };
  for (const [flags, pattern] of Object.entries(refusals)) await refuses(folder, `run -w BENCH ${flags}`, pattern);
});

test("mpirun starts the ranks, and post counts them", async (folder) => {
  const { calls } = await succeeds(
    folder,
    `-v run -w BENCH -S mpi ${ONE_3D} --mp_size 4 --ingrid 4 1 1 --outgrid 1 1 4`,
  );
  assert.deepEqual(calls, [{
    ranks: 4,
    args:
      "--length 128 256 512 --imgrid 4 1 1 --omgrid 1 1 4 -N 3 -b 1 -o --precision single -t 0 --verbose --benchmark",
  }]);
  assertTokensForeseen(join(folder, "out0"), 1);
  await succeeds(folder, "post doc out0");
  const [row] = tracked(join(folder, "out0"), "mpi_3D_single_forward_complex_out-of-place");
  assert.deepEqual([row.nprocs, row.ingrid_x, row.median_sample], ["4", "4", "0.251"]);
}, ["mpirun"]);

test("--ngpus and --mp_size together are both passed on, and scaling counts ranks", async (folder) => {
  const both = await succeeds(folder, `run -w BENCH -S mpi ${ONE_3D} --mp_size 2 --ngpus 2`);
  assert.deepEqual(both.calls.map(({ ranks, args }) => [ranks, /--ngpus 2/.test(args)]), [[2, true]]);
  const { calls } = await succeeds(folder, "run -w BENCH -N 3 -S strongScaling -d 2 -X 128 -mp_size 2 -mp_exec mpirun");
  assert.deepEqual(calls, [
    { ranks: 1, args: "--ignore_runtime_failures --length 128 128 -N 3 -b 1 -o --precision double --device 0 -t 0" },
    { ranks: 2, args: "--length 128 128 -N 3 -b 1 -o --precision double --imgrid 1 2 --omgrid 2 1 -t 0 --benchmark" },
  ]);
  assertTokensForeseen(join(folder, "out0"), 3);
}, ["mpirun"]);

test("a failed brick token runs again on its own ranks", async (folder) => {
  const first = await perf(folder, `run -w BENCH -S mpi ${ONE_3D} --mp_size 2`, { env: { FAIL: "rank_1" } });
  assert.equal(first.code, 1);
  const { calls } = await succeeds(folder, "run -w BENCH -N 3 -S out0:failed");
  assert.deepEqual(calls, [{ ranks: 2, args: `--token ${first.stdout.trim().split("\n").at(-1)} -N 3 --benchmark` }]);
  assertTokensForeseen(join(folder, "out0"), 1);
}, ["mpirun"]);

test("the time limit ends every rank, even those that ignore SIGTERM", async (folder) => {
  // On a loaded machine the ranks may not all be up before the limit, which would prove nothing.
  for (const seconds of [2, 8, 30]) {
    const pids = Deno.makeTempDirSync({ dir: folder });
    const { code, stderr } = await perf(folder, `run -w BENCH -S mpi ${ONE_3D} --mp_size 3 -T ${seconds}`, {
      env: { HANG: pids },
    });
    assert.equal(code, 1);
    assert.match(stderr, /timeout/);
    if (readdirSync(pids).length === 3) return await waitFor(() => !readdirSync(pids).some(isAlive), 10_000);
  }
  assert.fail("the ranks never started");
}, ["mpirun"]);
