import assert from "node:assert/strict";
import { cpSync, readdirSync } from "node:fs";
import { assertClose } from "../../support/close.ts";
import { dat, linesOf, oneTag, perf, rowsOf, STAND_IN, TAG } from "../../support/fft_runs.ts";
import { fixture, read, runScript, test, writeFiles } from "../../support/harness.ts";

const GOLDEN = fixture("fft/golden");
const near = (centre, count = 20) => Array.from({ length: count }, (_, i) => centre * (1 + i / 1000));
const countsOf = ({ stdout }) =>
  ["faster", "slower"].map((word) => Number(new RegExp(`^${word} \\(.*: (\\d+)`, "m").exec(stdout)[1]));

test("test with --method prints what the original does, and the right counts where that is wrong", async () => {
  for (
    const [file, args, status, faster, slower, rightFaster, rightSlower] of rowsOf(`${GOLDEN}/test/index.tsv`).slice(1)
  ) {
    const method = args.includes("--method") ? [] : ["--method", "moods"];
    const result = await perf(GOLDEN, [...args.split(" "), ...method, "--allow-missing"]);
    assert.deepEqual(countsOf(result), [Number(rightFaster), Number(rightSlower)], args);
    assert.equal(result.code, rightSlower > 0 ? 1 : 0);
    assert.match(result.stderr, /cannot tell a change from noise between processes/);
    if (faster !== rightFaster || slower !== rightSlower) continue;
    const rounded = (text) => text.replace(/\d+\.\d{12,}/g, (digits) => Number(digits).toPrecision(12));
    assert.deepEqual([rounded(result.stdout), result.code], [rounded(read(GOLDEN, "test", file)), Number(status)]);
  }
});

test("post writes the original's files, and the same ones each time", async (folder) => {
  for (const side of ["ref", "new"]) {
    cpSync(`${GOLDEN}/${side}`, `${folder}/${side}`, {
      recursive: true,
      filter: (path) => !/\.(m|pts)dat$/.test(path),
    });
  }
  const methods = ["moods", "ttest", "mwu"];
  const directories = ["ref", "new", ...methods.map((method) => `doc-${method}`)];
  for (const method of methods) {
    assert.equal((await perf(folder, ["post", `doc-${method}`, "ref", "new", "--method", method])).code, 0);
  }
  const filesIn = (root) =>
    directories.flatMap((directory) =>
      readdirSync(`${root}/${directory}`).sort().map((name) => `${directory}/${name}`)
    );
  assert.deepEqual(filesIn(folder), filesIn(GOLDEN));
  for (const file of filesIn(GOLDEN).filter((name) => /\.(m|pts|s)dat$/.test(name))) {
    assert.equal(linesOf(folder, file)[0], linesOf(GOLDEN, file)[0]);
    const [[header, ...rows], expected] = [folder, GOLDEN].map((root) => rowsOf(`${root}/${file}`, /[\t,]/));
    assert.deepEqual([header, rows.map((row) => row.length)], [
      expected[0],
      expected.slice(1).map((row) => row.length),
    ]);
    rows.forEach((row, i) =>
      row.forEach((cell, column) => {
        const name = header[column];
        const wanted = name === "nnodes" ? "1" : expected[i + 1][column];
        if (/^speedup_(low|high)/.test(name)) assert.ok(row[2] <= row[1] && row[1] <= row[3]);
        else if (/^(median|speedup)/.test(name)) {
          assertClose(Number(cell), Number(wanted), /low|high/.test(name) ? 0.02 : 1e-9, file);
        } else assert.equal(cell, wanted, `${file} ${name}`);
      })
    );
  }
  const contents = () => filesIn(folder).map((file) => read(folder, file));
  const first = contents();
  await perf(folder, ["post", "doc-mwu", "ref", "new", "--method", "mwu"]);
  assert.deepEqual(contents(), first);
});

test("post takes mixed dimensions, foreign tokens, and ranks on 1D bricks", async (folder) => {
  const bricks = [0, 1, 2, 3].map((k) =>
    `brick_lower_0_${2 * k}_upper_1_${2 * k + 2}_stride_2_1${k ? `_rank_${k}` : ""}_dev_0`
  ).join("_");
  const ranks = `complex_forward_len_8_single_op_batch_1_ifield_${bricks}_ofield_${bricks}`;
  const square =
    "complex_forward_len_4_6_single_ip_batch_2_istride_6_1_CI_ostride_6_1_CI_idist_24_odist_24_ioffset_0_0_ooffset_0_0";
  writeFiles(folder, { "run/a.b.dat": dat({ [ranks]: [9, 10, 11], vkfft_8: [1], [square]: [2] }) });
  assert.equal((await perf(folder, ["post", "doc", "run", "--confidence", "stdev"])).code, 0);
  assert.deepEqual(rowsOf(`${folder}/run/a.b.mdat`).slice(1, 3), [[ranks, "10.0", "8.0", "12.0"], [
    "vkfft_8",
    "1.0",
    "1.0",
    "1.0",
  ]]);
  assert.deepEqual(rowsOf(`${folder}/run/a.b.ptsdat`, ",").map((row) => row.slice(5, 16).join(" ")), [
    "dimension xlength ylength nbatch nprocs ngpus_per_node nnodes input_split_type ingrid_x ingrid_y ingrid_z",
    "1 8 1 1 4 1 4 SLOW_IN 4 1 1",
    "2 4 6 2 1 1 1 UNKNOWN 1 1 1",
  ]);
});

