import assert from "node:assert/strict";
import { readCkCommand } from "../../lib/conv/ck_command.ts";
import { ConvError, parseMiopenCommand, toCkProfiler } from "../../lib/conv/mod.ts";
import { fc, forAll, survivesDamage } from "../support/property.ts";
import { tsvRows } from "./support.ts";

function convert(line, options) {
  try {
    return toCkProfiler(parseMiopenCommand(line), options)
      .map(({ args, error }) => args?.join(" ") ?? `ERROR:${error.cause}`);
  } catch (error) {
    if (error instanceof ConvError) return [`ERROR:${error.cause}`];
    throw error;
  }
}

const SHAPE = "2 1 100 32 3 3 3 32 32 1 1 1 1 0 0 0 0";

Deno.test("every command of the table converts, or is refused for its cause", () => {
  const rows = tsvRows("expected_ck.tsv");
  assert.ok(rows.length > 100);
  for (const [line, expected] of rows) assert.equal([...new Set(convert(line))].join(" ; "), expected, line);
});

Deno.test("the directions that CK has are converted beside those that it lacks", () => {
  assert.deepEqual(convert("convint8 -I NHWC -f NHWC -O NHWC"), [
    `grouped_conv_fwd 3 1 0 1 2 0 1 ${SHAPE}`,
    "ERROR:dtype",
    "ERROR:dtype",
  ]);
  assert.match(toCkProfiler(parseMiopenCommand("conv -_ 3 -F 2"))[0].error.message, /--layout NHWC or mixed/);
});

Deno.test("overrides replace direction, type, casts, layout and vectors", () => {
  const options = { directions: ["wrw"], type: "bf16", layout: "NHWC" };
  assert.deepEqual(convert("convfp8 -F 1 -U fp8 -O NHWC -Z 1 -L 4", options), [
    `grouped_conv_bwd_weight 5 2 1 2 0 1 ${SHAPE} all`,
  ]);
  assert.match(convert("conv -_ 3 -F 2", { layout: "mixed" })[0], /^grouped_conv_bwd_data 0 2 1 2 0 1 3 /);
  assert.deepEqual(convert("conv -F 6", { splitK: 8, verify: false }), [
    `grouped_conv_bwd_data 0 3 0 2 0 1 ${SHAPE} 8`,
    `grouped_conv_bwd_weight 0 4 0 2 0 1 ${SHAPE} 8`,
  ]);
});

Deno.test("each build of CK gets the arguments that it takes", () => {
  const inBuild = (version, layout = "NHWC") => convert("convbfp16", { version, layout });
  assert.deepEqual(inBuild("2024").slice(1), [
    `grouped_conv_bwd_data 2 1 1 2 0 1 ${SHAPE}`,
    `grouped_conv_bwd_weight 5 2 1 2 0 1 ${SHAPE} -1`,
  ]);
  assert.deepEqual(inBuild("2024", "NCHW"), Array(3).fill("ERROR:layout"));
  assert.deepEqual(inBuild("tile"), [
    `grouped_conv_fwd_tile 2 1 0 1 2 0 1 ${SHAPE}`,
    `grouped_conv_bwd_data_tile 2 1 1 2 0 1 ${SHAPE} 0`,
    `grouped_conv_bwd_weight_tile 5 2 1 2 0 1 ${SHAPE} all`,
  ]);
  assert.deepEqual(inBuild("tile-2025"), [
    "ERROR:layout",
    "ERROR:layout",
    `grouped_conv_bwd_weight 5 2 1 2 0 1 ${SHAPE} all`,
  ]);
});

Deno.test("FLOPs and output sizes agree with what the driver prints", () => {
  const of = (line) => parseMiopenCommand(line).convolution;
  assert.equal(of("conv -n 8 -c 48 -H 30 -W 30 -k 80 -p 1 -q 1").flops, 497664000);
  const volume = of("convbfp16 -n 1 -c 96 --in_d 6 -H 66 -W 50 -k 96 --spatial_dim 3");
  assert.deepEqual([volume.output, volume.flops], [[4, 64, 48], 6115295232]);
  // 2 x 4 x 64 x 32 / 4 x 9 x (7 x 9): a transposed convolution counts its input.
  assert.equal(of("conv -n 4 -c 64 -H 7 -W 9 -k 32 -u 2 -v 2 -m trans -g 4").flops, 2322432);
});

Deno.test("what the driver would misread is refused", () => {
  for (const flags of ["-in_h 8", "-n 8.5", "-n 1,024", "-n 0x10", "–n 8", "-n 8 stray -c 4", "-z full", "-n '8"]) {
    assert.deepEqual(convert(`conv ${flags}`), ["ERROR:flag"], flags);
  }
  assert.deepEqual(convert("conv -F 1 -I nhwc -f nhwc -O nhwc"), ["ERROR:layout"]);
});

const size = (min, max) => fc.integer({ min, max });
const commands = fc.record({
  n: size(1, 64),
  g: size(1, 4),
  H: size(20, 99),
  W: size(20, 99),
  y: size(1, 5),
  u: size(1, 3),
  p: size(0, 3),
  j: size(1, 3),
  m: fc.constantFrom("conv", "trans"),
  z: fc.constantFrom("default", "same", "valid"),
}).map((flags) =>
  `convfp16 -c 24 -k 36 ${Object.entries(flags).map(([name, value]) => `-${name} ${value}`).join(" ")}`
);

Deno.test("a normalised command is the same problem, and CK's arguments do the same work", () => {
  forAll(commands, (line) => {
    const command = parseMiopenCommand(line);
    const again = parseMiopenCommand(command.normalised.join(" "));
    assert.deepEqual([again.convolution, again.normalised], [command.convolution, command.normalised]);
    for (const { args } of toCkProfiler(command)) {
      assert.equal(readCkCommand(args).convolution.flops, command.convolution.flops);
    }
  });
});

Deno.test("a damaged command gives whole numbers or a clear error", () => {
  const line = "A=1 ./bin/MIOpenDriver convfp16 -n 8 -c 64 -H 28 -W 30 -k 128 -u 2 -z same -m conv -g 2 -F 0 -t 1";
  survivesDamage(line, (text) => toCkProfiler(parseMiopenCommand(text)), (results) => {
    for (const { args } of results) if (args) assert.match(args.join(" "), /^\w+( \d+)+( -1| all)?$/);
  });
});
