// Streams a log of 1 GB with a million commands, against a bare loop that only reads its lines.
import { seededRandom } from "../lib/core/random.ts";
import { writeAtomic } from "../lib/system/files.ts";
import { conclude, race, scratchFolder, script } from "./support.ts";

const COMMANDS = 1_000_000;
const DISTINCT = 300;
const BYTES = 1e9;
const ROUNDS = 3;

// The quickest plain way to get at every line.
const BARE_LOOP = `
const file = Deno.openSync(Deno.args[0]), buffer = new Uint8Array(2 ** 18), decoder = new TextDecoder();
let rest = "", characters = 0;
for (let size; (size = file.readSync(buffer)) !== null;) {
  const lines = (rest + decoder.decode(buffer.subarray(0, size), { stream: true })).split("\\n");
  rest = lines.pop();
  for (const line of lines) characters += line.length;
}
console.log(characters);`;

function command(index: number): string {
  const size = 7 << index % 5;
  const channels = 32 * (1 + Math.floor(index / 15));
  return `./bin/MIOpenDriver convbfp16 -n 64 -c ${channels} -H ${size} -W ${size} -k 128 -y 3 -x 3 -p 1 -q 1 -u 1 -v 1 ` +
    `-l 1 -j 1 --in_layout NHWC --fil_layout NHWC --out_layout NHWC -m conv -g 1 -F ${1 << index % 3} -t 1`;
}

/** Every line has a tag, and every command a time stamp, so that no two are alike. */
function* log(): Generator<string> {
  const random = seededRandom(1);
  const draw = (below: number): number => Math.floor(random() * below);
  const noise = [
    (tag: string): string =>
      `${tag}MIOpen(HIP): Info2 [GetInvoker] Returning an invoker for problem ${
        draw(512)
      }x56x56x3x3x64-NHWC-BF16-F and solver ConvHipImplicitGemmGroupFwdXdlops`,
    (tag: string): string => `${tag}MIOpen(HIP): Info [ConvolutionForward] algo = 5, workspace = ${draw(1e8)}`,
    (tag: string): string =>
      `${tag}2026-03-02 10:15:42,${draw(1000)} - INFO - step ${draw(1e6)} | loss ${
        random().toFixed(4)
      } | lr 3.0e-04 | ${draw(9000)} samples/s | layer3.conv2 grad norm ${random().toFixed(3)}`,
    (tag: string): string =>
      `${tag}MIOpen(HIP): Info2 [run] kernel_name = igemm_fwd_gtcx3_nhwc_bf16_bx0_ex1_bt128x128x32, global_work_dim = { ${
        draw(1e6)
      }, 1, 1 }, local_work_dim = { 256, 1, 1 }`,
  ];
  let piece = "";
  let written = 0;
  for (let i = 1; i <= COMMANDS; i++) {
    const tag = `[default${draw(8)}]:`;
    piece += `${tag}41872 MIOpen(HIP) ${(i / 997).toFixed(3)}: Command [LogCmdConvolution] ${
      command(draw(DISTINCT))
    }\n`;
    while (written + piece.length < i * BYTES / COMMANDS) piece += noise[draw(noise.length)]!(tag) + "\n";
    if (piece.length < 2 ** 20 && i < COMMANDS) continue;
    yield piece;
    written += piece.length;
    piece = "";
  }
}

const cwd = scratchFolder();
writeAtomic(`${cwd}/train.log`, log(), { durable: false });
writeAtomic(`${cwd}/bare.js`, BARE_LOOP);
const { bare, ...ours } = race({
  bare: { argv: [Deno.execPath(), "run", "--allow-read", "bare.js", "train.log"], cwd },
  "miopen_to_ck": { argv: [...script("miopen_to_ck"), "train.log", "-o", "-"], cwd },
  "miopen_to_ck --unique": { argv: [...script("miopen_to_ck"), "train.log", "--unique"], cwd },
  "batch_exec --unique --dry-run": {
    argv: [...script("batch_exec"), "--cmd_list", "train.log", "--unique", "-n"],
    cwd,
  },
}, ROUNDS);

const seconds = (timeMs: number): string => `${(timeMs / 1000).toFixed(2)} s`;
conclude(
  Object.entries(ours).flatMap(([name, { wallMs, peakMb }]) => [
    {
      name: `${name}: time`,
      value: wallMs / bare.wallMs,
      unit: "x the bare loop",
      atMost: 3,
      detail: `${seconds(wallMs)} against ${seconds(bare.wallMs)}`,
    },
    { name: `${name}: memory`, value: peakMb, unit: "MB", atMost: 300 },
  ]),
);