test("post keeps every comparison of three runs, and of groups", async (folder) => {
  for (const ms of [1, 2, 4, 8]) writeFiles(folder, { [`r${ms}/t.dat`]: dat({ x: [ms, ms] }) });
  const speedups = async (doc, ...args) => {
    await perf(folder, ["post", doc, ...args]);
    return Object.fromEntries(
      readdirSync(`${folder}/${doc}`).map((name) => [name, rowsOf(`${folder}/${doc}/${name}`)[1][1]]),
    );
  };
  assert.deepEqual(await speedups("three", "r1", "r2", "r4"), { "group_0-t.sdat": "0.5", "group_0.2-t.sdat": "0.25" });
  assert.deepEqual(await speedups("four", "r1", "r2", "r8", "r4", "--ngroup", 2), {
    "group_0-t.sdat": "0.5",
    "group_1-t.sdat": "2.0",
  });
});

test("test copes with ties and equal medians, finds a lone change, and obeys --measure", async (folder) => {
  const verdict = async (a, b, ...args) => {
    writeFiles(folder, { "a/t.dat": dat({ x: a }), "b/t.dat": dat({ x: b }) });
    return await perf(folder, ["test", "a", "b", ...args]);
  };
  assert.equal((await verdict([1, 1, 1], [1, 1, 1], "--multitest", "bh")).code, 0);
  assert.deepEqual(countsOf(await verdict(near(1), near(2), "--multitest", "bh")), [0, 1]);
  const fill = (value, count) => Array(count).fill(value);
  assert.deepEqual(
    countsOf(await verdict([...fill(2, 11), ...fill(3, 9)], [...fill(1, 9), ...fill(2, 11)], "--method", "mwu")),
    [1, 0],
  );
  assert.match((await verdict([1, 1, 4], [1, 1, 1], "--measure", "mean")).stdout, /^geomean: 2\.0$/m);
});

test("bad input gives one message and status 2", async (folder) => {
  writeFiles(folder, {
    "a/t.dat": dat({ x: [1] }),
    "b/t.dat": dat({ y: [1] }),
    "bad/t.dat": "# title: t\nx\t1\t?\n",
    "empty/notes": "",
  });
  const faults = {
    "test a missing": /missing: no such file or folder/,
    "post doc a missing": /missing: no such file or folder/,
    "test a empty": /empty holds no results/,
    "test a bad": /bad\/t\.dat:2/,
    "test a b": /x: only in reference\n.*y: only in test\n.*Nothing to compare.*2 unmatched/,
    "test a": /two runs/,
    "test a a -l 1 -l 2 -l 3": /--label/,
  };
  for (const [args, message] of Object.entries(faults)) {
    const { code, stderr } = await perf(folder, args.split(" "));
    assert.equal(code, 2, args);
    assert.match(stderr, message);
    assert.doesNotMatch(stderr, /\n\s+at /);
  }
});

test("with rounds, test and post judge by process, as compare does", async (folder) => {
  // Each process sits at a level of its own, far beyond the spread inside it. Only length 4 really changes.
  const HOOK = `echo >>n$scale$length; n=$(wc -l <n$scale$length)
    scale=$((100 + n * (2 * scale + 1) % 11 + scale + (scale == 2 && length == 4) * 30))`;
  await perf(folder, ["run", ...oneTag(4), "--rounds", 10, "-N", 100, "-w", STAND_IN, "-w", `${STAND_IN} --scale=2`], {
    HOOK,
  });
  const result = await perf(folder, ["test", "out0", "out1"]);
  assert.deepEqual([countsOf(result), result.code], [[0, 1], 1]);
  assert.doesNotMatch(result.stderr, /warning/);
  const { cases } = JSON.parse((await runScript("compare", ["out0", "out1", "--json", "-"], { cwd: folder })).stdout);
  const posted = async (...args) => {
    await perf(folder, ["post", "doc", "out0", "out1", ...args]);
    return rowsOf(`${folder}/doc/group_0-${TAG}.sdat`)[2].slice(1).map(Number);
  };
  assert.deepEqual(await posted(), [cases[0].speedup, cases[0].low, cases[0].high, cases[0].p]);
  // scipy's p for ten values wholly above ten others.
  assertClose((await posted("--method", "mwu"))[3], 0.00018267179110955002);
  for (const side of ["out0", "out1"]) Deno.removeSync(`${folder}/${side}/journal.jsonl`);
  assert.deepEqual(countsOf(await perf(folder, ["test", "out0", "out1", "--method", "moods"])), [0, 2]);
});

test("with one process a side, test calls only what lies beyond noise, and says how to know more", async (folder) => {
  const times = { ref: 1, near: 1.01, unsure: 1.3, far: 1.5 };
  for (const [name, time] of Object.entries(times)) writeFiles(folder, { [`${name}/t.dat`]: dat({ x: near(time) }) });
  const results = await Promise.all(["near", "unsure", "far"].map((run) => perf(folder, ["test", "ref", run])));
  assert.deepEqual(results.map(({ code }) => code), [0, 3, 1]);
  assert.deepEqual(results.map(countsOf), [[0, 0], [0, 0], [0, 1]]);
  for (const { stderr } of results) assert.match(stderr, /rocfft_perf run --rounds 10/);
  assert.match(results[1].stderr, /^NO ANSWER: /m);
});

test("the runs that a report compares with one reference share one correction", async (folder) => {
  // Student's t is 2.5 with 8 degrees of freedom, so p = 0.037: under 0.05, but not under half of it.
  const times = [10, 11, 12, 13, 14];
  const slower = dat({ x: times.map((time) => time + 2.5) });
  writeFiles(folder, { "a/t.dat": dat({ x: times }), "b/t.dat": slower, "c/t.dat": slower });
  const report = (...runs) => perf(folder, ["html", "doc", ...runs, "--method", "ttest"]);
  assert.deepEqual(countsOf(await report("a", "b")), [0, 1]);
  assert.deepEqual(countsOf(await report("a", "b", "c")), [0, 0]);
});
