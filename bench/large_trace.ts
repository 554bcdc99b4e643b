// The time and the peak memory of comparing a trace of 1 GB with a small one. It needs GNU time.
import { gunzipSync } from "node:zlib";
import { runProcess } from "../lib/system/process.ts";
import { print } from "../lib/system/terminal.ts";

const BYTES = 1e9;
const small = new URL("../fixtures/profiles/plain.json.gz", import.meta.url).pathname;
const compare = new URL("../scripts/compare.ts", import.meta.url).pathname;

const { traceEvents } = JSON.parse(gunzipSync(Deno.readFileSync(small)).toString());
const events = JSON.stringify(traceEvents).slice(1, -1);
const large = Deno.makeTempFileSync({ suffix: ".json" });
try {
  Deno.writeTextFileSync(large, `{"traceEvents": [${events}`);
  for (let copy = 1; copy * events.length < BYTES; copy++) {
    // Each copy has times and ids of its own, as further steps would.
    const moved = events.replace(/"(ts|correlation|External id)":(\d+)/g, (_, key, value) => {
      return `"${key}":${Number(value) + copy * 1e6}`;
    });
    Deno.writeTextFileSync(large, `,${moved}`, { append: true });
  }
  Deno.writeTextFileSync(large, "]}", { append: true });
  const argv = ["time", "-f", "%e s, %M kB at most", Deno.execPath(), "run", "-A", compare, small, large];
  const { stdout, stderr } = await runProcess(argv);
  print(`${stdout.split("\n")[0]}\n${stderr.trim().split("\n").at(-1)}`);
} finally {
  Deno.removeSync(large);
}
