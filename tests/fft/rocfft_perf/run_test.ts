import assert from "node:assert/strict";
import { setupOfSet } from "../../../lib/compare/trend/setup.ts";
import { dat, linesOf, oneTag, perf, rowsOf, STAND_IN, TAG } from "../../support/fft_runs.ts";
import { read, test, writeFiles } from "../../support/harness.ts";

test("run sends the original's arguments, and prints and stores what it does", async (folder) => {
  const HOOK =
    "case $length in 4) printf 'SKIPPED: too big'; exit;; 8) echo 'HIP_V_THROWERROR< 2 > (x): no'; exit;; esac";
  const { code, stdout } = await perf(folder, [
    "run",
    "-w",
    STAND_IN,
    "-X",
    8,
    "-R",
    "-O",
    "-f",
    "double",
    "-N",
    2,
    "-b",
    3,
    "-g",
    1,
  ], { CALLS: "calls", HOOK });
  const tags = ["forward", "backward"].map((way) => `radix2_1D_double_${way}_real_out-of-place`);
  assert.equal(code, 0);
  assert.equal(
    stdout,
    `Timing 6 problems in 2 groups\n${tags.map((tag, i) => `\n${tag} (group ${i} of 2): 3 problems\n.sh`).join("")}\n`,
  );
  const common = "--ignore_runtime_failures --length 2 -N 2 -b 3 -o --precision double --device 1";
  const calls = linesOf(folder, "calls");
  assert.deepEqual([calls[0], calls[3]], [`${common} -t 2 --itype 2 --otype 3`, `${common} -t 3 --itype 3 --otype 2`]);
  assert.equal(read(folder, "out0", `${tags[0]}.dat`), `# title: ${tags[0]}\nlen_2_op_double_2\t2\t1.0\t1.001\n`);
  assert.match(read(folder, "out0/specs.txt"), /^Host info:\n/);
  assert.match(read(folder, "rocfft-perf.log"), /--length 4 .*SKIPPED: too big/s);
});

test("libraries decide that a bench is dyna, and each gets its own line of times", async (folder) => {
  writeFiles(folder, { "dynamo/bench": read(STAND_IN), "a.so": "", "b.so": "" });
  assert.equal((await perf(folder, ["run", ...oneTag(2), "-w", "dynamo/bench", "-o", "static"])).code, 0);
  const args = ["run", ...oneTag(4), "-w", "dynamo/bench", "-i", "a.so", "-i", "b.so", "-N", 1];
  const { code } = await perf(folder, args, { CALLS: "calls", HOOK: "[ $length != 4 ] || libraries=1" });
  assert.equal(code, 1);
  assert.ok(linesOf(folder, "calls")[0].startsWith(`--lib ${folder}/a.so --lib ${folder}/b.so --sequence 0 --ignore`));
  assert.deepEqual(
    [0, 1].map((i) => rowsOf(`${folder}/out${i}/${TAG}.dat`)),
    [1, 2].map((ms) => [["len_2_single_0", "1", `${ms}.0`]]),
  );
});

test("a failure before the token names the problem", async (folder) => {
  const { code, stdout } = await perf(folder, ["run", ...oneTag(2), "-w", "false"]);
  assert.equal(code, 1);
  assert.match(stdout, /failed tokens:\ncomplex_forward_len_2_single_ip_batch_1_/);
});

test("an empty -o, or two names of one directory, is refused", async (folder) => {
  Deno.symlinkSync(folder, `${folder}/link`);
  for (const [other, message] of [["", /-o is empty/], ["link", /-o link is given twice/]]) {
    const { code, stderr } = await perf(folder, ["run", "-w", STAND_IN, "-w", STAND_IN, "-o", ".", "-o", other]);
    assert.equal(code, 2);
    assert.match(stderr, message);
  }
});

test("the radix generator gives the original's 160 problems, and 2D, 3D and half ones", async (folder) => {
  const list = async (...args) => (await perf(folder, ["run", "--list", ...args])).stdout.trimEnd().split("\n");
  const lengths = (lines) => lines.map((line) => /length=(\[.*?\])/.exec(line)[1]);
  assert.equal((await list()).length, 160);
  assert.deepEqual(lengths(await list(...oneTag(100), "-d", 2, "-r", 3, "-y", 5, "-Y", 20)), ["[2, 5]", "[6, 15]"]);
  assert.deepEqual(lengths(await list(...oneTag(4), "-d", 3)), ["[2, 2, 2]", "[4, 4, 4]"]);
  assert.equal(
    (await list("-f", "half", "-I", "-O", "-R", "-C")).filter((line) =>
      /inplace=False, real=False, precision='half'/.test(line)
    ).length,
    20,
  );
});

