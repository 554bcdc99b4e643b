import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { read, run, runScript, scriptArgv, test, writeFiles } from "../support/harness.ts";
import { LOGGED, STAND_IN, starts } from "./support.ts";

const convert = (cwd, args, stdin) => runScript("miopen_to_ck", args, { cwd, stdin });
const forward = (batch) => `grouped_conv_fwd 0 3 0 1 2 0 1 2 1 ${batch} 32 3 3 3 32 32 1 1 1 1 0 0 0 0\n`;

test("bad lines are reported by number and cause, and the others are written in order", async (folder) => {
  const lines = [
    "Shape",
    "conv -n 1 -F 1",
    "epoch 1\r50%",
    "conv -g 7",
    "pool -n 1",
    "conv -n 2 -F 1",
    "conv -n 1 -F 1",
  ];
  writeFiles(folder, { "in.v2.csv": lines.join("\n") });
  const { code, stdout, stderr } = await convert(folder, ["in.v2.csv"]);
  assert.equal(code, 1);
  assert.equal(read(folder, "in.v2_ck_profiler.txt"), forward(1) + forward(2) + forward(1));
  assert.match(stderr, /^in.v2.csv:4: groups: .*\nin.v2.csv:5: not_conv: .*\n$/);
  assert.match(stdout, /Converted 3 of 5 commands \(1 other line passed over\)/);
});

test("--validate checks every line, shows five and writes nothing", async (folder) => {
  writeFiles(folder, { "in.txt": "conv -F 1\n".repeat(9) + "conv -p -1\n" });
  const { code, stdout, stderr } = await convert(folder, ["--validate", "in.txt"]);
  assert.deepEqual([code, stdout.match(/CK: /g).length, readdirSync(folder)], [1, 5, ["in.txt"]]);
  assert.match(stderr, /in.txt:10: shape: /);
});

test("the input and an earlier output survive a mistake", async (folder) => {
  writeFiles(folder, { "in.txt": "conv\n", "noise.txt": "hello\n", "out.txt": "earlier" });
  Deno.symlinkSync("in.txt", `${folder}/link.txt`);
  const results = await Promise.all([
    convert(folder, ["in.txt", "-o", "link.txt"]),
    run(["sh", "-c", '"$@" < in.txt', "sh", ...scriptArgv("miopen_to_ck"), "-", "-o", "in.txt"], { cwd: folder }),
    convert(folder, ["noise.txt", "-o", "out.txt"]),
    convert(folder, ["absent.txt", "-o", "out.txt"]),
  ]);
  [/it is the input/, /it is the input/, /no MIOpenDriver command/, /no such file/].forEach((message, i) => {
    assert.equal(results[i].code, 1);
    assert.match(results[i].stderr, message);
  });
  assert.deepEqual([read(folder, "in.txt"), read(folder, "out.txt")], ["conv\n", "earlier"]);
});

test("stdin goes to stdout, without duplicates, as lines that a shell runs", async (folder) => {
  writeFiles(folder, { "my build/ckProfiler": STAND_IN });
  const log = `${LOGGED} conv -n 1 -F 1\n${LOGGED} conv --batchsize 1 -F 1\n`;
  const { code, stdout } = await convert(folder, ["-", "--unique", "--program", "my build/ckProfiler"], log);
  assert.equal(code, 0);
  await run(["sh"], { cwd: folder, stdin: stdout });
  assert.deepEqual(starts(folder).map((line) => line.replace(/ gpu=.*/, "\n")), [`ckProfiler ${forward(1)}`]);
});

test("the flags give the original's fixed choices, and doubts are warned of", async (folder) => {
  const flags = ["-", "--direction", "wrw", "--dtype", "bf16", "--layout", "nhwc", "--ck-version", "tile-2025"];
  const [fixed, doubted] = await Promise.all([
    convert(folder, flags, "conv -n 4 -c 8 -k 16 -F 1"),
    convert(
      folder,
      ["-", "--no-verify", "--split-k", "4"],
      `${LOGGED} conv -c 4 -k 4 -g 2 -m trans -F 4 -t 1 -M 0\n${LOGGED} conv -n 1`,
    ),
  ]);
  assert.equal(fixed.stdout, "grouped_conv_bwd_weight 5 2 1 2 0 1 2 1 4 16 8 3 3 32 32 1 1 1 1 0 0 0 0 all\n");
  assert.match(doubted.stdout, /^grouped_conv_bwd_weight 0 4 0 .* 2 100 2 4 3 3 .* 4\n$/, "-k 4 is per group");
  assert.match(doubted.stderr, /stdin:2: .*cut short[^]*stdin:1: .*TF32/);
  assert.equal(doubted.code, 1);
});

test("one refusal is said once, with a count", async (folder) => {
  const lines = Array.from({ length: 59 }, (_, i) => `bnorm -n ${i + 1}\n`);
  const { code, stderr } = await convert(folder, ["-"], `conv -F 1\n${lines.join("")}`);
  assert.equal(code, 1);
  assert.match(stderr, /^stdin:2: not_conv: .* \(59 lines: 2, 3, 4, 5, \.\.\.\)\nConverted 1 of 60 /);
});
