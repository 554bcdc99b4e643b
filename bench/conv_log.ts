// Streams a log of 1 GB with a million commands, against a bare loop that only reads its lines.
import { writeAtomic } from "../lib/system/files.ts";
import { trainingLog } from "./inputs/training_log.ts";
import { conclude, race, scratchFolder, script } from "./support.ts";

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

const cwd = scratchFolder();
writeAtomic(`${cwd}/train.log`, trainingLog(), { durable: false });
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