test("specs works on any host, and reads both vendors' tools", async (folder) => {
  const specs = async (tools, ...args) => {
    writeFiles(folder, tools);
    return (await perf(folder, ["specs", ...args], { PATH: `${folder}/bin:${Deno.env.get("PATH")}` })).stdout;
  };
  const standIn = (text) => `#!/bin/sh\ncat <<E\n${text}\nE\n`;
  const host = await specs({}, "host");
  assert.ok(host.includes(`    hostname:       ${Deno.hostname()}\n`));
  assert.match(host, /^ {4}sbios info: {5}\S.*^ {4}device: {12}None$/ms);
  const nvidia = await specs({
    "bin/rocm-smi": "#!/bin/sh\nexit 1\n",
    "bin/nvidia-smi": standIn("NVIDIA H200, 96.00, 143771, P0, 345, 3201"),
  }, "device");
  assert.match(nvidia, /hostname: +None.*device: +NVIDIA H200\n.*vram: +140\.40 GiB\n.*memory clock: +3201Mhz\n\n$/s);
  const withDriver = await specs({
    "bin/nvidia-smi": standIn("NVIDIA H200, 96.00, 143771, P0, 345, 3201").replace(
      "cat",
      'case "$1" in *driver_version) echo 580.95.05; exit;; esac; cat',
    ),
  }, "device");
  assert.equal(setupOfSet({ specs: withDriver })["driver version"], "580.95.05");
  const lines = ["Card Series: \t\tMI210", "VRAM Total Memory (B): 68702699520", "sclk clock level: 1: (800Mhz)"];
  const amd = await specs({
    "bin/rocm-smi": standIn(["GPU[1]\t: Card series: other", ...lines.map((line) => `GPU[0]\t\t: ${line}`)].join("\n")),
  });
  assert.match(amd, /device: +MI210\n +vbios version: +unknown\n +vram: +63\.98 GiB\n.*system clock: +800Mhz/s);
});

test("--resume sets aside rows that the original has appended since, and only those", async (folder) => {
  const args = ["run", ...oneTag(2), "-w", STAND_IN, "-N", 1];
  const path = `${folder}/out0/${TAG}.dat`;
  await perf(folder, args);
  Deno.writeTextFileSync(path, "len_2_single_0\t1\t7.0\n", { append: true });
  const { stderr } = await perf(folder, [...args, "--resume"]);
  assert.deepEqual(rowsOf(path), [["len_2_single_0", "1", "1.0"]]);
  const aside = /set aside in (\S+)\./.exec(stderr)[1];
  assert.deepEqual(rowsOf(`${folder}/${aside}/${TAG}.dat`), [["len_2_single_0", "1", "7.0"]]);
});

test("a case that fails, before or after the bench gives it an unforeseen token, fails the test", async (folder) => {
  writeFiles(folder, {
    "early": `#!/bin/sh\ncase "$*" in *"--length 4"*) exit 1;; esac\nexec '${STAND_IN}' "$@"\n`,
    "late": `#!/bin/sh\nHOOK='[ $length != 4 ] || exit 1' exec '${STAND_IN}' "$@"\n`,
    [`b/${TAG}.dat`]: dat({ len_4_single_0: [1] }, TAG),
  });
  await perf(folder, [
    "run",
    ...oneTag(4),
    "-w",
    STAND_IN,
    "-o",
    "ref",
    "-w",
    "./early",
    "-o",
    "a",
    "-w",
    "./late",
    "-o",
    "b",
  ]);
  for (const side of ["a", "b"]) {
    const { code, stderr } = await perf(folder, ["test", "ref", side]);
    assert.equal(code, 1);
    assert.match(stderr, /^failed: len_4_single_0: failed in test/);
  }
});

test("test names a case that it judged on only some of its processes", async (folder) => {
  const HOOK = "[ -e seen$scale ] || { : >seen$scale; exit 1; }";
  await perf(folder, ["run", ...oneTag(2), "--rounds", 3, "-w", STAND_IN, "-w", `${STAND_IN} --scale=01`], { HOOK });
  const { code, stderr } = await perf(folder, ["test", "out0", "out1"]);
  assert.equal(code, 0);
  assert.match(stderr, /len_2_single_0: failed in reference in 1 of 3 processes and test in 1 of 3/);
});
