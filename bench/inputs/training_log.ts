// A made-up log of 1 GB, with a million convolutions among other lines.
import { seededRandom } from "../../lib/core/random.ts";

const COMMANDS = 1_000_000;
const DISTINCT = 300;
const BYTES = 1e9;

function command(index: number): string {
  const size = 7 << index % 5;
  const channels = 32 * (1 + Math.floor(index / 15));
  return `./bin/MIOpenDriver convbfp16 -n 64 -c ${channels} -H ${size} -W ${size} -k 128 -y 3 -x 3 -p 1 -q 1 -u 1 -v 1 ` +
    `-l 1 -j 1 --in_layout NHWC --fil_layout NHWC --out_layout NHWC -m conv -g 1 -F ${1 << index % 3} -t 1`;
}

/** Every line has a tag, and every command a time stamp, so that no two are alike. */
export function* trainingLog(): Generator<string> {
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
